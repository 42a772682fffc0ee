// Iterates the dominance equations over reverse post-order, intersecting along the tree built so far (Cooper, Harvey
// and Kennedy). A reducible graph settles in one pass.
#include "opt/analysis/dominators.h"

namespace aotc {

Dominators::Dominators(const Function& function)
    : order_(function.reverse_post_order()), nodes_(function.block_limit()) {
    for (uint32_t i = 0; i < order_.size(); ++i) nodes_[order_[i]].position = i;

    const auto common_ancestor = [&](Block a, Block b) {
        while (a != b) {
            Block& deeper = position(a) > position(b) ? a : b;
            deeper = parent(deeper);
        }
        return a;
    };
    const auto others = llvm::ArrayRef(order_).drop_front();
    for (bool changed = true; changed;) {
        changed = false;
        for (const Block block : others) {
            Block best = Block::None;
            for (const Block from : function[block].predecessors)
                if (from == Function::kEntry || parent(from) != Block::None)
                    best = best == Block::None ? from : common_ancestor(best, from);
            changed |= std::exchange(nodes_[block].parent, best) != best;
        }
    }

    for (const Block block : others) nodes_[parent(block)].children.push_back(block);
    uint32_t clock = 0;
    walk([&](Block block) { nodes_[block].enter = ++clock; }, [&](Block block) { nodes_[block].leave = ++clock; });
}

void Dominators::walk(llvm::function_ref<void(Block)> enter, llvm::function_ref<void(Block)> leave) const {
    llvm::SmallVector<std::pair<Block, size_t>, 32> stack{{Function::kEntry, 0}};
    enter(Function::kEntry);
    while (!stack.empty()) {
        auto& [block, visited] = stack.back();
        if (visited == children(block).size()) {
            leave(block);
            stack.pop_back();
            continue;
        }
        const Block child = children(block)[visited++];
        enter(child);
        stack.emplace_back(child, 0);
    }
}

} // namespace aotc
