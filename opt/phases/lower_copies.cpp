// Copying and clearing structs. A small one is moved piece by piece, each reference as a reference, so that the
// collector can follow it and the store gets its barrier; a large one goes to CoreLib's block helpers.
#include "frontend/types/type_system.h"
#include "opt/phases/lower.h"

namespace aotc {
namespace {

// CoreLib's helpers themselves copy structs of 64 plain bytes, so those must stay below the first limit.
constexpr uint32_t kLargestPlainInline = 256;
constexpr uint32_t kLargestInlineWithReferences = 128;
constexpr size_t kMostBarriers = 5;

void for_each_piece(const TypeDesc* type, llvm::function_ref<void(Access, uint32_t offset)> visit) {
    uint32_t offset = 0;
    const auto plain_bytes_until = [&](uint32_t end) {
        for (const Access access : {Access::V128, Access::I64, Access::I32, Access::U16, Access::U8})
            for (; offset + size_of(access) <= end; offset += size_of(access)) visit(access, offset);
    };
    for (const GcSlot slot : type->gc_slots()) {
        plain_bytes_until(slot.offset);
        visit(slot.kind == GcKind::Object ? Access::Ref : Access::ByRef, slot.offset);
        offset = slot.offset + kPointerSize;
    }
    plain_bytes_until(type->size());
}

bool is_large(const TypeDesc* type) {
    return type->size() > (type->contains_gc_pointers() ? kLargestInlineWithReferences : kLargestPlainInline);
}

Location locate(const Function& function, Value address, Place place, uint8_t flags) {
    Location location{.base = address, .place = place, .flags = uint8_t(flags & (kVolatile | kNoBarrier))};
    if (function[address].op == Op::SlotAddress) location.place = Place::Stack;
    if (location.place != Place::Field || function[address].type == Type::Ref) return location;

    // A Field access must start from the object itself.
    if (function[address].op == Op::Add && function[function.operand(address, 0)].type == Type::Ref)
        if (const std::optional<int64_t> offset = function.constant_bits(function.operand(address, 1)))
            return {function.operand(address, 0), *offset, Place::Field, nullptr, location.flags};
    location.place = Place::Unknown;
    return location;
}

Location at(Location location, uint32_t offset) {
    location.offset += offset;
    return location;
}

} // namespace

void lower_copy(Builder& builder, const Inst& copy, Value to, Value from) {
    const TypeDesc* type = copy.type_desc();
    Location target = locate(builder.function, to, copy.place, copy.flags);
    const Location source = locate(builder.function, from, Place::Unknown, copy.flags & kVolatile);
    if (target.place == Place::Stack || type->is_byref_like()) target.flags |= kNoBarrier;

    if (is_large(type) || (!(target.flags & kNoBarrier) && type->gc_slots().size() > kMostBarriers)) {
        // Even between stack slots: MoveBytes can be stopped for a collection with references half way.
        const Helper helper = type->contains_gc_pointers() ? Helper::MoveWithReferences : Helper::MoveBytes;
        builder.call(helper, Type::Void, {to, from, builder.i64(type->size())});
        return;
    }
    for_each_piece(type, [&](Access access, uint32_t offset) {
        Location piece = at(target, offset);
        if (access != Access::Ref) piece.flags &= ~kNoBarrier;
        builder.store(access, piece, builder.load(access, at(source, offset)));
    });
}

void lower_zero(Builder& builder, const Inst& zero, Value to) {
    const TypeDesc* type = zero.type_desc();
    if (is_large(type)) {
        if (type->contains_gc_pointers() && type->size() % kPointerSize == 0)
            builder.call(Helper::ClearWithReferences, Type::Void, {to, builder.i64(type->size() / kPointerSize)});
        else
            builder.call(Helper::ClearBytes, Type::Void, {to, builder.i64(type->size())});
        return;
    }
    const Location target = locate(builder.function, to, zero.place, zero.flags & kVolatile);
    for_each_piece(type, [&](Access access, uint32_t offset) {
        Location piece = at(target, offset);
        if (access == Access::Ref) piece.flags |= kNoBarrier;
        builder.store(access, piece, builder.function.constant(type_of(access), 0));
    });
}

} // namespace aotc
