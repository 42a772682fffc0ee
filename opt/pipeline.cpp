#include "opt/pipeline.h"

#include "frontend/errors.h"
#include "frontend/types/method_desc.h"
#include "opt/ir/function.h"
#include "opt/reshape.h"
#include "opt/rounds.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace aotc {
namespace {

// The phases that the user named, each of which must be eligible. `kind` says what those are.
llvm::SmallBitVector find_phases(llvm::ArrayRef<std::string> names, std::string_view kind,
                                 bool (*is_eligible)(const Phase&)) {
    const auto eligible = llvm::make_filter_range(phase::kTable, is_eligible);
    llvm::SmallBitVector found(phase::Count);
    for (const std::string& name : names) {
        const auto row = llvm::find_if(eligible, [&](const Phase& phase) { return phase.name == name; });
        if (row == eligible.end()) {
            const auto all = llvm::map_range(eligible, [](const Phase& phase) { return llvm::StringRef(phase.name); });
            throw InputError(
                llvm::formatv("there is no {0} '{1}'; the {0}s are {2}", kind, name, llvm::join(all, ", ")));
        }
        found.set(&*row - phase::kTable);
    }
    return found;
}

llvm::SmallBitVector find_repeated_phases(const CodeOptions& options) {
    llvm::SmallBitVector repeated = find_phases(options.repeated_phases, "repeatable phase",
                                                [](const Phase& phase) { return phase.repeats != Repeats::Never; });
    const Repeats least = !options.repeated_phases.empty()          ? Repeats::Always
                          : options.rounds || options.stress.repeat ? Repeats::OnRequest
                                                                    : Repeats::ByDefault;
    for (const auto [id, phase] : llvm::enumerate(phase::kTable))
        if (phase.repeats >= least) repeated.set(id);
    return repeated;
}

} // namespace

Pipeline::Pipeline(const CodeOptions& options)
    : options(options), dump(options),
      disabled_(find_phases(options.disabled_phases, "phase", [](const Phase&) { return true; })),
      repeated_(find_repeated_phases(options)) {}

void Pipeline::clean_up(Function& function, std::string_view after) const {
    constexpr phase::Id kEstimate[] = {phase::Estimate};
    function.goal = options.level == OptLevel::Size ? Goal::Size : Goal::Speed;
    Attempt attempt;
    PhaseRunner runner(*this, function, attempt, Effort::None);
    runner.step(after, [] { return change::Everything; });
    runner.run(phase::kCleanUp);
    if (function.profiled_calls.value_or(0) != 0) return;
    runner.wake(kEstimate);
    runner.run(kEstimate);
}

void Pipeline::optimize(Function& function, const Surroundings& surroundings, Attempt& attempt) const {
    if (surroundings.effort == Effort::None) return;
    PhaseRunner runner(*this, function, attempt, surroundings.effort, &surroundings);
    runner.report(change::Everything);
    runner.settle(phase::kCleanUp);
    run_rounds(runner, surroundings.effort);
}

bool Pipeline::reopen(Function& function, const Surroundings& surroundings, Attempt& attempt) const {
    if (surroundings.effort == Effort::None) return false;
    PhaseRunner runner(*this, function, attempt, surroundings.effort, &surroundings);
    runner.begin_round();
    runner.wake(phase::kReopen);
    if (!runner.run(phase::kReopen)) return false;
    run_rounds(runner, surroundings.effort);
    return true;
}

bool Pipeline::wants_program_round(uint32_t done, Effort hottest) const {
    constexpr uint32_t kMostAutomaticRounds = 3;
    if (options.level == OptLevel::None || !is_enabled(phase::WholeProgram, true)) return false;
    if (options.rounds) return done + 1 < *options.rounds;
    return done == 0 || (done < kMostAutomaticRounds && hottest == Effort::Full);
}

void Pipeline::lower(Function& function, const Program& program, const SiteProfiles& sites, Effort effort,
                     Attempt& attempt) const {
    constexpr phase::Id kLast[] = {phase::Switches, phase::Selects, phase::Sink};
    PhaseRunner runner(*this, function, attempt, effort);
    runner.wake(kLast);
    reshape(runner);
    runner.step("lower", [&] { return aotc::lower(function, program, sites); });
    if (effort != Effort::None) runner.run(phase::kLowered);
}

bool Pipeline::is_optimized(const MethodDesc* method) const {
    if (options.level == OptLevel::None || method->is_no_optimization()) return false;
    uint64_t hash = method->stable_hash();
    for (const char digit : llvm::reverse(options.optimize_only)) {
        if ((hash & 1) != uint64_t(digit - '0')) return false;
        hash >>= 1;
    }
    return true;
}

} // namespace aotc
