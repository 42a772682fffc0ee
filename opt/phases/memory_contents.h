// What memory is known to hold, followed through the blocks in reverse post-order for value numbering.
#pragma once

#include "opt/analysis/aliasing.h"
#include "opt/ir/builder.h"

#include <optional>

namespace aotc {

class MemoryContents {
public:
    MemoryContents(Function& function, const Dominators& dominators, const Aliasing& aliasing);

    void enter(Block block);
    void leave(Block block);

    // The value that the Load would give, built if need be, or Value::None.
    Value find(Value load, Builder& builder);
    // Whether the Store would write what is there already.
    [[nodiscard]] bool changes_nothing(Value store) const;
    // Takes in an instruction that stays.
    void run(Value instruction);

private:
    struct Cell {
        Extent extent;
        Access access;
        // A Store's operand, so it may have more bits than the access. None while it stands for a phi in `merge`.
        Value value = Value::None;
        bool is_extended = false; // the value is just what a load of this access gives
        uint8_t merges = 0;       // how many phis deep it is
        Block merge = Block::None;
    };
    // A stretch of memory that was cleared, and which of its first bytes are still zero.
    struct Cleared {
        Extent extent;
        uint64_t zero_bytes;
    };
    struct State {
        llvm::SmallVector<Cell, 0> cells;
        llvm::SmallVector<Cleared, 0> cleared;
    };

    void join(const State& other, Block block);
    void forget(const WriteSet& writes);
    void remember(Value access, Value value);
    void remember_cleared(Extent extent);
    [[nodiscard]] bool is_zero(const Extent& extent) const;
    Value value_of(Cell& cell);

    Function& function_;
    const Dominators& dominators_;
    const Aliasing& aliasing_;
    std::optional<Loops> loops_;
    State now_;
    SideTable<Block, State> at_end_;
    llvm::DenseMap<std::tuple<Block, Value, int64_t, uint8_t>, Value> phis_;
};

} // namespace aotc
