// Chooses the order of a flow graph's blocks.
//
// It starts from a reverse post-order that follows the likeliest edge and keeps each loop together. The hot blocks come
// first, and are then improved by 3-opt moves against `order_cost`. The cold ones follow in their original order.
#pragma once

#include "backend/codegen/mir.h"

namespace aotc::mir {

struct OrderGraph {
    struct Node {
        Weight weight;
        llvm::SmallVector<Successor, 2> successors;
        bool can_fall_through = true; // not if it ends in a jump through a table
        uint32_t loop = kNone;        // the innermost
    };

    std::vector<Node> nodes; // in their original order, the entry first
    std::vector<uint32_t> loop_parents;
};

// The entry stays first.
std::vector<BlockId> order_blocks(const OrderGraph& graph);

// Taken branches for each call. An unconditional jump counts for more, being an instruction that need not be there.
Weight order_cost(const OrderGraph& graph, llvm::ArrayRef<BlockId> order);

} // namespace aotc::mir
