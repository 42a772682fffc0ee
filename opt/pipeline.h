// The order of the phases. A method passes through three stretches of it, with whole-program work between them. Each
// stretch supplies the dumps and the verification that the options ask for, and names the phase in a CompilerBug.
#pragma once

#include "opt/options.h"
#include "opt/phases/program_phases.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/GlobPattern.h>

#include <mutex>
#include <optional>
#include <string_view>

namespace aotc {

// Safe to use from any thread.
class Pipeline {
public:
    // Throws InputError if the options name a phase that does not exist.
    explicit Pipeline(const CodeOptions& options);

    const CodeOptions& options;

    // Just after import: brings the function to SSA form, and drops the dead code that would make the program larger.
    void clean_up(Function& function) const;
    void optimize(Function& function, const Surroundings& surroundings) const;
    // Leaves no Abstract op.
    void lower(Function& function, const Program& program, const SiteProfiles& sites, Effort effort) const;

    [[nodiscard]] bool is_optimized(const MethodDesc* method) const;
    [[nodiscard]] bool is_dumped(const MethodDesc* method) const;
    void dump(const MethodDesc* method, std::string_view step, std::string_view text) const;

private:
    std::optional<llvm::GlobPattern> dump_pattern_;
    mutable std::mutex dump_mutex_;
};

// Runs one step of a method's compilation, and adds both names to any CompilerBug that comes out of it.
void run_step(const MethodDesc* method, std::string_view step, llvm::function_ref<void()> run);

} // namespace aotc
