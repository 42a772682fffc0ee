#include "opt/import/emitter.h"

#include <llvm/Support/MathExtras.h>

namespace aotc::import {

using Form = Operand::Form;

void invalid_il(const std::string& problem) { throw InputError("invalid IL: " + problem); }

const TypeDesc* storage_type(TypeSystem& types, Access access) {
    using enum WellKnown;
    constexpr WellKnown kTypes[] = {SByte, Byte, Int16, UInt16, Int32, Int64, Single, Double, Void, Void, Object};
    return access == Access::ByRef ? types.well_known(Byte)->byref_type() : types.well_known(kTypes[size_t(access)]);
}

Value Emitter::scalar(const Operand& operand) const {
    if (operand.form == Form::Scalar) return operand.values[0];
    // CoreLib hands handles and the like to parameters of their one field's type.
    if (operand.form == Form::Split && operand.values.size() == 1) return operand.values[0];
    invalid_il("a " + operand.type->full_name() + " stands where a number or a reference is needed");
}

Value Emitter::scalar(const Operand& operand, Type wanted) {
    Value value = scalar(operand);
    const Type type = type_of(value);
    if (type == wanted) return value;
    if (is_float(type) != is_float(wanted)) invalid_il("a floating-point number and an integer are confused");
    if (is_float(type)) return unary(Op::FloatResize, wanted, value);
    if (function.constant_bits(value) == 0) return function.constant(wanted, 0);

    if (type == Type::I32) value = unary(Op::SignExtend, Type::I64, value);
    if (wanted == Type::ByRef) return value;
    if (wanted == Type::Ref) {
        const Location slot = temporary(Type::Ref); // no op makes a reference of anything else
        store(Access::ByRef, slot, value);
        return load(Access::Ref, slot);
    }
    if (is_gc(type)) value = unary(Op::Expose, Type::I64, value);
    return wanted == Type::I32 ? unary(Op::Narrow, Type::I32, value) : value;
}

Value Emitter::is_set(const Operand& operand) {
    const Value value = scalar(operand);
    return compare(Condition::Ne, value, function.constant(type_of(value), 0));
}

Operand Emitter::string(std::u16string_view text) {
    return {function.address(runtime.symbols.string_literal(text)), types.well_known(WellKnown::String)};
}

Location Emitter::temporary(const TypeDesc* type, bool pins) {
    // Whole words, because native code passes and returns structs so.
    SlotData slot{.size = uint32_t(llvm::alignTo(type->size(), kPointerSize)),
                  .alignment = std::clamp(type->alignment(), kPointerSize, 2 * kPointerSize)};
    for (const GcSlot word : type->gc_slots())
        slot.gc_words.push_back({word.offset, word.kind == GcKind::Object ? Type::Ref : Type::ByRef});
    slot.pins = pins && !slot.gc_words.empty();
    return {function.slot_address(function.add_slot(std::move(slot))), 0, Place::Stack};
}

Location Emitter::temporary(Type type) {
    if (!is_vector(type)) return temporary(storage_type(types, access_of(type)));
    return {function.slot_address(function.add_slot({size_of(type), 2 * kPointerSize})), 0, Place::Stack};
}

Location Emitter::dereference(const Operand& pointer) {
    const Value address = scalar(pointer, Type::ByRef);
    if (pointer.place == Place::Unknown) check_null(address);
    return {address, 0, pointer.place};
}

Value Emitter::checked_object(const Operand& reference) {
    const Value object = scalar(reference, Type::Ref);
    check_null(object);
    return object;
}

Location Emitter::spill(const Operand& value) {
    if (value.form == Form::InMemory) return {value.values[0], 0, value.place};
    const Location slot = value.form == Form::Scalar ? temporary(type_of(value.values[0])) : temporary(value.type);
    if (value.form == Form::Scalar)
        store(access_of(type_of(value.values[0])), slot, value.values[0]);
    else
        store_value(value.type, slot, value);
    return slot;
}

Operand Emitter::load_value(const TypeDesc* type, const Location& from, bool borrow) {
    if (const std::optional<Access> access = scalar_access(type))
        return {load(*access, from), *access == Access::Ref ? type : nullptr};

    Operand value;
    value.type = type;
    if (const std::optional<Pieces> pieces = pieces_of(type)) {
        value.form = Form::Split;
        value.values = load_pieces(from, *pieces);
        return value;
    }
    const Location home = borrow ? from : temporary(type);
    if (!borrow) copy(type, home, from);
    value.form = Form::InMemory;
    value.place = home.place;
    value.values = {address_of(home)};
    return value;
}

void Emitter::store_value(const TypeDesc* type, const Location& to, const Operand& value) {
    if (const std::optional<Access> access = scalar_access(type)) {
        store(*access, to, scalar(value, aotc::type_of(*access)));
    } else if (const std::optional<Pieces> pieces = pieces_of(type)) {
        store_pieces(to, *pieces, split(value, type, *pieces));
    } else {
        if (value.form != Form::InMemory || value.type->size() != type->size())
            invalid_il("a value of another type is stored as a " + type->full_name());
        copy(type, to, spill(value));
    }
}

void Emitter::clear(const TypeDesc* type, const Location& location) {
    // Padding is cleared too where others can see it, so that a struct can be compared or written out as bytes.
    const std::optional<Pieces> pieces = pieces_of(type);
    uint32_t covered = 0;
    for (const Piece piece : pieces.value_or(Pieces())) covered += size_of(piece.access);
    if (pieces && covered == type->size())
        clear_pieces(location, *pieces);
    else
        emit({.op = Op::Zero, .place = location.place, .subject = type}, address_of(location));
}

void Emitter::clear_pieces(const Location& location, const Pieces& pieces) {
    for (const Piece piece : pieces)
        store(piece.access, part_of(location, piece.offset), function.constant(aotc::type_of(piece.access), 0));
}

llvm::SmallVector<Value, 4> Emitter::split(const Operand& value, const TypeDesc* type, const Pieces& pieces) {
    if (const std::optional<Access> access = scalar_access(type)) {
        const Value converted = scalar(value, aotc::type_of(*access));
        return {is_small(*access) ? extend(*access, converted) : converted};
    }
    if (value.form == Form::Split && pieces_of(value.type) == pieces) return value.values;
    const uint32_t size = value.form == Form::Scalar ? kPointerSize : value.type->size();
    if (size < type->size()) invalid_il("a smaller value is used as a " + type->full_name());
    return load_pieces(spill(value), pieces);
}

Operand Emitter::join(llvm::ArrayRef<Value> values, const TypeDesc* type, const Pieces& pieces) {
    if (scalar_access(type)) return {values[0], type->is_reference_type() ? type : nullptr};
    if (pieces_of(type) == pieces) {
        Operand value;
        value.form = Form::Split;
        value.type = type;
        value.values.assign(values.begin(), values.end());
        return value;
    }
    const Location slot = temporary(type);
    store_pieces(slot, pieces, values);
    return load_value(type, slot, true);
}

void Emitter::when(Value test, float probability, llvm::function_ref<void()> then) {
    if (const std::optional<int64_t> decided = function.constant_bits(test)) {
        if (*decided != 0) then();
        return;
    }
    const Block taken = new_block();
    const Block after = new_block();
    branch(test, taken, after, probability);
    block = taken;
    then();
    jump(after);
    block = after;
}

void Emitter::store_pieces(const Location& to, const Pieces& pieces, llvm::ArrayRef<Value> values) {
    for (const auto [piece, value] : llvm::zip_equal(pieces, values))
        store(piece.access, part_of(to, piece.offset), value);
}

llvm::SmallVector<Value, 4> Emitter::load_pieces(const Location& from, const Pieces& pieces) {
    llvm::SmallVector<Value, 4> values;
    for (const Piece piece : pieces) values.push_back(load(piece.access, part_of(from, piece.offset)));
    return values;
}

void Emitter::copy(const TypeDesc* type, const Location& to, const Location& from) {
    const auto fence = [&](FenceKind kind) { emit({.op = Op::Fence, .detail = uint8_t(kind)}); };
    if (to.flags & kVolatile) fence(FenceKind::Release);
    emit({.op = Op::Copy, .place = to.place, .subject = type}, {address_of(to), address_of(from)});
    if (from.flags & kVolatile) fence(FenceKind::Acquire);
}

} // namespace aotc::import
