// Which code runs often enough to be worth the bytes of a fast path of its own.
#pragma once

#include "opt/analysis/weights.h"

namespace aotc {

inline bool may_have_frequent_code(const Function& function) {
    return function.goal == Goal::Speed && function.profiled_calls != 0.0;
}

// By the profile's measure of the whole program. Without one, that is the code in loops.
inline bool is_frequent(const Function& function, Weight weight) {
    constexpr Weight kLeastRate{1e-6}; // executions for each IL instruction of training
    if (!may_have_frequent_code(function)) return false;
    return function.profiled_calls ? (weight * *function.profiled_calls).exceeds(kLeastRate)
                                   : weight.exceeds(Weight(1));
}

} // namespace aotc
