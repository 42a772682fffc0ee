// Works on a map with an entry for each byte of each slot, which makes overlaps and copies easy, as slots are small.
#include "opt/phases/slot_parts.h"

#include "frontend/runtime/runtime.h"
#include "frontend/types/type_desc.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <bit>

namespace aotc {
namespace {

constexpr uint32_t kLargestSlot = 1024;
constexpr uint32_t kMostCopiedOnly = 64; // bytes that would take up registers just to be moved on

std::optional<SlotRange> range_at(const Function& function, Value value, size_t operand) {
    const Inst& base = function[function.operand(value, operand)];
    if (base.op != Op::SlotAddress) return std::nullopt;
    const Inst& inst = function[value];
    const int64_t begin = base.slot_offset() + inst.number;
    return SlotRange{base.slot(), begin, begin + inst.accessed_size()};
}

constexpr uint16_t bit(Access access) { return 1U << uint8_t(access); }

struct Byte {
    enum Flag : uint8_t {
        kCut = 1,     // a part must start here
        kRead = 2,    // by a Load, here or in a slot that it is copied to, or by a Copy to memory
        kNamed = 4,   // likewise, a Load or Store covers it
        kPlain = 8,   // accessed as something other than a reference
        kTracked = 16 // accessed as a reference
    };

    uint8_t flags = 0;
    uint16_t accesses = 0; // a bit for each Access that starts here

    bool operator==(const Byte&) const = default;
};

// Of several accesses of one size, the first of these is the part's. Integers often just carry the others.
constexpr Access kPreferred[] = {Access::Ref, Access::ByRef, Access::V256, Access::V128, Access::F64, Access::F32,
                                 Access::I64, Access::I32,   Access::U16,  Access::I16,  Access::U8,  Access::I8};

std::optional<Access> preferred_access(uint16_t accesses, uint32_t size) {
    for (const Access access : kPreferred)
        if ((accesses & bit(access)) && size_of(access) == size) return access;
    return std::nullopt;
}

} // namespace

std::optional<SlotRange> written_range(const Function& function, Value value) {
    const Op op = function[value].op;
    return op == Op::Store || op == Op::Copy || op == Op::Zero ? range_at(function, value, 0) : std::nullopt;
}

std::optional<SlotRange> read_range(const Function& function, Value value) {
    const Op op = function[value].op;
    return op == Op::Load || op == Op::Copy ? range_at(function, value, op == Op::Copy ? 1 : 0) : std::nullopt;
}

class SlotSurvey {
public:
    SlotSurvey(const Function& function, SlotParts& result) : function_(function), result_(result) {}

    void run(llvm::ArrayRef<Block> order);

private:
    struct Use {
        Value value;
        std::optional<SlotRange> written, read;
    };

    void find_uses(Value value);
    void map_bytes();
    void mark_use(const Use& use);
    void mark_scalar(Slot slot, int64_t offset, Access access, uint8_t flags);
    void mark_struct(const SlotRange& range, const TypeDesc& type, uint8_t flags);
    void mark(const SlotRange& range, uint8_t flags);
    bool share(const SlotRange& to, const SlotRange& from);
    [[nodiscard]] bool has_only_lanes(llvm::ArrayRef<Byte> map, uint32_t start, Access vector) const;
    [[nodiscard]] bool can_split(Slot slot);
    void split(Slot slot);

    void keep_in_memory(Slot slot) { result_.slots_[index_of(slot)].is_promoted = false; }
    [[nodiscard]] bool is_promoted(const std::optional<SlotRange>& range) const {
        return range && result_.is_promoted(range->slot);
    }
    [[nodiscard]] uint32_t size(Slot slot) const { return function_.slots[index_of(slot)].size; }
    // One more than the slot has, for the cut at its end.
    llvm::MutableArrayRef<Byte> bytes(Slot slot) { return {&bytes_[first_byte_[index_of(slot)]], size(slot) + 1}; }

