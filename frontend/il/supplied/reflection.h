// The code that reflection needs and no assembly has: thunks that call a method with arguments from an array, the two
// kinds of delegate that only reflection makes, and dispatch through aotc's own vtables.
#pragma once

#include <optional>
#include <string_view>

namespace aotc {

class MethodDesc;
class TypeDesc;
struct Signature;

namespace il {

class Emitter;

// What MethodBase.Invoke calls `method` through. Methods whose arguments travel alike share one.
const MethodDesc* invoke_thunk(const MethodDesc* method);

// A method that only makes a virtual call of `method`. The runtime's maps cannot name the slot of one instantiation of
// a generic virtual method, so they list this as its code.
const MethodDesc* virtual_caller(const MethodDesc* method);

// The delegate type's thunk for open instance methods or for an interpreter, whichever the slot holds. Null for a type
// that is no delegate.
const MethodDesc* thunk_in_slot(const TypeDesc* delegate, const MethodDesc* slot);

// The rest is for the other generators.

// With Object for each reference type, and so on: all that a body that only moves the values needs to know.
Signature erased(const Signature& signature);

// For the synthetic methods above.
void emit_invoke_thunk(Emitter& il);
void emit_virtual_caller(Emitter& il);
void emit_open_instance_thunk(Emitter& il);
void emit_object_array_thunk(Emitter& il);
// What Delegate.GetThunk answers for those two kinds.
void emit_recognize_thunk(Emitter& il);

// Replaces a method of the pack that reflection uses, or declines.
bool emit_reflection_intrinsic(Emitter& il);

// What takes the place of one of the pack's messages that tell how to mend a build, given its getter in `SR`.
std::optional<std::string_view> reflection_advice(const MethodDesc* getter);

} // namespace il
} // namespace aotc
