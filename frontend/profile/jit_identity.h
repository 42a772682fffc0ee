// How the JIT's text profile tells methods apart.
#pragma once

#include "frontend/il/body.h"

#include <llvm/ADT/StringRef.h>

namespace aotc::profile {

// Of the name, the owner and the generic arguments, with System.__Canon for reference types. Overloads share it.
uint32_t jit_method_hash(const MethodDesc* method);

// Of the IL without its tokens, and of its size.
uint64_t jit_il_hash(const il::Body& body);
constexpr uint64_t jit_il_hash(uint32_t code_hash, uint32_t size) { return uint64_t(size) << 32 | code_hash; }

// "(String,Span`1,Int32[])": what is left of the parameters in both a method and the JIT's spelling of its signature.
std::string jit_parameter_list(const MethodDesc* method);
std::string jit_parameter_list(llvm::StringRef signature);

} // namespace aotc::profile
