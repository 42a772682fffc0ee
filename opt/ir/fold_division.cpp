// Division by a constant d becomes multiplication by m = ceil(2^s / d) and a shift by s (Granlund and Montgomery).
// With the excess e = m * d - 2^s, the quotient is exact for every dividend x such that e * x < 2^s, so the search
// takes the smallest s that is good for the dividend's known range.
#include "opt/ir/fold_rules.h"

#include <bit>

namespace aotc::folding {
namespace {

using enum Op;
using Wide = unsigned __int128;

struct Reciprocal {
    Wide multiplier;
    uint32_t shift;
};

// `divisor` is below 2^63 and not a power of two. The multiplier needs at most one bit more than `largest` does.
Reciprocal find_reciprocal(uint64_t divisor, uint64_t largest, uint32_t least_shift) {
    for (uint32_t shift = least_shift;; ++shift) {
        const Wide power = Wide(1) << shift;
        const Wide multiplier = power / divisor + 1;
        if ((multiplier * divisor - power) * largest < power) return {multiplier, shift};
    }
}

Value shift(const Match& m, Op op, Value value, uint32_t count) { return m.emit(op, value, m.builder.i32(count)); }
Value times(const Match& m, Op op, Value value, Wide factor) {
    return m.emit(op, value, m.builder.i64(int64_t(factor)));
}

Value unsigned_quotient_32(const Match& m, uint64_t divisor, uint64_t largest) {
    const Value wide = m.builder.unary(ZeroExtend, Type::I64, m.a);
    const Reciprocal small = find_reciprocal(divisor, largest, 0);
    const Value quotient = small.multiplier * largest <= UINT64_MAX
                               ? shift(m, UShr, times(m, Mul, wide, small.multiplier), small.shift)
                               : times(m, UMulHigh, wide, find_reciprocal(divisor, largest, 64).multiplier);
    return m.builder.unary(Narrow, Type::I32, quotient);
}

Value unsigned_quotient_64(const Match& m, uint64_t divisor, uint64_t largest) {
    const Reciprocal reciprocal = find_reciprocal(divisor, largest, 64);
    const Value high = times(m, UMulHigh, m.a, reciprocal.multiplier);
    if (reciprocal.multiplier <= UINT64_MAX) return shift(m, UShr, high, reciprocal.shift - 64);
    // The multiplier's 65th bit adds the dividend. Halving as it does so keeps the sum from overflowing.
    const Value half_sum = m.emit(Add, shift(m, UShr, m.emit(Sub, m.a, high), 1), high);
    return shift(m, UShr, half_sum, reciprocal.shift - 65);
}

Outcome divide_unsigned(const Match& m) {
    const uint64_t divisor = m.unsigned_k();
    const Range range = m.range(m.a);
    const uint64_t largest = range.is_non_negative() ? range.high : all_bits(m.type);
    if (divisor == 0) return kDeclined;
    if (divisor > largest) return m.number(0);
    if (std::has_single_bit(divisor)) return shift(m, UShr, m.a, std::countr_zero(divisor));
    if (m.k < 0) {
        const Value reaches = m.builder.compare(Condition::AboveEq, m.a, m.b);
        return m.type == Type::I32 ? reaches : m.builder.unary(ZeroExtend, Type::I64, reaches);
    }
    return m.type == Type::I32 ? unsigned_quotient_32(m, divisor, largest) : unsigned_quotient_64(m, divisor, largest);
}

// The dividend plus 2^power - 1 if it is negative, so that dropping its low bits rounds toward zero.
Value biased(const Match& m, uint32_t power) {
    const Value sign = power == 1 ? m.a : shift(m, Shr, m.a, m.width() - 1);
    return m.emit(Add, m.a, shift(m, UShr, sign, m.width() - power));
}

Value signed_quotient(const Match& m, uint64_t divisor) {
    if (divisor == 1) return m.a;
    if (std::has_single_bit(divisor)) {
        const uint32_t power = std::countr_zero(divisor);
        return shift(m, Shr, biased(m, power), power);
    }
    const Reciprocal reciprocal = find_reciprocal(divisor, uint64_t(1) << (m.width() - 1), m.width());
    Value floor = Value::None;
    if (m.type == Type::I32) {
        const Value product = times(m, Mul, m.builder.unary(SignExtend, Type::I64, m.a), reciprocal.multiplier);
        floor = m.builder.unary(Narrow, Type::I32, shift(m, Shr, product, reciprocal.shift));
    } else {
        Value high = times(m, MulHigh, m.a, reciprocal.multiplier);
        if (reciprocal.multiplier > INT64_MAX) high = m.emit(Add, high, m.a); // MulHigh took it for a negative number
        floor = shift(m, Shr, high, reciprocal.shift - 64);
    }
    return m.emit(Add, floor, shift(m, UShr, m.a, m.width() - 1));
}

uint64_t magnitude(int64_t number) { return number < 0 ? -uint64_t(number) : number; }

Outcome divide_signed(const Match& m) {
    if (m.k == 0) return kDeclined;
    const Value quotient = signed_quotient(m, magnitude(m.k));
    return m.k < 0 ? m.builder.unary(Neg, m.type, quotient) : quotient;
}

Outcome unsigned_remainder(const Match& m) {
    if (m.k == 0) return kDeclined;
    if (std::has_single_bit(m.unsigned_k())) return m.become(And, {m.a, m.number(m.unsigned_k() - 1)});
    return m.become(Sub, {m.a, m.emit(Mul, m.emit(UDiv, m.a, m.b), m.b)});
}

Outcome signed_remainder(const Match& m) {
    const uint64_t divisor = magnitude(m.k);
    if (divisor == 0) return kDeclined;
    if (divisor == 1) return m.number(0);
    const Value multiple = std::has_single_bit(divisor)
                               ? m.emit(And, biased(m, std::countr_zero(divisor)), m.number(-divisor))
                               : m.emit(Mul, signed_quotient(m, divisor), m.number(divisor));
    return m.become(Sub, {m.a, multiple});
}

Outcome drop_signs(const Match& m) {
    if (!m.range(m.b).is_non_negative() || !m.range(m.a).is_non_negative()) return kDeclined;
    return m.become(m.op == Div ? UDiv : URem, {m.a, m.b});
}

// `x % 2^n == 0`, after signed_remainder: rounding to a multiple leaves x as it is just if its low bits are clear.
Outcome test_low_bits(const Match& m) {
    if (m.k != 0 || m.inst.condition() > Condition::Ne) return kDeclined;
    const Value x = m.left(m.a);
    const std::optional<int64_t> mask = m.constant_in(m.right(m.a), And);
    if (!mask || *mask >= 0 || !std::has_single_bit(-uint64_t(*mask))) return kDeclined;
    const Value sum = m.left(m.right(m.a));
    if (m.op_of(sum) != Add || m.left(sum) != x || !m.range(m.right(sum)).is_within({0, ~*mask})) return kDeclined;
    return m.set_operand(0, m.emit(And, x, m.function.constant(m.def(x).type, ~*mask)));
}

// clang-format off
constexpr Rule kRules[] = {
    {"divide-non-negatives", kIntegers, {Div, Rem}, kAny, kAny, drop_signs},
    {"divide-signed",        kIntegers, Div, kAny, Const,       divide_signed},
    {"divide-unsigned",      kIntegers, UDiv, kAny, Const,      divide_unsigned},
    {"signed-remainder",     kIntegers, Rem, kAny, Const,       signed_remainder},
    {"unsigned-remainder",   kIntegers, URem, kAny, Const,      unsigned_remainder},
    {"remainder-is-zero",    kIntegers, Compare, Sub, Const,    test_low_bits},
};
// clang-format on

} // namespace

std::span<const Rule> division_rules() { return kRules; }

} // namespace aotc::folding
