// Decides which attempts are made at a method, and which one counts.
//
// A method is compiled in stretches, with whole-program work between them. An attempt at a stretch starts from a copy
// of the IR and owns all else that it changes, so one that bails out, or is only a repeat, leaves nothing behind. After
// a bailout comes an attempt with less effort, down to none, which has no limits. Repeats follow whatever happened.
#pragma once

#include "backend/driver/method_job.h"
#include "opt/bailout.h"
#include "opt/options.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/GlobPattern.h>

#include <optional>

namespace aotc {

enum class Stretch : uint8_t {
    Optimize,
    Reopen, // in a whole-program round; the fallback is to stay as it was
    // By now the program has lost what only unoptimized IR needs, so a fallback keeps the optimized IR. It leaves out
    // the late phases, which is all that effort still decides.
    Generate,
};

// Safe to use from any thread, on different jobs.
class Attempts {
public:
    explicit Attempts(const CodeOptions& options);

    // `make` takes an Attempt& and an Effort, changes nothing outside the attempt, and may throw Bailout. Returns what
    // it made in the first attempt that succeeded, whose effort and state the job then has.
    template <typename Make> auto run(MethodJob& job, Stretch stretch, Make make) const {
        std::optional<std::invoke_result_t<Make, Attempt&, Effort>> kept;
        run(
            job, stretch, [&](Attempt& attempt, Effort effort) { kept.emplace(make(attempt, effort)); },
            [&](Attempt& attempt, Effort effort) { make(attempt, effort); });
        return std::move(*kept);
    }

private:
    using Step = llvm::function_ref<void(Attempt&, Effort)>;

    void run(MethodJob& job, Stretch stretch, Step make_and_keep, Step make_and_drop) const;
    void run_until_done(MethodJob& job, Stretch stretch, Step step) const;
    [[nodiscard]] std::optional<Bailout> try_once(Attempt& attempt, Effort effort, uint64_t salt, Step step) const;

    const CodeOptions& options_;
    std::optional<llvm::GlobPattern> repeated_;
};

} // namespace aotc
