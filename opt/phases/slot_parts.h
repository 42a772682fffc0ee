// Decides which stack slots can leave memory, and into which scalars they split.
//
// A slot qualifies if its address is only ever the base of a Load, Store, Copy or Zero. It is cut wherever an access
// starts or ends, so that each write covers whole parts, and only the bytes that something reads get a part at all.
// Slots that are copied to one another share their cuts. A slot stays in memory if an access is volatile or reaches
// outside it, if a reference would be cut or taken for something else or a vector cut between its lanes, or if too much
// of it is only copied.
#pragma once

#include "opt/ir/function.h"

#include <llvm/ADT/Sequence.h>

namespace aotc {

struct SlotPart {
    Slot slot;
    uint32_t offset;
    Access access;

    [[nodiscard]] uint32_t end() const { return offset + size_of(access); }
};

// The bytes of a slot that one operand of an instruction stands for.
struct SlotRange {
    Slot slot;
    int64_t begin;
    int64_t end;
};

// What the instruction writes or reads, if that is directly in a slot.
std::optional<SlotRange> written_range(const Function& function, Value value);
std::optional<SlotRange> read_range(const Function& function, Value value);

class SlotParts {
public:
    SlotParts(const Function& function, llvm::ArrayRef<Block> order);

    [[nodiscard]] bool is_promoted(Slot slot) const { return slots_[index_of(slot)].is_promoted; }
    // Whether any instruction uses a promoted slot.
    [[nodiscard]] bool has_work() const { return has_work_; }
    // Whether the address of some slot is stored in a promoted one, so that promotion may bring more uses to light.
    [[nodiscard]] bool frees_addresses() const { return frees_addresses_; }

    [[nodiscard]] uint32_t size() const { return parts_.size(); }
    const SlotPart& operator[](uint32_t index) const { return parts_[index]; }
    // The indices of the parts that overlap the range, in order of offset.
    [[nodiscard]] llvm::iota_range<uint32_t> within(const SlotRange& range) const;

private:
    friend class SlotSurvey;

    struct Entry {
        bool is_promoted = true;
        uint32_t first_part = 0;
        uint32_t end_part = 0;
    };

    llvm::SmallVector<Entry, 16> slots_;
    llvm::SmallVector<SlotPart, 32> parts_;
    bool has_work_ = false;
    bool frees_addresses_ = false;
};

} // namespace aotc
