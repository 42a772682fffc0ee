// Static branch prediction, after Ball and Larus. A path that can only end by throwing is all but never taken, and nor
// is a handler; a loop goes round; otherwise the weaker hints, from the test and from early returns, multiply as odds.
#include "opt/phases/phases.h"

#include "opt/analysis/loop_shape.h"
#include "opt/analysis/weights.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

// The odds of an edge against one that nothing is known about.
constexpr float kThrowing = 1e-6F;
constexpr float kLeavingLoop = 1.0F / 9;
constexpr float kEnteringLoop = 4;
constexpr float kReturning = 0.6F;
constexpr float kNull = 0.4F;
constexpr float kEqual = 0.6F;
constexpr float kNegative = 0.4F;
constexpr float kStrayLane = 0.04F;

class Estimator {
public:
    explicit Estimator(Function& function)
        : function_(function), dominators_(function), loops_(function, dominators_), throws_(function.block_limit()) {}

    bool run() {
        bool changed = false;
        for (const Block block : llvm::reverse(dominators_.reverse_post_order())) {
            const auto& successors = function_[block].successors;
            throws_[block] = successors.empty() ? is_dead_end(function_, block)
                                                : llvm::all_of(successors, [&](Edge edge) { return throws_[edge.to]; });
            if (successors.size() > 1) changed |= estimate(block);
        }
        return changed;
    }

private:
    bool estimate(Block block) {
        auto& successors = function_[block].successors;
        llvm::SmallVector<float, 8> odds;
        const Value last = function_.terminator(block);
        if (function_[last].op == Op::EnterTry) {
            odds.assign(successors.size(), 0);
            odds.front() = 1;
        } else {
            const bool is_exit =
                llvm::any_of(successors, [&](Edge edge) { return leaves_loop(block, edge.to) && !throws_[edge.to]; });
            for (const Edge edge : successors) odds.push_back(odds_of_edge(block, edge.to, is_exit));
            if (function_[last].op == Op::Branch && !leaves_loop(block, successors[0].to) &&
                !leaves_loop(block, successors[1].to))
                odds.front() *= odds_of_lanes(block).value_or(odds_of_test(function_.operand(last, 0)));
        }

        float sum = 0;
        for (const float each : odds) sum += each;
        bool changed = false;
        for (const auto [edge, each] : llvm::zip_equal(successors, odds))
            changed |= std::exchange(edge.probability, each / sum) != each / sum;
        return changed;
    }

    bool leaves_loop(Block from, Block to) const {
        const Loop* loop = loops_.innermost(from);
        return loop && !loops_.contains(*loop, to);
    }

    float odds_of_edge(Block from, Block to, bool is_from_exit) const {
        if (throws_[to]) return kThrowing;
        if (leaves_loop(from, to)) return kLeavingLoop;
        if (is_from_exit) return 1;
        const Block next = function_[to].successors.size() == 1 ? function_[to].successors.front().to : to;
        const Loop* entered = loops_.innermost(next);
        if (entered && !loops_.contains(*entered, from)) return kEnteringLoop;
        return function_[function_.terminator(to)].op == Op::Return ? kReturning : 1;
    }

    // A loop tests whole vectors because it mostly finds their lanes alike, and can then skip the work on each.
    std::optional<float> odds_of_lanes(Block block) const {
        if (!loops_.innermost(block)) return std::nullopt;
        const Value test = function_.operand(function_.terminator(block), 0);
        if (function_[test].op == Op::AnySet) return kStrayLane;
        if (function_[test].op != Op::Compare || function_[test].condition() > Condition::Ne) return std::nullopt;
        const Op op = function_[function_.operand(test, 0)].op;
        if ((op != Op::AnySet && op != Op::SignBits) || !function_.constant_bits(function_.operand(test, 1)))
            return std::nullopt;
        return function_[test].condition() == Condition::Ne ? kStrayLane : 1 / kStrayLane;
    }

    float odds_of_test(Value test) const {
        using enum Condition;
        if (function_[test].op != Op::Compare) return 1;
        const Condition condition = function_[test].condition();
        const Type type = function_[function_.operand(test, 0)].type;
        const std::optional<int64_t> constant = function_.constant_bits(function_.operand(test, 1));
        if (condition == Eq || condition == Ne) {
            if (is_integer(type) && constant == 0) return 1; // most often a flag
            const float equal = constant == 0 ? kNull : kEqual;
            return condition == Eq ? equal : 1 / equal;
        }
        if (!is_integer(type) || constant != 0 || condition >= Below) return 1;
        return condition == Lt || condition == Le ? kNegative : 1 / kNegative;
    }

    Function& function_;
    const Dominators dominators_;
    const Loops loops_;
    SideTable<Block, bool> throws_;
};

} // namespace

Changes estimate_probabilities(Function& function) {
    return change::Weights.when(!function[Function::kEntry].successors.empty() && Estimator(function).run());
}

Changes estimate_loop_exits(Function& function) {
    constexpr float kLeaves = kLeavingLoop / (1 + kLeavingLoop);
    if (function.profiled_calls || !may_have_loops(function)) return {};
    const Dominators dominators(function);
    const Loops loops(function, dominators);
    bool changed = false;
    for (const Block block : dominators.reverse_post_order()) {
        const Loop* loop = loops.innermost(block);
        const std::optional<LoopExit> exit = loop ? exit_of(function, loops, *loop, block) : std::nullopt;
        const auto is_too_likely = [&](Edge edge) {
            return edge.to == exit->outside && Weight(edge.probability).exceeds(Weight(2 * kLeaves));
        };
        if (!exit || llvm::none_of(function[block].successors, is_too_likely)) continue;
        for (Edge& edge : function[block].successors)
            edge.probability = edge.to == exit->outside ? kLeaves : 1 - kLeaves;
        changed = true;
    }
    return change::Weights.when(changed);
}

} // namespace aotc
