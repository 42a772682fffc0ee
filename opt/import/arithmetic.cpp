#include "opt/import/arithmetic.h"

#include "opt/import/calls.h"

#include <limits>

namespace aotc::import {
namespace {

struct Pair {
    Value a, b;
};

// Brings two numbers to the wider of their types. Pointers stay as they are if `keep_pointers`.
Pair balance(Emitter& e, const Operand& left, const Operand& right, bool is_unsigned, bool keep_pointers) {
    const Type left_type = e.type_of(e.scalar(left));
    const Type right_type = e.type_of(e.scalar(right));
    if (is_float(left_type) != is_float(right_type)) invalid_il("an op is given one floating-point operand of two");
    Type common = left_type;
    if (left_type != right_type || is_gc(left_type)) common = is_float(left_type) ? Type::F64 : Type::I64;
    const auto widen = [&](const Operand& operand, Type type) {
        if (is_gc(type) && keep_pointers) return e.scalar(operand);
        if (type == Type::I32 && common == Type::I64 && is_unsigned)
            return e.unary(Op::ZeroExtend, Type::I64, e.scalar(operand));
        return e.scalar(operand, common);
    };
    const Value a = widen(left, left_type);
    return {a, widen(right, right_type)};
}

void guard_division(Emitter& e, Value dividend, Value divisor, bool is_signed) {
    const Type type = e.type_of(divisor);
    const auto equals = [&](Value value, int64_t bits) {
        return e.compare(Condition::Eq, value, e.function.constant(type, bits));
    };
    e.throw_if(equals(divisor, 0), Fault::DivideByZero);
    if (!is_signed) return;
    const Value by_minus_one = equals(divisor, -1);
    if (e.function.constant_bits(by_minus_one) == 0) return;
    e.when(by_minus_one, kAlmostNever,
           [&] { e.throw_if(equals(dividend, type == Type::I32 ? INT32_MIN : INT64_MIN), Fault::Overflow); });
}

struct IntegerKind {
    Access access;
    bool is_unsigned;
    int64_t lowest;
    uint64_t highest;
};

template <typename T> constexpr IntegerKind integer_kind(Access access) {
    return {access, std::is_unsigned_v<T>, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
}

IntegerKind integer_kind(TypeKind kind) {
    switch (kind) {
    case TypeKind::I1: return integer_kind<int8_t>(Access::I8);
    case TypeKind::U1: return integer_kind<uint8_t>(Access::U8);
    case TypeKind::I2: return integer_kind<int16_t>(Access::I16);
    case TypeKind::U2: return integer_kind<uint16_t>(Access::U16);
    case TypeKind::I4: return integer_kind<int32_t>(Access::I32);
    case TypeKind::U4: return integer_kind<uint32_t>(Access::I32);
    case TypeKind::I8: return integer_kind<int64_t>(Access::I64);
    default: return integer_kind<uint64_t>(Access::I64);
    }
}

void guard_range(Emitter& e, Value value, bool is_unsigned, const IntegerKind& to) {
    const Type type = e.type_of(value);
    const bool is_wide = type == Type::I64;
    const IntegerKind from =
        integer_kind(is_unsigned ? (is_wide ? TypeKind::U8 : TypeKind::U4) : (is_wide ? TypeKind::I8 : TypeKind::I4));
    if (to.lowest <= from.lowest && to.highest >= from.highest) return;
    // One unsigned test, of the distance from the lowest value that both types have.
    const int64_t lowest = std::max(to.lowest, from.lowest);
    const uint64_t span = std::min(to.highest, from.highest) - uint64_t(lowest);
    const Value distance = e.binary(Op::Sub, value, e.function.constant(type, lowest));
    e.throw_if(e.compare(Condition::Above, distance, e.function.constant(type, int64_t(span))), Fault::Overflow);
}

// To 32 or 64 bits. A smaller integer is cut from an Int32, so it does not saturate at its own limits.
Value float_to_integer(Emitter& e, Value value, const IntegerKind& to, bool checked) {
    const bool is_unsigned = to.is_unsigned && !is_small(to.access);
    const Type type = type_of(to.access);
    if (!checked) return e.unary(is_unsigned ? Op::FloatToUInt : Op::FloatToInt, type, value);
    constexpr Helper kHelpers[2][2] = {{Helper::ToInt32Checked, Helper::ToUInt32Checked},
                                       {Helper::ToInt64Checked, Helper::ToUInt64Checked}};
    return e.scalar(call_helper(e, kHelpers[type == Type::I64][is_unsigned], {value}));
}

} // namespace

Value arithmetic(Emitter& e, Op op, const Operand& left, const Operand& right) {
    if (op == Op::Shl || op == Op::Shr || op == Op::UShr) {
        const Value value = e.scalar(left, e.type_of(e.scalar(left)) == Type::I32 ? Type::I32 : Type::I64);
        return e.binary(op, value, e.scalar(right, Type::I32));
    }

    const bool is_unsigned = op == Op::UDiv || op == Op::URem;
    const bool moves_pointer = op == Op::Add && is_gc(e.type_of(e.scalar(left))) != is_gc(e.type_of(e.scalar(right)));
    const bool from_pointer = op == Op::Sub && is_gc(e.type_of(e.scalar(left)));
    const auto [a, b] = balance(e, left, right, is_unsigned, moves_pointer || from_pointer);
    const Type type = e.type_of(a);
    if (is_float(type)) {
        if (is_unsigned || op == Op::And || op == Op::Or || op == Op::Xor) invalid_il("an integer op is given floats");
        if (op != Op::Rem) return e.binary(op, a, b);
        const Value fmod = e.external(type == Type::F32 ? "fmodf" : "fmod");
        return e.emit({.op = Op::CallNative, .type = type, .flags = kPure}, {a, b, fmod});
    }
    if (is_unsigned || op == Op::Div || op == Op::Rem) guard_division(e, a, b, !is_unsigned);
    return e.binary(op, a, b);
}

Value checked_arithmetic(Emitter& e, Op op, bool is_unsigned, const Operand& left, const Operand& right) {
    const auto [a, b] = balance(e, left, right, is_unsigned, false);
    if (is_float(e.type_of(a))) invalid_il("an overflow check is given floats");
    const auto test = [&](Op overflows) { return e.emit({.op = overflows, .type = Type::I32}, {a, b}); };
    Value overflows = Value::None;
    if (op == Op::Mul)
        overflows = test(is_unsigned ? Op::UMulOverflows : Op::MulOverflows);
    else if (!is_unsigned)
        overflows = test(op == Op::Add ? Op::AddOverflows : Op::SubOverflows);
    else
        overflows =
            op == Op::Add ? e.compare(Condition::Below, e.binary(op, a, b), a) : e.compare(Condition::Below, a, b);
    e.throw_if(overflows, Fault::Overflow);
    const bool has_pointer = is_gc(e.type_of(e.scalar(left))) || is_gc(e.type_of(e.scalar(right)));
    return has_pointer ? arithmetic(e, op, left, right) : e.binary(op, a, b);
}

Value comparison(Emitter& e, Condition condition, const Operand& left, const Operand& right) {
    const auto [a, b] = balance(e, left, right, false, true);
    // `cgt.un` against null is how IL says "is not null".
    if (condition == Condition::Above && is_gc(e.type_of(a)) && e.function.constant_bits(b) == 0)
        condition = Condition::Ne;
    return e.compare(condition, a, b);
}

Value check_finite(Emitter& e, const Operand& number) {
    const Value value = e.scalar(number);
    const Type type = e.type_of(value);
    if (!is_float(type)) invalid_il("ckfinite is given an integer");
    const Value infinity = e.function.float_constant(type, std::numeric_limits<double>::infinity());
    e.throw_if(e.compare(Condition::AboveEq, e.unary(Op::Abs, type, value), infinity), Fault::Overflow);
    return value;
}

std::optional<Conversion> conversion_of(il::Opcode opcode) {
    using enum il::Opcode;
    using enum TypeKind;
    struct Row {
        TypeKind to;
        il::Opcode plain, checked, checked_unsigned;
    };
    constexpr Row kRows[] = {
        {I4, ConvI4, ConvOvfI4, ConvOvfI4Un}, {U4, ConvU4, ConvOvfU4, ConvOvfU4Un},
        {I8, ConvI, ConvOvfI, ConvOvfIUn},    {U8, ConvU, ConvOvfU, ConvOvfUUn},
        {I8, ConvI8, ConvOvfI8, ConvOvfI8Un}, {U8, ConvU8, ConvOvfU8, ConvOvfU8Un},
        {I1, ConvI1, ConvOvfI1, ConvOvfI1Un}, {U1, ConvU1, ConvOvfU1, ConvOvfU1Un},
        {I2, ConvI2, ConvOvfI2, ConvOvfI2Un}, {U2, ConvU2, ConvOvfU2, ConvOvfU2Un},
    };
    for (const Row& row : kRows)
        if (opcode == row.plain || opcode == row.checked || opcode == row.checked_unsigned)
            return Conversion{row.to, opcode != row.plain, opcode == row.checked_unsigned};
    if (opcode == ConvR4) return Conversion{R4};
    if (opcode == ConvR8 || opcode == ConvRUn) return Conversion{R8, false, opcode == ConvRUn};
    return std::nullopt;
}

Value convert(Emitter& e, Conversion conversion, const Operand& from) {
    Value value = e.scalar(from);
    if (is_gc(e.type_of(value))) value = e.scalar(from, Type::I64);
    const bool from_float = is_float(e.type_of(value));
    if (conversion.to == TypeKind::R4 || conversion.to == TypeKind::R8) {
        const Type type = conversion.to == TypeKind::R4 ? Type::F32 : Type::F64;
        if (from_float) return e.scalar(value, type);
        return e.unary(conversion.from_unsigned ? Op::UIntToFloat : Op::IntToFloat, type, value);
    }

    const IntegerKind to = integer_kind(conversion.to);
    if (from_float) {
        value = float_to_integer(e, value, to, conversion.checked);
        if (!is_small(to.access)) return value;
        conversion.from_unsigned = false;
    }
    if (conversion.checked) guard_range(e, value, conversion.from_unsigned, to);
    if (to.access == Access::I64 && e.type_of(value) == Type::I32 && (to.is_unsigned || conversion.from_unsigned))
        return e.unary(Op::ZeroExtend, Type::I64, value);
    value = e.scalar(value, type_of(to.access));
    return is_small(to.access) ? e.extend(to.access, value) : value;
}

} // namespace aotc::import
