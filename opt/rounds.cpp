#include "opt/rounds.h"

#include "frontend/types/method_desc.h"
#include "opt/analysis/fingerprint.h"
#include "opt/ir/function.h"
#include "opt/pipeline.h"

#include <llvm/ADT/STLExtras.h>

#include <random>

namespace aotc {
namespace {

using namespace phase;

constexpr Sequence kRound[] = {kCalls, kScalars, kLoops};

struct Budget {
    uint32_t rounds;
    uint32_t work;         // of all later rounds, as a multiple of that of the first
    bool only_after_calls; // a later round goes on only if the call phases changed something
};

constexpr Budget kBudgets[] = {
    /* None */ {1, 0, true},
    /* Small */ {2, 1, true},
    /* Normal */ {4, 3, false},
    /* Full */ {8, 12, false},
};

void run_fixed_rounds(PhaseRunner& runner, uint32_t count) {
    for (uint32_t round = 0; round < count; ++round) {
        const bool is_repeat = runner.attempt.rounds > 0;
        runner.begin_round();
        for (const Sequence part : kRound)
            if (round > 0) runner.wake(part);
        for (const Sequence part : kRound) runner.run(part, is_repeat);
    }
}

// Any repeatable phase may follow any other. What still has work then runs in order, so that the code is of the usual
// kind.
void run_random_rounds(PhaseRunner& runner, uint64_t seed) {
    constexpr uint64_t kMostRounds = 4;
    constexpr uint64_t kMostPhases = 16; // in one round
    std::mt19937_64 random(seed ^ runner.attempt.seed ^ runner.function.method->stable_hash());
    for (uint64_t rounds = 1 + random() % kMostRounds; rounds > 0; --rounds) {
        runner.begin_round();
        for (uint64_t phases = 1 + random() % kMostPhases; phases > 0; --phases) {
            const auto id = Id(random() % WholeProgram);
            runner.wake({&id, 1});
            runner.run({&id, 1}, true);
        }
    }
    for (const Sequence part : kRound) runner.run(part);
}

class AutomaticRounds {
public:
    AutomaticRounds(PhaseRunner& runner, const Budget& budget) : runner_(runner), budget_(budget) {}

    void run() {
        const bool is_reopened = runner_.attempt.rounds > 0;
        const uint64_t work_before = runner_.attempt.work;
        Changes changes = run_straight_phases();
        const uint64_t first_work = runner_.attempt.work - work_before;
        const uint64_t work_limit = runner_.attempt.work + first_work * budget_.work;
        for (bool has_shaped_loops = is_reopened;; changes = run_straight_phases()) {
            const bool is_last = rounds_ >= budget_.rounds || runner_.attempt.work > work_limit || has_cycled(changes);
            // Loops are copied and have their registers handed out, so they wait until their calls have been inlined.
            if (!is_last && (changes & change::Calls) && runner_.has_work(kCalls, true)) continue;
            runner_.run(kLoops, std::exchange(has_shaped_loops, true));
            if (is_last || !has_new_work()) return;
        }
    }

private:
    Changes run_straight_phases() {
        const bool is_repeat = runner_.attempt.rounds > 0;
        runner_.begin_round();
        const Changes changes = runner_.run(kCalls, is_repeat);
        if (++rounds_ > 1 && !changes && budget_.only_after_calls) return {};
        return changes | runner_.run(kScalars, is_repeat);
    }

    bool has_new_work() const {
        return runner_.has_work(kCalls, true) ||
               (!budget_.only_after_calls && (runner_.has_work(kScalars, true) || runner_.has_work(kLoops, true)));
    }

    // Whether phases keep reporting changes while the function comes back to what it was.
    bool has_cycled(Changes changes) {
        if (!changes || rounds_ == 1) return false; // most methods stop here, and need not pay for the check
        const uint64_t print = fingerprint(runner_.function);
        if (llvm::is_contained(earlier_, print)) return runner_.attempt.has_cycled = true;
        earlier_.push_back(print);
        return false;
    }

    PhaseRunner& runner_;
    const Budget& budget_;
    uint32_t rounds_ = 0;
    llvm::SmallVector<uint64_t, 8> earlier_;
};

} // namespace

void run_rounds(PhaseRunner& runner, Effort effort) {
    const CodeOptions& options = runner.pipeline.options;
    if (options.stress.repeat) return run_random_rounds(runner, *options.stress.repeat);
    if (options.rounds) return run_fixed_rounds(runner, *options.rounds);
    AutomaticRounds(runner, kBudgets[size_t(effort)]).run();
}

} // namespace aotc
