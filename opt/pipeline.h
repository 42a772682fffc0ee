// A method passes through three stretches of phases, with whole-program work between them. phase_table.h lists the
// phases, phase_runner.h runs them, and rounds.h repeats them.
#pragma once

#include "opt/attempt.h"
#include "opt/dump/dump.h"
#include "opt/options.h"
#include "opt/phases/program_phases.h"
#include "opt/step.h"
#include "opt/step_times.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallBitVector.h>

#include <string_view>

namespace aotc {

// Safe to use from any thread.
class Pipeline {
public:
    // Throws InputError if the options name a phase that does not exist.
    explicit Pipeline(const CodeOptions& options);

    const CodeOptions& options;
    mutable Dump dump;
    mutable StepTimes times;

    // Just after import: brings the function to SSA form, and drops the dead code that would make the program larger.
    void clean_up(Function& function, std::string_view after = "import") const;
    void optimize(Function& function, const Surroundings& surroundings, Attempt& attempt) const;
    // Goes on with an optimized function, if sharper facts about the program change it. Returns whether they did.
    bool reopen(Function& function, const Surroundings& surroundings, Attempt& attempt) const;
    // Leaves no Abstract op.
    void lower(Function& function, const Program& program, const SiteProfiles& sites, Effort effort,
               Attempt& attempt) const;

    // Whether another whole-program round is due after `done` of them, given the hottest method that the last changed.
    [[nodiscard]] bool wants_program_round(uint32_t done, Effort hottest) const;
    [[nodiscard]] bool is_optimized(const MethodDesc* method) const;
    // `phase` is an index into the phase table.
    [[nodiscard]] bool is_enabled(size_t phase, bool is_repeat) const {
        return !disabled_[phase] && (!is_repeat || repeated_[phase]);
    }

private:
    llvm::SmallBitVector disabled_;
    llvm::SmallBitVector repeated_;
};

} // namespace aotc
