#include "opt/reshape.h"

#include "opt/analysis/running_cost.h"

namespace aotc {
namespace {

Changes run_once(PhaseRunner& runner, phase::Id id) {
    runner.wake({&id, 1});
    return runner.run({&id, 1});
}

void make_loops_fast(PhaseRunner& runner) {
    for (const phase::Id id : phase::kFastLoops)
        if (run_once(runner, id)) runner.run(phase::kReshaped);
}

// What splitting gains shows only after the phases that follow it.
bool split_if_better(PhaseRunner& runner) {
    constexpr double kLeastGain = 1.01;
    constexpr phase::Id kSplit[] = {phase::Split};
    runner.wake(kSplit);
    if (!runner.has_work(kSplit, false)) return false;
    Function before = runner.function.copy();
    if (!runner.run(kSplit)) return false;
    runner.run(phase::kReshaped);
    if (running_cost(before).exceeds(running_cost(runner.function) * kLeastGain)) return true;
    runner.function = std::move(before);
    return false;
}

} // namespace

// A loop's rare paths may be what keeps it from being versioned, but vectors want its branches unsplit.
void reshape(PhaseRunner& runner) {
    run_once(runner, phase::Fill);
    make_loops_fast(runner);
    if (split_if_better(runner)) make_loops_fast(runner);
    run_once(runner, phase::Share);
}

} // namespace aotc