    const Function& function_;
    SlotParts& result_;
    llvm::SmallVector<Use, 32> uses_;
    llvm::SmallVector<uint32_t, 16> first_byte_;
    llvm::SmallVector<Byte, 256> bytes_;
};

void SlotSurvey::run(llvm::ArrayRef<Block> order) {
    result_.slots_.resize(function_.slots.size());
    for (const Block block : order)
        for (const Value value : function_[block].insts) find_uses(value);
    const auto promoted = [&] {
        llvm::SmallVector<Slot, 16> slots;
        for (uint32_t index = 0; index < function_.slots.size(); ++index)
            if (result_.is_promoted(Slot(index))) slots.push_back(Slot(index));
        return slots;
    };
    for (const Slot slot : promoted())
        if (size(slot) > kLargestSlot) keep_in_memory(slot);

    // A slot that stays changes what is asked of those that it is copied to and from.
    for (bool is_settled = false; !is_settled;) {
        map_bytes();
        is_settled = true;
        for (const Slot slot : promoted()) {
            if (can_split(slot)) continue;
            keep_in_memory(slot);
            is_settled = false;
        }
    }
    for (const Slot slot : promoted()) split(slot);

    for (const Use& use : uses_) {
        result_.has_work_ |= is_promoted(use.written) || is_promoted(use.read);
        if (!is_promoted(use.written) || function_[use.value].op != Op::Store) continue;
        Value stored = function_.operand(use.value, 1);
        while (function_[stored].op == Op::Add) stored = function_.operand(stored, 0);
        result_.frees_addresses_ |= function_[stored].op == Op::SlotAddress;
    }
}

void SlotSurvey::find_uses(Value value) {
    const Inst& inst = function_[value];
    const bool is_access = inst.op == Op::Load || inst.op == Op::Store || inst.op == Op::Zero;
    const size_t bases = inst.op == Op::Copy ? 2 : is_access && !(inst.flags & kVolatile) ? 1 : 0;
    for (const Value operand : function_.operands(value).drop_front(bases))
        if (function_[operand].op == Op::SlotAddress) keep_in_memory(function_[operand].slot());
    if (bases == 0) return;

    const Use use{value, written_range(function_, value), read_range(function_, value)};
    for (const std::optional<SlotRange>& range : {use.written, use.read})
        if (range && (range->begin < 0 || range->end > size(range->slot))) keep_in_memory(range->slot);
    if (use.written || use.read) uses_.push_back(use);
}

void SlotSurvey::map_bytes() {
    first_byte_.clear();
    uint32_t total = 0;
    for (const auto [index, slot] : llvm::enumerate(function_.slots)) {
        first_byte_.push_back(total);
        if (result_.is_promoted(Slot(index))) total += slot.size + 1;
    }
    bytes_.assign(total, {});

    llvm::SmallVector<const Use*, 8> copies;
    for (const Use& use : uses_) {
        mark_use(use);
        if (is_promoted(use.written) && is_promoted(use.read)) copies.push_back(&use);
    }
    for (bool changed = true; changed;) {
        changed = false;
        std::ranges::reverse(copies); // facts flow both ways along a chain of copies
        for (const Use* copy : copies) changed |= share(*copy->written, *copy->read);
    }
}

void SlotSurvey::mark_use(const Use& use) {
    const Inst& inst = function_[use.value];
    if (is_promoted(use.read)) {
        if (inst.op == Op::Load)
            mark_scalar(use.read->slot, use.read->begin, inst.access(), Byte::kNamed | Byte::kRead);
        else
            mark_struct(*use.read, *inst.type_desc(), is_promoted(use.written) ? 0 : Byte::kRead);
    }
    if (!is_promoted(use.written)) return;
    const uint8_t flags = function_.slots[index_of(use.written->slot)].pins ? Byte::kRead : 0; // by the collector
    if (inst.op == Op::Copy)
        mark_struct(*use.written, *inst.type_desc(), flags);
    else if (inst.op == Op::Zero || function_.constant_bits(function_.operand(use.value, 1)) == 0)
        mark(*use.written, flags); // zeros are of any type
    else
        mark_scalar(use.written->slot, use.written->begin, inst.access(), Byte::kNamed | flags);
}

void SlotSurvey::mark_scalar(Slot slot, int64_t offset, Access access, uint8_t flags) {
    mark({slot, offset, offset + size_of(access)}, flags | (is_gc(type_of(access)) ? Byte::kTracked : Byte::kPlain));
    bytes(slot)[offset].accesses |= bit(access);
}

void SlotSurvey::mark_struct(const SlotRange& range, const TypeDesc& type, uint8_t flags) {
    int64_t done = range.begin;
    for (const GcSlot gc_slot : type.gc_slots()) {
        const int64_t offset = range.begin + gc_slot.offset;
        mark({range.slot, done, offset}, flags | Byte::kPlain);
        mark_scalar(range.slot, offset, gc_slot.kind == GcKind::Object ? Access::Ref : Access::ByRef, flags);
        done = offset + kPointerSize;
    }
    mark({range.slot, done, range.end}, flags | Byte::kPlain);
}

void SlotSurvey::mark(const SlotRange& range, uint8_t flags) {
    const llvm::MutableArrayRef<Byte> map = bytes(range.slot);
    map[range.begin].flags |= Byte::kCut;
    map[range.end].flags |= Byte::kCut;
    for (int64_t offset = range.begin; offset < range.end; ++offset) map[offset].flags |= flags;
}

bool SlotSurvey::share(const SlotRange& to, const SlotRange& from) {
    constexpr uint8_t kBothWays = Byte::kCut | Byte::kNamed;
    bool changed = false;
    for (int64_t offset = 0; offset < to.end - to.begin; ++offset) {
        Byte& target = bytes(to.slot)[to.begin + offset];
        Byte& source = bytes(from.slot)[from.begin + offset];
        const std::pair before(target, source);
        target.flags |= source.flags & kBothWays;
        source.flags |= target.flags & (kBothWays | Byte::kRead);
        target.accesses = source.accesses |= target.accesses;
        changed |= before != std::pair(target, source);
    }
    return changed;
}

// Whether the vector at `start` can be cut: each part would then be one of its lanes.
bool SlotSurvey::has_only_lanes(llvm::ArrayRef<Byte> map, uint32_t start, Access vector) const {
    if (!function_.runtime || function_.runtime->target.widest_vector == 0 || start % size_of(vector) != 0)
        return false;
    for (uint32_t offset = start; offset < start + size_of(vector); ++offset)
        for (const Access access : kPreferred)
            if ((map[offset].accesses & bit(access)) && offset % size_of(access) != 0) return false;
    return true;
}

bool SlotSurvey::can_split(Slot slot) {
    constexpr uint16_t kReferences = bit(Access::Ref) | bit(Access::ByRef);
    const llvm::ArrayRef<Byte> map = bytes(slot);
    const auto has = [](Byte byte, uint8_t flags) { return (byte.flags & flags) == flags; };
    uint32_t copied_only = 0;
    uint32_t whole_until = 0;
    for (const auto [offset, byte] : llvm::enumerate(map)) {
        if (has(byte, Byte::kPlain | Byte::kTracked) || (byte.accesses & kReferences) == kReferences) return false;
        if (has(byte, Byte::kCut) && offset < whole_until) return false;
        if (byte.accesses & kReferences) whole_until = offset + kPointerSize;
        for (const Access vector : {Access::V128, Access::V256})
            if ((byte.accesses & bit(vector)) && !has_only_lanes(map, offset, vector))
                whole_until = std::max<uint32_t>(whole_until, offset + size_of(vector));
        copied_only += has(byte, Byte::kRead) && !has(byte, Byte::kNamed);
    }
    return copied_only <= kMostCopiedOnly;
}

void SlotSurvey::split(Slot slot) {
    const llvm::ArrayRef<Byte> map = bytes(slot);
    result_.slots_[index_of(slot)].first_part = result_.parts_.size();
    for (uint32_t offset = 0; offset < size(slot);) {
        if (!(map[offset].flags & Byte::kRead)) {
            ++offset;
            continue;
        }
        uint32_t run = 1;
        while (run < size_of(Access::V256) && !(map[offset + run].flags & Byte::kCut)) ++run;
        const Access chunk = unsigned_access(std::min(run, 1U << std::countr_zero(offset | kPointerSize)));
        result_.parts_.push_back({slot, offset, preferred_access(map[offset].accesses, run).value_or(chunk)});
        offset = result_.parts_.back().end();
    }
    result_.slots_[index_of(slot)].end_part = result_.parts_.size();
}

SlotParts::SlotParts(const Function& function, llvm::ArrayRef<Block> order) { SlotSurvey(function, *this).run(order); }

llvm::iota_range<uint32_t> SlotParts::within(const SlotRange& range) const {
    const Entry& entry = slots_[index_of(range.slot)];
    const SlotPart* const last = parts_.begin() + entry.end_part;
    const SlotPart* begin = std::partition_point(parts_.begin() + entry.first_part, last,
                                                 [&](const SlotPart& part) { return part.end() <= range.begin; });
    const SlotPart* end = std::find_if(begin, last, [&](const SlotPart& part) { return part.offset >= range.end; });
    return llvm::seq<uint32_t>(begin - parts_.begin(), end - parts_.begin());
}

} // namespace aotc
