// An address is split into a base and a constant. Equal bases are told apart by their offsets, and others by their
// places, by what they hold, or by coming from different slots, symbols or allocations.
#include "opt/analysis/aliasing.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/field_desc.h"
#include "frontend/types/method_desc.h"
#include "opt/program/memory_facts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace aotc {
namespace {

constexpr size_t kMostWrites = 48; // beyond these, a set stands for all memory

using Holds = Extent::Holds;

bool is_address_operand(Op op, size_t index) {
    return op == Op::Copy || (index == 0 && (op == Op::Load || op == Op::Store || op == Op::Zero));
}

bool is_static_area(const Inst& inst) {
    return inst.op == Op::GcStatics || inst.op == Op::ThreadStatics ||
           (inst.op == Op::Address && inst.symbol()->kind == SymbolKind::PlainStatics);
}

Holds holds_of(Access access) {
    if (access == Access::Ref) return Holds::Reference;
    if (access == Access::ByRef) return Holds::Anything;
    return access == Access::I64 || is_vector(type_of(access)) ? Holds::Word : Holds::Number;
}

// A reference in the heap is only ever read or written whole, or the collector would see a part of one.
bool excludes(const Extent& reference, const Extent& other) {
    if (reference.holds != Holds::Reference || reference.place == Place::Unknown || reference.place == Place::Stack)
        return false;
    const bool is_typed = other.place == Place::Field || other.place == Place::Element;
    return other.holds == Holds::Number || (other.holds == Holds::Word && is_typed);
}

} // namespace

Aliasing::Aliasing(Function& function) : function_(function), escapes_(function.slots.size()) {
    if (function.slots.empty()) return;
    for (const Block block : function.all_blocks())
        for (const Value value : function[block].insts)
            for (const auto [i, operand] : llvm::enumerate(function.operands(value)))
                if (function[operand].op == Op::SlotAddress && !is_address_operand(function[value].op, i))
                    escapes_[function[operand].slot()] = true;
}

Extent Aliasing::locate(Value address, int64_t offset, Place place) const {
    if (function_[address].op == Op::Add) {
        const std::optional<int64_t> step = function_.constant_bits(function_.operand(address, 1));
        if (step && llvm::isInt<32>(*step)) {
            offset += *step;
            address = function_.operand(address, 0);
        }
    }
    const Inst& inst = function_[address];
    if (inst.op == Op::SlotAddress) {
        offset += inst.slot_offset();
        if (inst.slot_offset() != 0) address = function_.slot_address(inst.slot());
        place = Place::Stack;
    } else if (inst.op == Op::Address && inst.number != 0) {
        offset += inst.number;
        address = function_.address(inst.symbol());
    }
    if (place == Place::Unknown && is_static_area(inst)) place = Place::Static;
    return {.base = address, .offset = offset, .place = place};
}

Extent Aliasing::extent_of(Value access) const {
    const Inst& inst = function_[access];
    const bool is_scalar = inst.op == Op::Load || inst.op == Op::Store;
    Extent extent = locate(function_.operand(access, 0), inst.number, inst.place);
    extent.size = inst.accessed_size();
    const FieldDesc* field = is_scalar ? inst.field() : nullptr;
    extent.is_lent = extent.place == Place::Unknown && function_[extent.base].type != Type::Ref &&
                     function_[extent.base].op != Op::Expose && (!field || !FieldUses::is_followed(field));
    if (!is_scalar) return extent;
    extent.holds = holds_of(inst.access());
    const MemoryFacts* facts = function_.memory_facts;
    if (facts && field && (extent.place == Place::Field || extent.place == Place::Static)) {
        if (facts->fields.is_direct(field)) extent.direct = FieldUses::identity_of(field);
        extent.is_stable = facts->fields.is_stable(field);
    }
    return extent;
}

bool Aliasing::is_private(const Extent& extent) const {
    const Inst& base = function_[extent.base];
    return base.op == Op::SlotAddress && !escapes_[base.slot()];
}

bool Aliasing::is_pinning(const Extent& extent) const {
    const Inst& base = function_[extent.base];
    return base.op == Op::SlotAddress && function_.slots[index_of(base.slot())].pins;
}

