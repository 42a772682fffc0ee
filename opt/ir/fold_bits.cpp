// Masks, shifts and conversions. Most rules ask which bits an operand can have, or which of its bits matter. Together
// they take a field back out of the word that it was packed into, which is how small structs cross a call.
#include "opt/ir/fold_rules.h"

#include <llvm/Support/MathExtras.h>

namespace aotc::folding {
namespace {

using enum Op;

uint64_t bits_of(Access access) { return llvm::maskTrailingOnes<uint64_t>(8 * size_of(access)); }

std::optional<uint32_t> count_in(const Match& m, Value value, Op shift) {
    const std::optional<int64_t> count = m.constant_in(value, shift);
    return count ? std::optional(uint32_t(*count) % bit_width(m.def(value).type)) : std::nullopt;
}

// A simpler value that agrees with `value` in the `wanted` bits, or else itself.
Value strip(const Match& m, Value value, uint64_t wanted) {
    const Inst& inst = m.def(value);
    wanted &= all_bits(inst.type);
    switch (inst.op) {
    case And: {
        const std::optional<int64_t> mask = m.bits(m.right(value));
        return mask && (wanted & ~*mask) == 0 ? m.left(value) : value;
    }
    case Or:
    case Xor:
        if ((m.possible(m.right(value)) & wanted) == 0) return m.left(value);
        return (m.possible(m.left(value)) & wanted) == 0 ? m.right(value) : value;
    case Extend: return (wanted & ~bits_of(inst.access())) == 0 ? m.left(value) : value;
    case Narrow: {
        const Value inner = strip(m, m.left(value), wanted);
        return inner == m.left(value) ? value : m.builder.unary(Narrow, Type::I32, inner);
    }
    case Shr:
    case UShr: {
        const std::optional<uint32_t> count = count_in(m, value, inst.op);
        if (!count || (wanted & ~(all_bits(inst.type) >> *count)) != 0) return value;
        const Value inner = strip(m, m.left(value), wanted << *count);
        return inner == m.left(value) ? value : m.emit(UShr, inner, m.right(value));
    }
    default: return value;
    }
}

Outcome strip_operand(const Match& m, size_t index, uint64_t wanted) {
    return m.set_operand(index, strip(m, m.candidate.operands[index], wanted));
}

Outcome merge_masks(const Match& m) {
    const std::optional<int64_t> inner = m.constant_in(m.a, m.op);
    return inner ? m.become(m.op, {m.left(m.a), m.emit(m.op, m.right(m.a), m.b)}) : kDeclined;
}

Outcome mask(const Match& m) {
    const uint64_t possible = m.possible(m.a);
    if ((possible & m.k) == 0) return m.number(0);
    if ((possible & ~m.k) == 0) return m.a;
    return strip_operand(m, 0, m.k);
}

Outcome set_bits(const Match& m) {
    if (m.k == 0) return m.a;
    return only_if((m.possible(m.a) & ~m.k) == 0, m.b);
}

Outcome flip_bits(const Match& m) {
    if (m.k == 0) return m.a;
    if (m.k == -1) return m.become(Not, {m.a});
    if (m.k != 1 || m.op_of(m.a) != Compare) return kDeclined;
    return m.become(negated(m.def(m.a).condition(), m.def(m.left(m.a)).type), m.left(m.a), m.right(m.a));
}

// Whether the shift count `count` is the width less `other`, modulo the width.
bool is_complement(const Match& m, Value count, Value other) {
    const auto is_other = [&](Value value) {
        const bool is_masked = (m.constant_in(value, And).value_or(0) & (m.width() - 1)) == m.width() - 1;
        return value == other || (is_masked && m.left(value) == other);
    };
    if (m.op_of(count) == Neg) return is_other(m.left(count));
    return m.op_of(count) == Sub && m.bits(m.left(count)) == m.width() && is_other(m.right(count));
}

Outcome rotate(const Match& m) {
    if (m.op_of(m.a) == m.op_of(m.b) || m.left(m.a) != m.left(m.b)) return kDeclined;
    const auto [up, down] = m.op_of(m.a) == Shl ? std::pair(m.a, m.b) : std::pair(m.b, m.a);
    const bool is_constant = count_in(m, up, Shl).value_or(0) + count_in(m, down, UShr).value_or(0) == m.width();
    // A variable count may be 0, and then only Or gives the value back.
    const bool is_variable =
        m.op == Or && (is_complement(m, m.right(up), m.right(down)) || is_complement(m, m.right(down), m.right(up)));
    return is_constant || is_variable ? m.become(RotateLeft, {m.left(up), m.right(up)}) : kDeclined;
}

// A value seen as `source >> shift & mask`, where a negative shift goes left.
struct BitField {
    Value source;
    int32_t shift;
    uint64_t mask;
};

BitField as_bit_field(const Match& m, Value value, uint32_t depth = 6) {
    const Inst& inst = m.def(value);
    const uint64_t all = all_bits(inst.type);
    std::optional<int64_t> kept;
    std::optional<uint32_t> count;
    if (inst.op == And) kept = m.bits(m.right(value));
    if (inst.op == ZeroExtend || inst.op == Narrow) kept = UINT32_MAX;
    if (inst.op == Extend && Range::of(inst.access()).is_non_negative()) kept = bits_of(inst.access());
    if (inst.op == Shl || inst.op == UShr) count = count_in(m, value, inst.op);
    if (depth == 0 || !(kept || count)) return {value, 0, all};

    const auto [source, shift, mask] = as_bit_field(m, m.left(value), depth - 1);
    if (kept) return {source, shift, mask & *kept};
    if (inst.op == UShr) return {source, shift + int32_t(*count), mask >> *count};
    return {source, shift - int32_t(*count), mask << *count & all};
}

// Puts together what was taken apart.
Outcome rejoin(const Match& m) {
    const BitField x = as_bit_field(m, m.a);
    const BitField y = as_bit_field(m, m.b);
    if (x.source != y.source || x.shift != 0 || y.shift != 0 || m.def(x.source).type != m.type) return kDeclined;
    return m.become(And, {x.source, m.number(x.mask | y.mask)});
}

Outcome reduce_count(const Match& m) {
    const uint32_t count = uint32_t(m.k) % m.width();
    return count == 0 ? m.a : m.set_operand(1, m.builder.i32(count));
}

Outcome merge_shifts(const Match& m) {
    const std::optional<uint32_t> inner = count_in(m, m.a, m.op);
    if (!inner) return kDeclined;
    uint32_t total = *inner + m.k;
    if (total >= m.width() && (m.op == Shl || m.op == UShr)) return m.number(0);
    if (m.op == Shr) total = std::min(total, m.width() - 1);
    return m.become(m.op, {m.left(m.a), m.builder.i32(total)});
}

Outcome shift_back(const Match& m) {
    if (count_in(m, m.a, m.op == Shl ? m.op_of(m.a) : Shl) != m.k) return kDeclined;
    const Value x = m.left(m.a);
    if (m.op != Shr) return m.become(And, {x, m.emit(m.op, m.number(all_bits(m.type)), m.b)});
    if (m.type != Type::I32 || (m.k != 16 && m.k != 24)) return kDeclined;
    return m.builder.extend(m.k == 16 ? Access::I16 : Access::I8, x);
}

Outcome shift_out(const Match& m) {
    const uint64_t staying = m.op == Shl ? all_bits(m.type) >> m.k : all_bits(m.type) << m.k;
    return (m.possible(m.a) & staying) == 0 ? m.number(0) : strip_operand(m, 0, staying);
}

Outcome extend(const Match& m) {
    if (m.range(m.a).is_within(Range::of(m.inst.access()))) return m.a;
    return strip_operand(m, 0, bits_of(m.inst.access()));
}

Outcome widen_again(const Match& m) {
    const Range kept = m.op == SignExtend ? Range::all(Type::I32) : Range{0, UINT32_MAX};
    return only_if(m.range(m.left(m.a)).is_within(kept), m.left(m.a));
}

// The low half of these ops depends only on the low halves of their operands.
Outcome narrow_operation(const Match& m) {
    constexpr Ops kFreeToNarrow = {Const, SignExtend, ZeroExtend};
    if (!kFreeToNarrow.has(m.op_of(m.left(m.a))) || !kFreeToNarrow.has(m.op_of(m.right(m.a)))) return kDeclined;
    const Value x = m.builder.unary(Narrow, Type::I32, m.left(m.a));
    return m.become(m.op_of(m.a), {x, m.builder.unary(Narrow, Type::I32, m.right(m.a))});
}

// An F64 holds any F32 or I32 exactly, so going through one rounds only once.
Outcome skip_double(const Match& m) {
    if (m.type != Type::F32) return kDeclined;
    if (m.op_of(m.a) == FloatResize) return m.left(m.a);
    return m.def(m.left(m.a)).type == Type::I32 ? m.become(m.op_of(m.a), {m.left(m.a)}) : kDeclined;
}

Outcome if_non_negative(const Match& m, Op cheaper) {
    if (!m.range(m.a).is_non_negative()) return kDeclined;
    m.inst.op = cheaper;
    return kRewritten;
}

constexpr Ops kShifts = {Shl, Shr, UShr, RotateLeft};

// clang-format off
constexpr Rule kRules[] = {
    {"with-itself",        kIntegers, {And, Or}, kAny, kAny,       [](M m) { return only_if(m.a == m.b, m.a); }},
    {"xor-itself",         kIntegers, Xor, kAny, kAny,             [](M m) { return m.a == m.b ? m.number(0) : kDeclined; }},
    {"mask",               kIntegers, And, kAny, Const,            mask},
    {"set-bits",           kIntegers, Or, kAny, Const,             set_bits},
    {"merge-masks",        kIntegers, {And, Or, Xor}, kAny, Const, merge_masks},
    {"flip-bits",          kIntegers, Xor, kAny, Const,            flip_bits},
    {"rotate",             kIntegers, {Or, Xor, Add}, {Shl, UShr}, {Shl, UShr}, rotate},
    {"rejoin",             kIntegers, Or, kAny, {And, Shl},        rejoin},

    {"reduce-count",       kIntegers, kShifts, kAny, Const,        reduce_count},
    {"unmask-count",       kIntegers, kShifts, kAny, {And, Extend}, [](M m) { return strip_operand(m, 1, m.width() - 1); }},
    {"shift-zero",         kIntegers, kShifts, Const, kAny,        [](M m) { return only_if(m.bits(m.a) == 0, m.a); }},
    {"merge-shifts",       kIntegers, kShifts, kAny, Const,        merge_shifts},
    {"shift-back",         kIntegers, {Shr, UShr}, Shl, Const,     shift_back},
    {"shift-back-up",      kIntegers, Shl, {Shr, UShr}, Const,     shift_back},
    {"shift-out",          kIntegers, {Shl, UShr}, kAny, Const,    shift_out},
    {"shift-non-negative", kIntegers, Shr, kAny, kAny,             [](M m) { return if_non_negative(m, UShr); }},

    {"extend",             kIntegers, Extend, kAny, kAny,          extend},
    {"widen-again",        kIntegers, {SignExtend, ZeroExtend}, Narrow, kAny, widen_again},
    {"widen-non-negative", kIntegers, SignExtend, kAny, kAny,      [](M m) { return if_non_negative(m, ZeroExtend); }},
    {"narrow-again",       kIntegers, Narrow, {SignExtend, ZeroExtend}, kAny, [](M m) { return Outcome(m.left(m.a)); }},
    {"narrow-operation",   kIntegers, Narrow, {Add, Sub, Mul, And, Or, Xor}, kAny, narrow_operation},
    {"narrow",             kIntegers, Narrow, kAny, kAny,          [](M m) { return strip_operand(m, 0, UINT32_MAX); }},
    {"store-low-bits",     kAll, Store, kAny, {Extend, And},
                           [](M m) { return strip_operand(m, 1, bits_of(m.inst.access())); }},
    {"convert-narrow",     kIntegers, IntToFloat, SignExtend, kAny, [](M m) { return m.set_operand(0, m.left(m.a)); }},
    {"convert-non-negative", kIntegers, UIntToFloat, kAny, kAny,   [](M m) { return if_non_negative(m, IntToFloat); }},
    {"skip-double",        kFloats, FloatResize, {FloatResize, IntToFloat, UIntToFloat}, kAny, skip_double},
};
// clang-format on

} // namespace

std::span<const Rule> bit_rules() { return kRules; }

} // namespace aotc::folding
