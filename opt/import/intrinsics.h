// Calls that import replaces with instructions or with a constant.
#pragma once

#include "opt/import/emitter.h"

namespace aotc::import {

// The call's result, if it was expanded. Nothing is emitted otherwise.
std::optional<Operand> expand_intrinsic(Emitter& e, const MethodDesc* method, llvm::ArrayRef<Operand> arguments);

// Whether the method is expanded whatever its arguments, so that its IL, often a mere stand-in, is never wanted.
bool is_always_expanded(const Runtime& runtime, const MethodDesc* method);

// `cpblk` and `initblk`.
void copy_bytes(Emitter& e, const Operand& to, const Operand& from, const Operand& count);
void fill_bytes(Emitter& e, const Operand& to, const Operand& byte, const Operand& count);

} // namespace aotc::import
