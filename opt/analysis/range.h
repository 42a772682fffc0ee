// An interval of signed integers, and what each op of the IR makes of its operands' intervals.
#pragma once

#include "opt/ir/inst.h"

#include <algorithm>
#include <cstdint>

namespace aotc {

// Wide enough that sums and products of bounds are exact.
__extension__ using Exact = __int128;

struct Range {
    int64_t low;
    int64_t high;

    static Range all(Type type) {
        return type == Type::I32 ? Range{INT32_MIN, INT32_MAX} : Range{INT64_MIN, INT64_MAX};
    }
    static Range of_small(Access access);
    // The interval if it fits in the type; otherwise it wraps, and may be anything.
    static Range wrapped(Exact low, Exact high, Type type) {
        return fits(low, high, type) ? Range{int64_t(low), int64_t(high)} : all(type);
    }
    static bool fits(Exact low, Exact high, Type type) { return low >= all(type).low && high <= all(type).high; }

    bool operator==(const Range&) const = default;
    [[nodiscard]] bool is_single() const { return low == high; }
    [[nodiscard]] bool is_natural() const { return low >= 0; }
    [[nodiscard]] bool contains(Range other) const { return low <= other.low && other.high <= high; }
    [[nodiscard]] Range united(Range other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
    // A contradiction, which only code that never runs can meet, leaves the range as it is.
    [[nodiscard]] Range within(Exact least, Exact most) const {
        if (least > high || most < low || least > most) return *this;
        return {int64_t(std::max<Exact>(low, least)), int64_t(std::min<Exact>(high, most))};
    }
    [[nodiscard]] Range shifted(int64_t by, Type type) const {
        return wrapped(Exact(low) + by, Exact(high) + by, type);
    }
    // The part of it that can stand in the condition to something in `other`.
    [[nodiscard]] Range satisfying(Condition condition, Range other) const;
};

// Whether `apply` knows anything about the op. Those that it does have integer operands if their value is an integer.
bool has_range_rule(Op op);
// A unary op ignores `b`.
Range apply(const Inst& inst, Range a, Range b);
// Whether a signed Add, Sub or Mul may wrap.
bool may_overflow(Op op, Type type, Range a, Range b);

} // namespace aotc
