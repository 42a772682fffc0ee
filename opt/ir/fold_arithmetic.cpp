// Sums, differences and products. Integers wrap, so the laws of a ring hold for them; floats get only the identities
// that hold for every value, both zeros included.
#include "opt/ir/fold_rules.h"

#include <bit>
#include <cmath>

namespace aotc::folding {
namespace {

using enum Op;

Outcome add_to_inner_constant(const Match& m) {
    if (const std::optional<int64_t> inner = m.constant_in(m.a, Add))
        return m.become(Add, {m.left(m.a), m.number(uint64_t(*inner) + m.k)});
    if (const std::optional<int64_t> inner = m.bits(m.left(m.a)); inner && m.op_of(m.a) == Sub)
        return m.become(Sub, {m.number(uint64_t(*inner) + m.k), m.right(m.a)});
    return kDeclined;
}

// The other term of `sum`, if it is an Add with `term` as one.
Value other_term(const Match& m, Value sum, Value term) {
    if (m.op_of(sum) != Add) return Value::None;
    if (m.left(sum) == term) return m.right(sum);
    return m.right(sum) == term ? m.left(sum) : Value::None;
}

Outcome cancel_terms(const Match& m) {
    if (m.a == m.b) return m.number(0);
    if (const Value rest = other_term(m, m.a, m.b); rest != Value::None) return rest;
    if (const Value rest = other_term(m, m.b, m.a); rest != Value::None) return m.become(Neg, {rest});
    if (m.op_of(m.b) == Sub && m.left(m.b) == m.a) return m.right(m.b);
    if (m.op_of(m.a) == Sub && m.left(m.a) == m.b) return m.become(Neg, {m.right(m.a)});
    if (m.op_of(m.a) != Add) return kDeclined;
    const Value rest = other_term(m, m.b, m.left(m.a));
    return rest != Value::None ? m.become(Sub, {m.right(m.a), rest}) : kDeclined;
}

Outcome multiply_by_constant(const Match& m) {
    if (m.k == 0) return m.b;
    if (m.k == -1) return m.become(Neg, {m.a});
    if (const std::optional<int64_t> inner = m.constant_in(m.a, Mul))
        return m.become(Mul, {m.left(m.a), m.number(uint64_t(*inner) * m.k)});
    if (const std::optional<int64_t> count = m.constant_in(m.a, Shl))
        return m.become(Mul, {m.left(m.a), m.number(uint64_t(m.k) << uint32_t(*count) % m.width())});
    if (!std::has_single_bit(m.unsigned_k())) return kDeclined;
    return m.become(Shl, {m.a, m.builder.i32(std::countr_zero(m.unsigned_k()))});
}

double float_k(const Match& m) {
    return m.type == Type::F32 ? double(std::bit_cast<float>(int32_t(m.k))) : std::bit_cast<double>(m.k);
}

Outcome float_identity(const Match& m) {
    const double k = float_k(m);
    if (m.op == Mul || m.op == Div) return only_if(k == 1, m.a);
    return only_if(k == 0 && std::signbit(k) == (m.op == Add), m.a); // -0.0 + 0.0 is 0.0
}

// Only a power of two has an exact reciprocal.
Outcome multiply_by_reciprocal(const Match& m) {
    constexpr int kSafeExponent = 125; // well inside the normal numbers of either type
    int exponent = 0;
    if (std::fabs(std::frexp(float_k(m), &exponent)) != 0.5 || std::abs(exponent) > kSafeExponent) return kDeclined;
    return m.become(Mul, {m.a, m.function.float_constant(m.type, 1 / float_k(m))});
}

// clang-format off
constexpr Rule kRules[] = {
    {"add-zero",             kIntegers, Add, kAny, Const,       [](M m) { return only_if(m.k == 0, m.a); }},
    {"add-constants",        kIntegers, Add, {Add, Sub}, Const, add_to_inner_constant},
    {"add-negation",         kIntegers, Add, kAny, Neg,         [](M m) { return m.become(Sub, {m.a, m.left(m.b)}); }},
    {"add-to-negation",      kIntegers, Add, Neg, kAny,         [](M m) { return m.become(Sub, {m.b, m.left(m.a)}); }},
    {"add-back",             kIntegers, Add, Sub, kAny,         [](M m) { return only_if(m.right(m.a) == m.b, m.left(m.a)); }},
    {"add-back-mirrored",    kIntegers, Add, kAny, Sub,         [](M m) { return only_if(m.right(m.b) == m.a, m.left(m.b)); }},
    {"subtract-constant",    kIntegers, Sub, kAny, Const,       [](M m) { return m.become(Add, {m.a, m.number(-uint64_t(m.k))}); }},
    {"subtract-negation",    kIntegers, Sub, kAny, Neg,         [](M m) { return m.become(Add, {m.a, m.left(m.b)}); }},
    {"subtract-from-zero",   kIntegers, Sub, Const, kAny,       [](M m) { return m.bits(m.a) == 0 ? m.become(Neg, {m.b}) : kDeclined; }},
    {"cancel-terms",         kIntegers, Sub, kAny, kAny,        cancel_terms},
    {"multiply-by-constant", kIntegers, Mul, kAny, Const,       multiply_by_constant},
    {"negate-difference",    kIntegers, Neg, Sub, kAny,         [](M m) { return m.become(Sub, {m.right(m.a), m.left(m.a)}); }},
    {"undo",                 kAll, {Neg, Not, ByteSwap, BitCast}, kAny, kAny,
                             [](M m) { return m.op_of(m.a) == m.op ? m.left(m.a) : kDeclined; }},
    {"float-identity",       kFloats, {Add, Sub, Mul, Div}, kAny, Const, float_identity},
    {"float-reciprocal",     kFloats, Div, kAny, Const,         multiply_by_reciprocal},
    {"drop-sign",            kFloats, Abs, {Neg, Abs}, kAny,    [](M m) { return m.set_operand(0, m.left(m.a)); }},
};
// clang-format on

} // namespace

std::span<const Rule> arithmetic_rules() { return kRules; }

} // namespace aotc::folding
