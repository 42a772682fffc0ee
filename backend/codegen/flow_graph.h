// Gives a MachineFunction the blocks, edges, loops and regions of its IR, without instructions.
#pragma once

#include "backend/codegen/mir.h"

namespace aotc::mir {

struct FlowGraph {
    std::vector<Block> ir_blocks; // by BlockId
    // For each block, the one that is last before its outermost loop; itself outside any loop.
    std::vector<BlockId> before_loops;
};

FlowGraph copy_flow_graph(MachineFunction& function);

} // namespace aotc::mir
