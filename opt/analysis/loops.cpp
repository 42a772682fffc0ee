// Visits headers from last to first, so inner loops are found first, and walks back from each latch. A loop found
// earlier is crossed in one step, through its header.
#include "opt/analysis/loops.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {

Loops::Loops(const Function& function, const Dominators& dominators) : innermost_(function.block_limit()) {
    for (const Block header : llvm::reverse(dominators.reverse_post_order())) {
        llvm::SmallVector<Block, 16> pending;
        for (const Block from : function[header].predecessors)
            if (dominators.is_reachable(from) && dominators.dominates(header, from)) pending.push_back(from);
        if (pending.empty()) continue;

        Loop& loop = loops_.emplace_back();
        loop.header = header;
        loop.latches.assign(pending);
        innermost_[header] = &loop;
        while (!pending.empty()) {
            Block block = pending.pop_back_val();
            if (!dominators.is_reachable(block)) continue;
            if (const Loop* inner = innermost_[block]) {
                while (inner->parent) inner = inner->parent;
                if (inner == &loop) continue;
                block = inner->header;
                innermost_[block]->parent = &loop;
            } else {
                innermost_[block] = &loop;
            }
            llvm::append_range(pending, function[block].predecessors);
        }
    }

    for (Loop& loop : llvm::reverse(loops_)) loop.depth = loop.parent ? loop.parent->depth + 1 : 1;
    for (const Block block : dominators.reverse_post_order())
        for (const Loop* loop = innermost_[block]; loop; loop = loop->parent)
            innermost_[loop->header]->blocks.push_back(block);
}

bool Loops::contains(const Loop& loop, Block block) const {
    const Loop* inner = innermost(block);
    while (inner && inner->depth > loop.depth) inner = inner->parent;
    return inner == &loop;
}

} // namespace aotc
