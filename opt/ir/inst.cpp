#include "opt/ir/inst.h"

#include "frontend/types/type_desc.h"

namespace aotc {

using enum Condition;

Condition negated(Condition condition, Type operands) {
    constexpr Condition kIntegers[] = {Ne, Eq, Ge, Gt, Le, Lt, AboveEq, Above, BelowEq, Below};
    constexpr Condition kFloats[] = {Ne, Eq, AboveEq, Above, BelowEq, Below, Ge, Gt, Le, Lt};
    return (is_float(operands) ? kFloats : kIntegers)[uint8_t(condition)];
}

Condition mirrored(Condition condition) {
    constexpr Condition kMirrors[] = {Eq, Ne, Gt, Ge, Lt, Le, Above, AboveEq, Below, BelowEq};
    return kMirrors[uint8_t(condition)];
}

uint32_t Inst::accessed_size() const {
    return op == Op::Load || op == Op::Store ? size_of(access()) : type_desc()->size();
}

} // namespace aotc
