// Which accesses to memory may touch the same bytes. The answers rest on addresses, on Place and on what the whole
// program does with each field, never on declared types, which the class library puns.
#pragma once

#include "opt/analysis/loops.h"

namespace aotc {

// The bytes that an instruction reads or writes.
struct Extent {
    enum class Holds : uint8_t { Anything, Reference, Word, Number }; // a Word is data wide enough to copy a reference

    Value base = Value::None; // the address without its constant part
    int64_t offset = 0;
    uint32_t size = 0;
    Place place = Place::Unknown;
    Holds holds = Holds::Anything;
    const FieldDesc* direct = nullptr; // the field, if every access to it names it
    bool is_stable = false;            // only its initializer changes it
    bool is_lent = false;              // it is reached through an address that was taken, so it is neither of those

    [[nodiscard]] bool meets(const Extent& other) const {
        return offset < other.offset + other.size && other.offset < offset + size;
    }
    [[nodiscard]] bool covers(const Extent& other) const {
        return base == other.base && offset <= other.offset && other.offset + other.size <= offset + size;
    }
};

// What some instructions may change.
struct WriteSet {
    llvm::SmallVector<Extent, 4> extents;
    bool all_shared = false;  // everything but private slots, and what is stable
    bool initializes = false; // stable statics too
    bool all = false;
};

class Aliasing {
public:
    explicit Aliasing(Function& function);

    // Of a Load or a Store, or the destination of a Copy or a Zero.
    [[nodiscard]] Extent extent_of(Value access) const;
    [[nodiscard]] bool may_overlap(const Extent& a, const Extent& b) const;
    // Whether it lies in a slot whose address only loads, stores and copies see.
    [[nodiscard]] bool is_private(const Extent& extent) const;
    [[nodiscard]] bool is_pinning(const Extent& extent) const;

    void add_writes(Value instruction, WriteSet& writes) const;
    [[nodiscard]] WriteSet writes_of(const Loop& loop) const;
    [[nodiscard]] bool may_change(const WriteSet& writes, const Extent& extent) const;
    // Other than through the set's extents.
    [[nodiscard]] bool may_change_unseen(const WriteSet& writes, const Extent& extent) const;
    // Whether the instruction, run again on the same operands after these writes, gives and does nothing new.
    [[nodiscard]] bool repeats_alike(Value instruction, const WriteSet& writes) const;

private:
    [[nodiscard]] Extent locate(Value address, int64_t offset, Place place) const;
    void add_initializer(Value call, WriteSet& writes) const;
    [[nodiscard]] Value object_of(Value base) const;
    [[nodiscard]] bool are_separate(Value base, Value other) const;

    Function& function_;
    SideTable<Slot, bool> escapes_;
};

} // namespace aotc
