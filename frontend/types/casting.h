// The run-time casting rules, applied at compile time to closed types. The answers must be those of CoreLib's
// System.Runtime.TypeCast, or a folded cast would differ from one that runs.
#pragma once

#include "frontend/types/type_desc.h"

namespace aotc {

// Whether an object whose exact type is `from` (boxed, for a value type) is an instance of `to`. This leaves out what
// IDynamicInterfaceCastable may add, and does not unwrap Nullable<T>: `isinst Nullable<T>` tests for T.
bool can_cast(const TypeDesc* from, const TypeDesc* to);

// Whether `base` is `type` or one of its base classes.
bool derives_from(const TypeDesc* type, const TypeDesc* base);

// Whether `from` is `to`, or another instantiation of the same interface or delegate that converts to it by variance.
// For an interface of an array, `of_array` compares the argument as array elements are compared.
bool is_variant_match(const TypeDesc* from, const TypeDesc* to, bool of_array = false);

} // namespace aotc
