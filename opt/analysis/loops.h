// The natural loops of a function, and how they nest. A cycle with several entries is not one of them.
#pragma once

#include "opt/analysis/dominators.h"

#include <deque>

namespace aotc {

struct Loop {
    Block header = Block::None;
    const Loop* parent = nullptr;
    uint32_t depth = 1;
    llvm::SmallVector<Block, 2> latches;
    llvm::SmallVector<Block, 8> blocks; // in reverse post-order, with those of inner loops
};

class Loops {
public:
    Loops(const Function& function, const Dominators& dominators);

    // Inner loops come before those that hold them.
    [[nodiscard]] const std::deque<Loop>& all() const { return loops_; }
    // Null outside any loop.
    [[nodiscard]] const Loop* innermost(Block block) const { return innermost_[block]; }
    [[nodiscard]] bool contains(const Loop& loop, Block block) const;

private:
    std::deque<Loop> loops_;
    SideTable<Block, Loop*> innermost_;
};

} // namespace aotc