// The object that the base points into, if that is plain to see.
Value Aliasing::object_of(Value base) const {
    if (function_[base].op == Op::Add) base = function_.operand(base, 0);
    return function_[base].type == Type::Ref ? base : Value::None;
}

// Whether `base` is storage that the different value `other` cannot lead to.
bool Aliasing::are_separate(Value base, Value other) const {
    const Inst& a = function_[base];
    const Inst& b = function_[other];
    if (a.op == Op::SlotAddress) return b.op == Op::SlotAddress || b.op == Op::Param;
    if (is_static_area(a)) return is_static_area(b) && (a.op != b.op || a.subject != b.subject);

    const Value object = object_of(base);
    if (!function_[object].has(effect::Allocates)) return false;
    if (b.op == Op::Param) return true;
    const Value rival = object_of(other);
    return rival != object && (function_[rival].has(effect::Allocates) || function_[rival].op == Op::Param);
}

bool Aliasing::may_overlap(const Extent& a, const Extent& b) const {
    if (a.base == b.base) return a.meets(b);
    if (a.place != b.place && a.place != Place::Unknown && b.place != Place::Unknown) return false;
    if (is_private(a) || is_private(b) || excludes(a, b) || excludes(b, a)) return false;
    if (a.direct && b.direct && a.direct != b.direct) return false;
    const bool from_object_starts = function_[a.base].type == Type::Ref && function_[b.base].type == Type::Ref;
    if (from_object_starts && !a.meets(b)) return false;
    return !are_separate(a.base, b.base) && !are_separate(b.base, a.base);
}

void Aliasing::add_writes(Value instruction, WriteSet& writes) const {
    const Inst& inst = function_[instruction];
    if (!inst.has(effect::Writes | effect::Orders)) return;
    writes.all |= inst.op == Op::HandlerEntry || writes.extents.size() == kMostWrites;
    if (writes.all) return;
    if (inst.op == Op::Call && function_.memory_facts) add_initializer(instruction, writes);
    const bool has_extent = inst.op == Op::Store || inst.op == Op::Copy || inst.op == Op::Zero;
    if (has_extent) writes.extents.push_back(extent_of(instruction));
    writes.all_shared |= !has_extent || inst.has(effect::Orders);
    writes.initializes |= inst.op == Op::InitClass;
}

// No other call can change what is stable: a constructor is only ever run on an object by the code that made it, and a
// method tests that a static constructor has run before it loads what that sets.
void Aliasing::add_initializer(Value call, WriteSet& writes) const {
    constexpr uint32_t kAnySize = INT32_MAX;
    const Inst& inst = function_[call];
    writes.initializes |= inst.method() == function_.runtime->helper(Helper::RunClassConstructor);
    if (inst.method()->is_constructor() && !inst.method()->owner()->is_value_type()) {
        writes.extents.push_back(locate(function_.operand(call, 0), layout::kFirstField, Place::Field));
        writes.extents.back().size = kAnySize;
    }
}

WriteSet Aliasing::writes_of(const Loop& loop) const {
    WriteSet writes;
    for (const Block block : loop.blocks) {
        for (const Value value : function_[block].insts) add_writes(value, writes);
        if (writes.all) break;
    }
    return writes;
}

bool Aliasing::may_change_unseen(const WriteSet& writes, const Extent& extent) const {
    if (writes.all || is_private(extent)) return writes.all;
    return extent.is_stable ? writes.initializes && extent.place == Place::Static : writes.all_shared;
}

// This is sharper than may_overlap, as CoreLib reads all of an object through a pointer when it copies it to a new one.
bool Aliasing::may_change(const WriteSet& writes, const Extent& extent) const {
    const auto changes = [&](const Extent& written) {
        const bool are_apart = written.is_lent ? extent.direct || extent.is_stable : written.direct && extent.is_lent;
        return (!are_apart || written.base == extent.base) && may_overlap(written, extent);
    };
    return may_change_unseen(writes, extent) || llvm::any_of(writes.extents, changes);
}

bool Aliasing::repeats_alike(Value instruction, const WriteSet& writes) const {
    using namespace effect;
    const Inst& inst = function_[instruction];
    if (inst.has(Pinned | Writes | Orders | Allocates | Observable | Terminates) || is_call(inst.op)) return false;
    return !inst.has(Reads) || !may_change(writes, extent_of(instruction));
}

} // namespace aotc
