// The dominator tree of the reachable blocks. It is stale once an edge changes.
#pragma once

#include "opt/ir/function.h"

namespace aotc {

class Dominators {
public:
    explicit Dominators(const Function& function);

    [[nodiscard]] llvm::ArrayRef<Block> reverse_post_order() const { return order_; }
    [[nodiscard]] bool is_reachable(Block block) const { return nodes_[block].leave != 0; }
    // The block's place in reverse post-order.
    [[nodiscard]] uint32_t position(Block block) const { return nodes_[block].position; }
    // Block::None for the entry.
    [[nodiscard]] Block parent(Block block) const { return nodes_[block].parent; }
    // In reverse post-order.
    [[nodiscard]] llvm::ArrayRef<Block> children(Block block) const { return nodes_[block].children; }
    // A block dominates itself.
    [[nodiscard]] bool dominates(Block above, Block below) const {
        return nodes_[above].enter <= nodes_[below].enter && nodes_[below].leave <= nodes_[above].leave;
    }

    // Walks the tree depth first, without recursion: `leave` sees a block after all that it dominates.
    void walk(llvm::function_ref<void(Block)> enter, llvm::function_ref<void(Block)> leave) const;

private:
    struct Node {
        Block parent = Block::None;
        uint32_t position = 0;
        uint32_t enter = 0;
        uint32_t leave = 0;
        llvm::SmallVector<Block, 2> children;
    };

    std::vector<Block> order_;
    SideTable<Block, Node> nodes_;
};

} // namespace aotc
