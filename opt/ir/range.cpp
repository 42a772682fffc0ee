// Each rule works out the exact bounds, and gives up if they do not fit in the type, as all arithmetic wraps.
#include "opt/ir/range.h"

#include <llvm/Support/MathExtras.h>

#include <bit>
#include <utility>

namespace aotc {
namespace {

std::pair<Exact, Exact> exact_bounds(Op op, Range a, Range b) {
    if (op == Op::Add) return {Exact(a.low) + b.low, Exact(a.high) + b.high};
    if (op == Op::Sub) return {Exact(a.low) - b.high, Exact(a.high) - b.low};
    return std::minmax({Exact(a.low) * b.low, Exact(a.low) * b.high, Exact(a.high) * b.low, Exact(a.high) * b.high});
}

Range arithmetic(Op op, Type type, Range a, Range b) {
    const auto [low, high] = exact_bounds(op, a, b);
    return Range::wrapped(low, high, type);
}

Range shift(Op op, Type type, Range a, Range counts) {
    const int64_t width = bit_width(type);
    if (!counts.is_single()) return op != Op::Shl && a.is_non_negative() ? Range{0, a.high} : Range::all(type);
    const int64_t count = counts.low & (width - 1);
    const Exact factor = Exact(1) << count;
    if (op == Op::Shl) return Range::wrapped(a.low * factor, a.high * factor, type);
    if (op == Op::Shr || a.is_non_negative()) return {a.low >> count, a.high >> count};
    return Range::wrapped(0, (Exact(1) << (width - count)) - 1, type);
}

Range bitwise(Op op, Type type, Range a, Range b) {
    if (op == Op::And) {
        if (!a.is_non_negative()) std::swap(a, b);
        if (a.is_non_negative()) return {0, b.is_non_negative() ? std::min(a.high, b.high) : a.high};
    } else if (a.is_non_negative() && b.is_non_negative()) {
        const auto ones = llvm::maskTrailingOnes<uint64_t>(std::bit_width(uint64_t(a.high | b.high)));
        return {op == Op::Or ? std::max(a.low, b.low) : 0, int64_t(ones)};
    }
    return Range::all(type);
}

// The divisor is not zero, or the division would not have run.
Range division(Op op, Type type, Range a, Range b) {
    const bool is_remainder = op == Op::Rem || op == Op::URem;
    if (!b.is_non_negative() || b.high == 0)
        return a.is_non_negative() && op != Op::Div ? Range{0, a.high} : Range::all(type);
    const int64_t least = std::max<int64_t>(b.low, 1);
    if (a.is_non_negative())
        return is_remainder ? Range{0, std::min(a.high, b.high - 1)} : Range{a.low / b.high, a.high / least};
    if (is_remainder) return {op == Op::Rem ? 1 - b.high : 0, b.high - 1};
    if (op == Op::Div) return {a.low / least, std::max<int64_t>(a.high, 0) / least};
    return Range::wrapped(0, ((Exact(1) << bit_width(type)) - 1) / least, type);
}

template <typename T> std::optional<bool> decide_less(T a_min, T a_max, T b_min, T b_max) {
    if (a_max < b_min) return true;
    if (a_min >= b_max) return false;
    return std::nullopt;
}

// Negative numbers keep their order as unsigned ones, at either width, but a range across 0 holds both extremes.
std::pair<uint64_t, uint64_t> as_unsigned(Range range) {
    if (range.low < 0 && range.high >= 0) return {0, UINT64_MAX};
    return {uint64_t(range.low), uint64_t(range.high)};
}

} // namespace

Range Range::satisfying(Condition condition, Range other) const {
    using enum Condition;
    switch (condition) {
    case Eq: return cut_to(other.low, other.high);
    case Ne:
        if (!other.is_single()) return *this;
        return cut_to(Exact(low) + (low == other.low), Exact(high) - (high == other.low));
    case Lt:
    case Le: return cut_to(low, Exact(other.high) - (condition == Lt));
    case Gt:
    case Ge: return cut_to(Exact(other.low) + (condition == Gt), high);
    case Below:
    case BelowEq: return other.is_non_negative() ? cut_to(0, other.high - (condition == Below)) : *this;
    case Above:
    case AboveEq:
        if (!is_non_negative()) return *this;
        return cut_to(Exact(std::max<int64_t>(other.low, 0)) + (condition == Above), high);
    }
    return *this;
}

bool has_range_rule(Op op) {
    constexpr Op kOps[] = {Op::Add, Op::Sub,    Op::Mul,    Op::Div,        Op::UDiv,      Op::Rem,  Op::URem,
                           Op::And, Op::Or,     Op::Xor,    Op::Shl,        Op::Shr,       Op::UShr, Op::Neg,
                           Op::Not, Op::Narrow, Op::Extend, Op::SignExtend, Op::ZeroExtend};
    return std::ranges::find(kOps, op) != std::end(kOps);
}

Range apply(const Inst& inst, Range a, Range b) {
    switch (inst.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul: return arithmetic(inst.op, inst.type, a, b);
    case Op::Div:
    case Op::UDiv:
    case Op::Rem:
    case Op::URem: return division(inst.op, inst.type, a, b);
    case Op::And:
    case Op::Or:
    case Op::Xor: return bitwise(inst.op, inst.type, a, b);
    case Op::Shl:
    case Op::Shr:
    case Op::UShr: return shift(inst.op, inst.type, a, b);
    case Op::Neg: return arithmetic(Op::Sub, inst.type, {0, 0}, a);
    case Op::Not: return {~a.high, ~a.low};
    case Op::Extend: return a.is_within(Range::of(inst.access())) ? a : Range::of(inst.access());
    case Op::SignExtend: return a;
    case Op::ZeroExtend: return a.is_non_negative() ? a : Range{0, UINT32_MAX};
    case Op::Narrow: return Range::wrapped(a.low, a.high, Type::I32);
    default: return Range::all(inst.type);
    }
}

bool may_overflow(Op op, Type type, Range a, Range b) {
    if (op >= Op::AddOverflows) op = op == Op::AddOverflows ? Op::Add : op == Op::SubOverflows ? Op::Sub : Op::Mul;
    const auto [low, high] = exact_bounds(op, a, b);
    return !Range::fits(low, high, type);
}

std::optional<bool> decide(Condition condition, Range a, Range b) {
    switch (condition) {
    case Condition::Eq:
        if (a.high < b.low || b.high < a.low) return false;
        return a.low == a.high && b.low == b.high ? std::optional(true) : std::nullopt;
    case Condition::Lt: return decide_less(a.low, a.high, b.low, b.high);
    case Condition::Below: {
        const auto [a_min, a_max] = as_unsigned(a);
        const auto [b_min, b_max] = as_unsigned(b);
        return decide_less(a_min, a_max, b_min, b_max);
    }
    case Condition::Gt:
    case Condition::Above: return decide(mirrored(condition), b, a);
    default: {
        const std::optional<bool> opposite = decide(negated(condition, Type::I64), a, b);
        return opposite ? std::optional(!*opposite) : std::nullopt;
    }
    }
}

} // namespace aotc
