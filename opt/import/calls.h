// Calls of every kind, constructors and delegates. A call without a result gives an operand without values.
#pragma once

#include "opt/import/emitter.h"

namespace aotc::import {

class Frame;

// `arguments` start with `this`. A method that import expands itself is not called. `leaving` is given under `tail.`:
// the frame of the method that returns the call's result next.
Operand call(Emitter& e, const MethodDesc* method, llvm::ArrayRef<Operand> arguments, Frame* leaving = nullptr);
Operand call_helper(Emitter& e, Helper helper, llvm::ArrayRef<Operand> arguments);
Operand call_virtual(Emitter& e, const MethodDesc* method, llvm::ArrayRef<Operand> arguments, Frame* leaving = nullptr);
// Under `constrained. type`: `this` is the address of a variable of that type, or the method is static.
Operand call_constrained(Emitter& e, const TypeDesc* type, const MethodDesc* method, Operands arguments,
                         Frame* leaving = nullptr);
Operand call_pointer(Emitter& e, const Signature& signature, const Operand& code, llvm::ArrayRef<Operand> arguments,
                     Frame* leaving = nullptr);

// Emits `inst` with the scalars of the arguments. `code` is the callee's address, for the ops that take one. A large
// result goes to `result_buffer`, or else to a temporary.
Operand emit_call(Emitter& e, Inst inst, const CallShape& shape, llvm::ArrayRef<Operand> arguments,
                  Value code = Value::None, Value result_buffer = Value::None);

// Get, Set or Address. `read_only` stands for the `readonly.` prefix.
Operand call_array_method(Emitter& e, const MethodDesc* method, llvm::ArrayRef<Operand> arguments, bool read_only);

// `newobj`. The arguments lack `this`.
Operand construct(Emitter& e, const MethodDesc* constructor, Operands arguments);

// `constraint` may be null.
Operand function_pointer(Emitter& e, const MethodDesc* method, const TypeDesc* constraint);
Operand virtual_function_pointer(Emitter& e, const MethodDesc* method, const Operand& object);

// The operand for what a call returned or a method received.
Operand receive(Emitter& e, const CallShape& shape, const CallShape::Passing& passing, llvm::ArrayRef<Value> scalars);

} // namespace aotc::import
