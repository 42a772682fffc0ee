#include "opt/analysis/loop_shape.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {

// However the blocks are numbered, a cycle has an edge that does not lead to a higher number.
bool may_have_loops(const Function& function) {
    for (const Block block : function.all_blocks())
        for (const Edge edge : function[block].successors)
            if (edge.to <= block) return true;
    return false;
}

bool is_dead_end(const Function& function, Block block) {
    const Op last = function[function.terminator(block)].op;
    return last == Op::Throw || last == Op::Rethrow || last == Op::Unreachable;
}

llvm::SmallVector<Block, 2> entries_of(const Function& function, const Loops& loops, const Loop& loop) {
    llvm::SmallVector<Block, 2> entries;
    for (const Block from : function[loop.header].predecessors)
        if (!loops.contains(loop, from)) entries.push_back(from);
    return entries;
}

bool is_on_every_trip(const Dominators& dominators, const Loop& loop, Block block) {
    return llvm::all_of(loop.latches, [&](Block latch) { return dominators.dominates(block, latch); });
}

std::optional<LoopExit> exit_of(const Function& function, const Loops& loops, const Loop& loop, Block block) {
    if (function[function.terminator(block)].op != Op::Branch) return std::nullopt;
    const Block first = function[block].successors[0].to;
    const Block second = function[block].successors[1].to;
    const bool first_stays = loops.contains(loop, first);
    if (first_stays == loops.contains(loop, second)) return std::nullopt;
    return first_stays ? LoopExit{second, first} : LoopExit{first, second};
}

} // namespace aotc
