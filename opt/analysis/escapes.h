// Where a new object escapes: where anything sees it other than the loads and stores of its own fields.
//
// Until then it need not exist. The answer is a set of places, such that each path from the allocation to a use that
// needs the real object passes exactly one. Paths that never escape pass none.
#pragma once

#include "opt/ir/builder.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace aotc {

// The stack slot that could stand for what the instruction allocates, with the same offsets. Nothing if it is no
// allocation, or the object is large, has a finalizer or is an array whose length is not constant.
std::optional<SlotData> slot_for_object(const Function& function, Value allocation);
// Stores zeros in its fields or elements.
void clear_object(Builder& builder, const Inst& allocation, const SlotData& slot, Location object);

// An operand that is an object, or a constant offset into it.
struct ObjectUse {
    Value user;
    uint32_t position;
    int64_t offset;
    bool is_interior; // a ByRef, even if the offset is 0
};

struct ObjectUses {
    Value object;
    llvm::SmallVector<ObjectUse, 8> uses;  // in the order of the blocks' instructions
    llvm::SmallVector<Value, 2> interiors; // the sums that give the offsets, which are not among the uses
};

// Of each value that `is_wanted`, in reverse post-order.
std::vector<ObjectUses> find_object_uses(const Function& function, llvm::function_ref<bool(Value)> is_wanted);

// The blocks at whose start the object is still to be used.
llvm::SetVector<Block> live_blocks(const Function& function, const ObjectUses& object);

class Escapes {
public:
    using FlowEdge = std::pair<Block, Block>;

    // `size` is that of its slot.
    Escapes(const Function& function, const ObjectUses& object, uint32_t size);

    // The places: just before an instruction, or on an edge that can be split.
    llvm::SmallVector<Value, 2> before;
    llvm::SmallVector<FlowEdge, 2> on_edges;

    [[nodiscard]] size_t count() const { return before.size() + on_edges.size(); }
    // Whether the use lies beyond one of them.
    [[nodiscard]] bool needs_object(const ObjectUse& use) const;

private:
    [[nodiscard]] bool is_access(const ObjectUse& use) const;
    [[nodiscard]] bool has_escaped_after(Block block) const;
    void escape_at(Value user);
    void enter_escaped(Block block);
    void spread();
    bool cover_unsplittable_edges();
    [[nodiscard]] bool handlers_could_not_tell(Block enter_try) const;

    const Function& function_;
    const Value allocation_;
    const uint32_t size_;
    const llvm::SetVector<Block> live_;
    llvm::SmallSetVector<Block, 8> entered_;              // with the object escaped
    llvm::SmallMapVector<Block, Value, 4> first_escapes_; // in each block
    llvm::SmallVector<Block, 8> unspread_;
    llvm::SmallSetVector<FlowEdge, 2> phi_edges_;
};

} // namespace aotc
