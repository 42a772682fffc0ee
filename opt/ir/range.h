// An interval of signed integers, and what each op of the IR makes of its operands' intervals.
#pragma once

#include "opt/ir/inst.h"

#include <algorithm>
#include <cstdint>
#include <optional>

namespace aotc {

// Wide enough that sums and products of bounds are exact.
__extension__ using Exact = __int128;

constexpr uint32_t bit_width(Type type) { return 8 * size_of(type); }
constexpr uint64_t all_bits(Type type) { return ~uint64_t(0) >> (64 - bit_width(type)); }

// Both ends belong to it. An I32 counts as its sign extension.
struct Range {
    int64_t low;
    int64_t high;

    static constexpr Range all(Type type) {
        return type == Type::I32 ? Range{INT32_MIN, INT32_MAX} : Range{INT64_MIN, INT64_MAX};
    }
    // What a load of it can give.
    static constexpr Range of(Access access) {
        constexpr Range kSmall[] = {{INT8_MIN, INT8_MAX}, {0, UINT8_MAX}, {INT16_MIN, INT16_MAX}, {0, UINT16_MAX}};
        return is_small(access) ? kSmall[uint8_t(access)] : all(type_of(access));
    }
    // The interval if it fits in the type; otherwise it wraps, and may be anything.
    static Range wrapped(Exact low, Exact high, Type type) {
        return fits(low, high, type) ? Range{int64_t(low), int64_t(high)} : all(type);
    }
    static bool fits(Exact low, Exact high, Type type) { return low >= all(type).low && high <= all(type).high; }

    bool operator==(const Range&) const = default;
    [[nodiscard]] bool is_single() const { return low == high; }
    [[nodiscard]] bool is_non_negative() const { return low >= 0; }
    [[nodiscard]] bool is_within(Range outer) const { return outer.low <= low && high <= outer.high; }
    [[nodiscard]] bool is_test() const { return is_within({0, 1}); }
    [[nodiscard]] Range united(Range other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
    // A contradiction, which only code that never runs can meet, leaves the range as it is.
    [[nodiscard]] Range cut_to(Exact least, Exact most) const {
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
// Whether an Add, Sub or Mul, or the one that an overflow test is about, may wrap when it is read as signed.
bool may_overflow(Op op, Type type, Range a, Range b);

// The outcome of comparing integers from two ranges, if it is always the same.
std::optional<bool> decide(Condition condition, Range a, Range b);

} // namespace aotc
