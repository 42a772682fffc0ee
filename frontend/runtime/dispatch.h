// Virtual dispatch as compiled code performs it: the type system's answer, plus the compiler's own overrides.
#pragma once

namespace aotc {

class MethodDesc;
class Runtime;
class TypeDesc;

// The method that a call of the class or interface method `called` runs on an object of exactly the type `receiver`.
// Null if the receiver is not of `called`'s type. A re-abstracted or ambiguous slot gives a method that throws. If the
// result's owner is a value type, it takes the address of the value rather than the box.
const MethodDesc* dispatch_target(Runtime& runtime, const TypeDesc* receiver, const MethodDesc* called);

// Whether objects of the type decide at run time which further interfaces they have: IDynamicInterfaceCastable.
bool casts_dynamically(const TypeDesc* type);

} // namespace aotc
