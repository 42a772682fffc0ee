// What the inliner decided at one call, and the figures that it went by. Sizes are estimates, in bytes of machine code.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>

namespace aotc {

class MethodDesc;

enum class InlineReason : uint8_t {
    // For inlining.
    NoGrowth,
    Aggressive,
    Profitable,
    // Against it.
    Unprofitable,
    OverBudget,
    TooMuchIl,
    Forbidden,
    NeverReturns,
    NeedsOwnFrame,
    TryInFilter,
    Recursive,
    OtherSignature,
};

constexpr bool is_inlined(InlineReason reason) { return reason <= InlineReason::Profitable; }

// Reports have these names.
constexpr std::string_view name_of(InlineReason reason) {
    constexpr std::string_view kNames[] = {"no-growth",       "aggressive",    "profitable", "unprofitable",
                                           "over-budget",     "too-much-il",   "forbidden",  "never-returns",
                                           "needs-own-frame", "try-in-filter", "recursive",  "other-signature"};
    return kNames[size_t(reason)];
}

struct InlineDecision {
    const MethodDesc* callee;
    const MethodDesc* caller; // whose IL has the call: the compiled method, or one inlined into it
    uint32_t il_offset;
    InlineReason reason = InlineReason::Unprofitable;
    int32_t growth = 0;
    double benefit = 0;   // of one execution
    double frequency = 0; // executions for each call of the compiled method
    double merit = 0;     // the benefit, scaled by the call's importance, for each byte of growth
};

// By the call's value, so that a later round's decision replaces an earlier one.
using InlineDecisions = std::map<uint32_t, InlineDecision>;

} // namespace aotc
