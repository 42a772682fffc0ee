// Copies blocks for some of the edges that lead to them, and then restores SSA form for all the copies at once.
#pragma once

#include "opt/ir/function.h"

namespace aotc {

class BlockCopier {
public:
    explicit BlockCopier(Function& function) : function_(function) {}

    // The edges from `entries` to the first block go to its copy, which is returned. The other blocks have all their
    // predecessors among these. Each copy keeps its region and its probabilities, and leads to copies, except that an
    // edge to the first block leads to the original. A copy cannot itself be copied. An EnterTry must come with
    // all the blocks of its try and its handlers.
    Block copy(llvm::ArrayRef<Block> blocks, llvm::ArrayRef<Block> entries);

    // The original of a copy; any other block itself.
    [[nodiscard]] Block original(Block block) const {
        return originals_[block] == Block::None ? block : originals_[block];
    }
    [[nodiscard]] Block last_copy(Block block) const { return copies_.find(block)->second.back(); }
    [[nodiscard]] Value twin(Value value, Block copy) const { return twins_.lookup({value, copy}); }

    // Until this, every operand names an original value. It removes unreachable blocks, gives each use the definition
    // that reaches it, through new phis if need be, and sweeps.
    void finish();

private:
    class Renaming;

    Block copy_instructions(Block block);
    void copy_regions(llvm::ArrayRef<Block> blocks);
    void add_incoming(Block target, Block from, Block target_copy);

    Function& function_;
    SideTable<Block, Block> originals_;
    SideTable<Value, Block> homes_; // of the values that were copied
    llvm::DenseMap<Block, llvm::SmallVector<Block, 2>> copies_;
    llvm::DenseMap<std::pair<Value, Block>, Value> twins_; // in a copy, or as a new phi in a merge
};

// Roughly the machine instructions in a copy of the block, without its terminator.
unsigned cost_of_copying(const Function& function, Block block);
// Of all the blocks, with their terminators.
unsigned cost_of_copying_all(const Function& function, llvm::ArrayRef<Block> blocks);

} // namespace aotc
