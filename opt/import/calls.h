// Calls of every kind, constructors and delegates. A call without a result gives an operand without values.
#pragma once

#include "opt/import/emitter.h"

namespace aotc::import {

// `arguments` start with `this`. A method that import expands itself is not called.
Operand call(Emitter& e, const MethodDesc* method, llvm::ArrayRef<Operand> arguments);
Operand call_helper(Emitter& e, Helper helper, llvm::ArrayRef<Operand> arguments);
Operand call_virtual(Emitter& e, const MethodDesc* method, llvm::ArrayRef<Operand> arguments);
// Under `constrained. type`: `this` is the address of a variable of that type, or the method is static.
Operand call_constrained(Emitter& e, const TypeDesc* type, const MethodDesc* method, Operands arguments);
Operand call_pointer(Emitter& e, const Signature& signature, const Operand& code, llvm::ArrayRef<Operand> arguments);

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
