// Comparisons, overflow tests, Selects and the guards on them.
#include "opt/ir/fold_rules.h"

#include <algorithm>
#include <bit>

namespace aotc::folding {
namespace {

using enum Op;
using enum Condition;

bool is_equality(const Match& m) { return m.inst.condition() == Eq || m.inst.condition() == Ne; }

Outcome answer(const Match& m, std::optional<bool> outcome) { return outcome ? m.number(*outcome) : kDeclined; }

Outcome compare_itself(const Match& m) {
    return m.a == m.b ? answer(m, decide(m.inst.condition(), {0, 0}, {0, 0})) : kDeclined;
}

Outcome compare_ranges(const Match& m) { return answer(m, decide(m.inst.condition(), m.range(m.a), m.range(m.b))); }

// C# writes `x != 0` as an unsigned `x > 0`.
Outcome order_to_equality(const Match& m) {
    const Condition condition = m.inst.condition();
    const auto against_zero = [&](Condition equality) {
        return m.become(equality, m.a, m.function.constant(m.def(m.b).type, 0));
    };
    if ((condition == Above && m.k == 0) || (condition == AboveEq && m.k == 1)) return against_zero(Ne);
    if ((condition == BelowEq && m.k == 0) || (condition == Below && m.k == 1)) return against_zero(Eq);
    return kDeclined;
}

Outcome compare_with_null(const Match& m) {
    const bool is_decided = m.k == 0 && is_equality(m) && m.def(m.a).type != Type::I32 && m.not_null(m.a);
    return is_decided ? m.number(m.inst.condition() == Ne) : kDeclined;
}

// `x as T` is null unless x is a T.
Outcome compare_cast_with_null(const Match& m) {
    const Value test = m.left(m.a);
    if (m.k != 0 || !is_equality(m) || m.op_of(test) != IsInstance || m.left(test) != m.right(m.a) ||
        !is_null(m.function, m.function.operand(m.a, 2)))
        return kDeclined;
    return m.become(m.inst.condition(), test, m.builder.i32(0));
}

// A field of null is null for this purpose. An index is added only to a ByRef that has elements, so it is not null. Nor
// is one that steps back, and that may be the end of its memory, where a check by touching it would fault.
Outcome check_base(const Match& m) {
    if (m.def(m.a).type != Type::ByRef) return kDeclined;
    const bool is_field = m.op_of(m.a) == Add && m.bits(m.right(m.a)).value_or(-1) >= 0;
    return is_field ? m.set_operand(0, m.left(m.a)) : kNeedless;
}

// A test compared with 0 or 1 is that test or its opposite.
Outcome compare_test(const Match& m) {
    if (!is_equality(m) || uint64_t(m.k) > 1 || m.def(m.a).type != Type::I32 || !m.range(m.a).is_test())
        return kDeclined;
    if ((m.inst.condition() == Eq) == (m.k == 1)) return m.a;
    if (m.op_of(m.a) == Compare) return m.become(Xor, {m.a, m.number(1)});
    return m.k == 1 ? m.become(Eq, m.a, m.number(0)) : kDeclined;
}

// Undoes a reversible op on the other side, where the constant is.
Outcome solve_equality(const Match& m) {
    if (!is_equality(m)) return kDeclined;
    const Condition condition = m.inst.condition();
    const Op inner = m.op_of(m.a);
    if (inner == Neg || inner == Not)
        return m.become(condition, m.left(m.a), m.builder.unary(inner, m.def(m.b).type, m.b));
    // Undoing an Add would keep its operand alive beside it, as with a loop's counter.
    const bool is_solved = m.k == 0 || (inner == Xor && m.bits(m.right(m.a)));
    if (!is_solved) return kDeclined;
    return m.become(condition, m.left(m.a), m.k == 0 ? m.right(m.a) : m.emit(Xor, m.right(m.a), m.b));
}

Outcome test_one_bit(const Match& m) {
    if (!is_equality(m) || m.right(m.a) != m.b || !std::has_single_bit(m.unsigned_k())) return kDeclined;
    return m.become(negated(m.inst.condition(), Type::I32), m.a, m.function.constant(m.def(m.b).type, 0));
}

// The I32 of which the I64 `wide` is the given extension, or Value::None.
Value extended_from(const Match& m, Value wide, Op extension) {
    if (const std::optional<int64_t> bits = m.bits(wide))
        return *bits == (extension == SignExtend ? int64_t(int32_t(*bits)) : int64_t(uint32_t(*bits)))
                   ? m.builder.i32(*bits)
                   : Value::None;
    if (m.op_of(wide) == extension) return m.left(wide);
    const bool is_either = m.op_of(wide) == SignExtend || m.op_of(wide) == ZeroExtend;
    return is_either && m.range(m.left(wide)).is_non_negative() ? m.left(wide) : Value::None;
}

// Sign extension keeps both orders. Zero extension keeps the unsigned one, and makes the signed one agree with it.
Outcome compare_narrow(const Match& m) {
    constexpr Condition kUnsigned[] = {Eq, Ne, Below, BelowEq, Above, AboveEq, Below, BelowEq, Above, AboveEq};
    for (const Op extension : {SignExtend, ZeroExtend}) {
        const Value x = extended_from(m, m.a, extension);
        const Value y = extended_from(m, m.b, extension);
        if (x == Value::None || y == Value::None) continue;
        if (m.op == Compare && extension == ZeroExtend) m.inst.detail = uint8_t(kUnsigned[m.inst.detail]);
        return m.become(m.op, {x, y});
    }
    return kDeclined;
}

Outcome cannot_overflow(const Match& m) {
    const Range a = m.range(m.a);
    const Range b = m.range(m.b);
    const Type type = m.def(m.a).type;
    if (m.op != UMulOverflows) return may_overflow(m.op, type, a, b) ? kDeclined : m.number(0);
    const bool fits =
        a.is_non_negative() && b.is_non_negative() ? Exact(a.high) * b.high <= all_bits(type) : b.is_test();
    return fits ? m.number(0) : kDeclined;
}

Outcome select_known(const Match& m) {
    if (m.b == m.c) return m.b;
    const std::optional<bool> test = decide(Ne, m.range(m.a), {0, 0});
    if (!test) return kDeclined;
    return *test ? m.b : m.c;
}

Outcome select_test(const Match& m) {
    if (m.type != Type::I32 || uint64_t(m.k) > 1 || m.bits(m.c) != 1 - m.k) return kDeclined;
    return m.become(m.k == 1 ? Ne : Eq, m.a, m.number(0));
}

// Where the two arms are equal, it does not matter which is chosen.
Outcome select_compared(const Match& m) {
    const Condition condition = m.def(m.a).condition();
    const bool compares_arms = std::minmax({m.b, m.c}) == std::minmax({m.left(m.a), m.right(m.a)});
    if (condition > Ne || !is_integer(m.type) || !compares_arms) return kDeclined;
    return condition == Eq ? m.c : m.b;
}

Outcome index_in_range(const Match& m) {
    const bool is_remainder = m.op_of(m.a) == URem && m.right(m.a) == m.b;
    return only_if(is_remainder || decide(Below, m.range(m.a), m.range(m.b)) == true, kNeedless);
}

constexpr Ops kExtended = {SignExtend, ZeroExtend, Const};

// clang-format off
constexpr Rule kRules[] = {
    {"compare-itself",    kNotFloats, Compare, kAny, kAny,                  compare_itself},
    {"order-to-equality", kNotFloats, Compare, kAny, Const,                 order_to_equality},
    {"compare-with-null", kNotFloats, Compare, kAny, Const,                 compare_with_null},
    {"cast-is-null",      kPointers,  Compare, Select, Const,               compare_cast_with_null},
    {"compare-ranges",    kIntegers,  Compare, kAny, kAny,                  compare_ranges},
    {"compare-test",      kIntegers,  Compare, kAny, Const,                 compare_test},
    {"solve-equality",    kIntegers,  Compare, {Sub, Xor, Neg, Not}, Const, solve_equality},
    {"test-one-bit",      kIntegers,  Compare, And, Const,                  test_one_bit},
    {"compare-narrow",    kIntegers,  Compare, {SignExtend, ZeroExtend}, kExtended, compare_narrow},
    {"cannot-overflow",   kIntegers,  {AddOverflows, SubOverflows, MulOverflows, UMulOverflows}, kAny, kAny, cannot_overflow},

    {"select-known",      kAll,       Select, kAny, kAny,                   select_known},
    {"select-test",       kIntegers,  Select, kAny, Const,                  select_test},
    {"select-compared",   kIntegers,  Select, Compare, kAny,                select_compared},

    {"never-thrown",      kIntegers,  ThrowIf, Const, kAny,     [](M m) { return only_if(m.bits(m.a) == 0, kNeedless); }},
    {"never-null",        kAll,       CheckNull, kAny, kAny,    [](M m) { return only_if(m.not_null(m.a), kNeedless); }},
    {"check-base",        kAll,       CheckNull, {Add, Sub}, kAny,          check_base},
    {"index-in-range",    kIntegers,  CheckBounds, kAny, kAny,              index_in_range},
    {"check-narrow",      kIntegers,  CheckBounds, kExtended, {SignExtend, ZeroExtend}, compare_narrow},
    {"keep-floating",     kAll,       KeepAlive, {Const, Address, SlotAddress}, kAny, [](M) { return kNeedless; }},
};
// clang-format on

} // namespace

std::span<const Rule> test_rules() { return kRules; }

} // namespace aotc::folding
