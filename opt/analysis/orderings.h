// Conditions as sets. Two integers are equal, or ordered in one of four ways: less or greater when signed, and below or
// above when not. One condition implies another if it allows no ordering that the other does not.
#pragma once

#include "opt/ir/inst.h"

#include <optional>

namespace aotc {

constexpr uint8_t orderings_of(Condition condition) {
    enum : uint8_t { Same = 1, LessBelow = 2, LessAbove = 4, GreaterBelow = 8, GreaterAbove = 16 };
    constexpr uint8_t kLess = LessBelow | LessAbove;
    constexpr uint8_t kGreater = GreaterBelow | GreaterAbove;
    constexpr uint8_t kBelow = LessBelow | GreaterBelow;
    constexpr uint8_t kAbove = LessAbove | GreaterAbove;
    constexpr uint8_t kOrderings[] = {Same,   kLess | kGreater, kLess,  kLess | Same, kGreater, kGreater | Same,
                                      kBelow, kBelow | Same,    kAbove, kAbove | Same};
    return kOrderings[uint8_t(condition)];
}

// The condition that allows just these.
constexpr std::optional<Condition> condition_for(uint8_t orderings) {
    for (uint8_t index = 0; index <= uint8_t(Condition::AboveEq); ++index)
        if (orderings_of(Condition(index)) == orderings) return Condition(index);
    return std::nullopt;
}

} // namespace aotc
