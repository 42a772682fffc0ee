#include "backend/driver/attempts.h"

#include "frontend/errors.h"
#include "frontend/types/type_system.h"

#include <llvm/Support/SaveAndRestore.h>

#include <tuple>

namespace aotc {
namespace {

constexpr Limits kNoLimits{UINT64_MAX, UINT64_MAX, UINT64_MAX};

// What sets an attempt's seeds apart from all others. Those that count do not depend on whether any is repeated.
uint64_t salt_of(const MethodJob& job, Stretch stretch, Effort effort, uint32_t repeat) {
    return combine_hashes(job.method->stable_hash(),
                          uint64_t(repeat) << 16 | uint64_t(stretch) << 8 | uint64_t(effort));
}

CodeOptions options_for(CodeOptions options, Effort effort, uint64_t salt) {
    Stress& stress = options.stress;
    for (Stress::Seed* seed : {&stress.inlining, &stress.registers, &stress.layout, &stress.bailout, &stress.gc})
        if (*seed) *seed = salt = combine_hashes(salt, **seed);
    if (effort == Effort::None) {
        options.limits = kNoLimits;
        stress.bailout.reset();
    }
    return options;
}

Effort simpler_than(Effort effort, Stretch stretch) {
    require(effort != Effort::None, "an attempt without limits bailed out");
    return stretch == Stretch::Optimize ? Effort(uint8_t(effort) - 1) : Effort::None;
}

} // namespace

Attempts::Attempts(const CodeOptions& options) : options_(options) {
    if (options.repeated_pattern.empty()) return;
    llvm::Expected<llvm::GlobPattern> pattern = llvm::GlobPattern::create(options.repeated_pattern);
    if (!pattern) throw InputError(options.repeated_pattern + ": " + llvm::toString(pattern.takeError()));
    repeated_ = std::move(*pattern);
}

void Attempts::run(MethodJob& job, Stretch stretch, Step make_and_keep, Step make_and_drop) const {
    const Attempt start = job.attempt;
    const Effort effort = job.effort;
    run_until_done(job, stretch, make_and_keep);

    if (options_.repeated_compilations == 0 || (repeated_ && !repeated_->match(job.method->full_name()))) return;
    for (uint32_t repeat = 1; repeat <= options_.repeated_compilations; ++repeat) {
        Attempt attempt = start;
        attempt.label = "repeat " + std::to_string(repeat);
        std::ignore = try_once(attempt, effort, salt_of(job, stretch, effort, repeat), make_and_drop);
    }
}

void Attempts::run_until_done(MethodJob& job, Stretch stretch, Step step) const {
    for (;; job.effort = simpler_than(job.effort, stretch)) {
        Attempt attempt = job.attempt;
        std::optional<Bailout> bailout = try_once(attempt, job.effort, salt_of(job, stretch, job.effort, 0), step);
        if (!bailout) {
            job.attempt = std::move(attempt);
            return;
        }
        job.record.work += attempt.work - job.attempt.work;
        job.record.bailouts.push_back({job.effort, std::move(bailout->phase), std::move(bailout->reason)});
        job.attempt.label = "fallback " + std::to_string(job.record.bailouts.size());
    }
}

std::optional<Bailout> Attempts::try_once(Attempt& attempt, Effort effort, uint64_t salt, Step step) const {
    const CodeOptions options = options_for(options_, effort, salt);
    attempt.seed = salt;
    const llvm::SaveAndRestore lend(attempt.options, &options);
    try {
        step(attempt, effort);
        return std::nullopt;
    } catch (Bailout& bailout) {
        return std::move(bailout);
    }
}

} // namespace aotc
