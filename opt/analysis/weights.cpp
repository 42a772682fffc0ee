// Solves the flow equations loop by loop, innermost first (Wu and Larus): one pass over a loop's body tells how much of
// what enters its header comes round again, which gives the number of trips. Flow that returns to a cycle with several
// entries is dropped, so such cycles are underrated.
#include "opt/analysis/weights.h"

#include "opt/analysis/loops.h"

#include <algorithm>
#include <bit>

namespace aotc {

uint32_t Weight::rank() const {
    constexpr uint32_t kDroppedBits = 18; // leaves five bits of the fraction
    return (std::bit_cast<uint32_t>(float(per_call_)) + (1U << (kDroppedBits - 1))) >> kDroppedBits;
}

BlockWeights block_weights(const Function& function) {
    const Dominators dominators(function);
    return block_weights(function, dominators, Loops(function, dominators));
}

BlockWeights block_weights(const Function& function, const Dominators& dominators, const Loops& loops) {
    constexpr double kMostTrips = 1e6; // keeps an endless loop finite

    SideTable<Block, double> trips(function.block_limit(), 1);
    BlockWeights weights(function.block_limit());

    // Sends a weight of 1 into the first block, and returns how much comes back to it.
    const auto propagate = [&](llvm::ArrayRef<Block> blocks) {
        for (const Block block : blocks) weights[block] = Weight();
        weights[blocks.front()] = Weight(1);
        Weight returning;
        for (const Block block : blocks) {
            const Weight weight = weights[block] = weights[block] * trips[block];
            for (const Edge edge : function[block].successors) {
                if (edge.to == blocks.front())
                    returning += weight * edge.probability;
                else if (dominators.position(edge.to) > dominators.position(block))
                    weights[edge.to] += weight * edge.probability;
            }
        }
        return returning.per_call();
    };

    for (const Loop& loop : loops.all()) trips[loop.header] = 1 / std::max(1 - propagate(loop.blocks), 1 / kMostTrips);
    propagate(dominators.reverse_post_order());
    return weights;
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
