// Questions about the edges of loops, for the phases that reshape them.
#pragma once

#include "opt/analysis/loops.h"

namespace aotc {

// Whether there may be a loop, at less cost than finding them.
bool may_have_loops(const Function& function);

// Whether the block ends by throwing, or in a call that does not return.
bool is_dead_end(const Function& function, Block block);

// The header's predecessors outside the loop.
llvm::SmallVector<Block, 2> entries_of(const Function& function, const Loops& loops, const Loop& loop);

// Whether every trip that comes round again has passed through the block.
bool is_on_every_trip(const Dominators& dominators, const Loop& loop, Block block);

// If the block ends in a Branch with just one edge that leaves the loop: where that edge and the other one lead.
struct LoopExit {
    Block outside;
    Block inside;
};
std::optional<LoopExit> exit_of(const Function& function, const Loops& loops, const Loop& loop, Block block);

} // namespace aotc
