// Solves the flow equations loop by loop, innermost first (Wu and Larus): one pass over a loop's body tells how much of
// what enters its header comes round again, which gives the number of trips. A cycle with several entries, as
// iterators have, is no loop: what comes round in those is found by solving a small linear system.
#include "opt/analysis/weights.h"

#include "opt/analysis/loops.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <bit>

namespace aotc {
namespace {

constexpr double kMostTrips = 1e6;    // keeps an endless loop finite
constexpr size_t kMostReentries = 16; // flow to any more is dropped

using Flows = llvm::SmallVector<double, 4>; // into each reentry

// Finds x = first + the sum of x[i] * again[i], by eliminating each x[i] in turn. No pivot is negative.
Flows solve(Flows first, llvm::MutableArrayRef<Flows> again) {
    for (size_t pivot = 0; pivot < first.size(); ++pivot) {
        const double trips = 1 / std::max(1 - std::exchange(again[pivot][pivot], 0), 1 / kMostTrips);
        const auto substitute = [&](Flows& flows) {
            flows[pivot] *= trips;
            for (size_t other = 0; other < flows.size(); ++other) flows[other] += flows[pivot] * again[pivot][other];
        };
        substitute(first);
        for (Flows& flows : again.drop_front(pivot + 1)) substitute(flows);
    }
    return first;
}

class FlowSolver {
public:
    FlowSolver(const Function& function, const Dominators& dominators)
        : function_(function), dominators_(dominators), trips_(function.block_limit(), 1),
          weights_(function.block_limit()) {}

    BlockWeights run(const Loops& loops) {
        for (const Loop& loop : loops.all())
            trips_[loop.header] = 1 / std::max(1 - spread(loop.blocks), 1 / kMostTrips);
        spread(dominators_.reverse_post_order());
        return std::move(weights_);
    }

private:
    // Sends a weight of 1 into the first block, and returns how much comes back to it.
    double spread(llvm::ArrayRef<Block> blocks) {
        reentries_.clear();
        const double returning = pass(blocks, 1, {});
        if (reentries_.empty()) return returning;

        const Flows first = reentering_;
        llvm::SmallVector<Flows, 4> again;
        for (size_t index = 0; index < first.size(); ++index) {
            Flows unit(first.size());
            unit[index] = 1;
            pass(blocks, 0, unit);
            again.push_back(reentering_);
        }
        return pass(blocks, 1, solve(first, again));
    }

    double pass(llvm::ArrayRef<Block> blocks, double entering, llvm::ArrayRef<double> reentering) {
        for (const Block block : blocks) weights_[block] = Weight();
        weights_[blocks.front()] = Weight(entering);
        for (const auto [block, flow] : llvm::zip(reentries_, reentering)) weights_[block] = Weight(flow);
        reentering_.assign(reentries_.size(), 0);
        Weight returning;
        for (const Block block : blocks) {
            const Weight weight = weights_[block] = weights_[block] * trips_[block];
            for (const Edge edge : function_[block].successors) {
                if (edge.to == blocks.front())
                    returning += weight * edge.probability;
                else if (dominators_.position(edge.to) > dominators_.position(block))
                    weights_[edge.to] += weight * edge.probability;
                else if (!dominators_.dominates(edge.to, block) && llvm::is_contained(blocks, edge.to))
                    reenter(edge.to, weight * edge.probability);
            }
        }
        return returning.per_call();
    }

    void reenter(Block block, Weight flow) {
        const size_t index = llvm::find(reentries_, block) - reentries_.begin();
        if (index == kMostReentries) return;
        if (index == reentries_.size()) {
            reentries_.push_back(block);
            reentering_.push_back(0);
        }
        reentering_[index] += flow.per_call();
    }

    const Function& function_;
    const Dominators& dominators_;
    SideTable<Block, double> trips_;
    BlockWeights weights_;
    llvm::SmallVector<Block, 4> reentries_; // where edges lead back to, other than the headers of loops
    Flows reentering_;                      // in the last pass
};

} // namespace

uint32_t Weight::rank() const {
    constexpr uint32_t kDroppedBits = 18; // leaves five bits of the fraction
    return (std::bit_cast<uint32_t>(float(per_call_)) + (1U << (kDroppedBits - 1))) >> kDroppedBits;
}

BlockWeights block_weights(const Function& function) {
    const Dominators dominators(function);
    return block_weights(function, dominators, Loops(function, dominators));
}

BlockWeights block_weights(const Function& function, const Dominators& dominators, const Loops& loops) {
    return FlowSolver(function, dominators).run(loops);
}

Weight flow_into(const Function& function, const BlockWeights& weights, Block block,
                 llvm::ArrayRef<Block> predecessors) {
    Weight flow;
    for (const Block from : predecessors)
        for (const Edge edge : function[from].successors)
            if (edge.to == block) flow += weights[from] * edge.probability;
    return flow;
}

} // namespace aotc
