// What a value's own definition says of it, wherever it is available. Each question looks a few definitions deep, so it
// takes constant time and needs no analysis; what follows from branches and guards is not seen here.
#pragma once

#include "opt/ir/function.h"

#include <optional>

namespace aotc {

// A phi that is still being built may lack operands, so only a caller with a finished function may look through phis.
enum class Phis : bool { Opaque, Transparent };

// The integers from `min` to `max`, signed. An I32 counts as its sign extension.
struct KnownRange {
    int64_t min;
    int64_t max;

    static constexpr KnownRange of(Access access) {
        const int64_t half = int64_t(~uint64_t(0) >> (65 - 8 * size_of(access)));
        return access == Access::U8 || access == Access::U16 ? KnownRange{0, 2 * half + 1}
                                                             : KnownRange{-half - 1, half};
    }
    static constexpr KnownRange of(Type type) { return of(access_of(type)); }

    [[nodiscard]] constexpr bool is_within(KnownRange outer) const { return outer.min <= min && max <= outer.max; }
    [[nodiscard]] constexpr bool is_non_negative() const { return min >= 0; }
    [[nodiscard]] constexpr bool is_test() const { return is_within({0, 1}); }
};

constexpr uint32_t bit_width(Type type) { return 8 * size_of(type); }
constexpr uint64_t all_bits(Type type) { return ~uint64_t(0) >> (64 - bit_width(type)); }

// Of an I32 or I64.
KnownRange known_range(const Function& function, Value value, Phis phis = Phis::Opaque);
// The bits of an I32 or I64 that may be set. An I32 has none in the upper half.
uint64_t possible_bits(const Function& function, Value value, Phis phis = Phis::Opaque);
// The outcome of comparing integers from two ranges, if it is always the same.
std::optional<bool> decide(Condition condition, KnownRange a, KnownRange b);

// Whether it is the length of an array or a string, which is its operand.
bool is_length(const Function& function, Value value);

bool is_null(const Function& function, Value pointer);
bool is_not_null(const Function& function, Value pointer, Phis phis = Phis::Opaque);
// The type of the object, which is then not null; the value type for a box. Null if unknown.
const TypeDesc* exact_type(const Function& function, Value object, Phis phis = Phis::Opaque);
// The type whose MethodTable the value is the Address of, or null.
const TypeDesc* method_table_type(const Function& function, Value value);
// Whether an object of exactly the type `from` is an instance of `to`, unless the object has a say in that.
std::optional<bool> decide_cast(const TypeDesc* from, const TypeDesc* to);

// Whether the instruction is a guard that fails whenever it runs.
bool always_throws(const Function& function, Value value);

} // namespace aotc
