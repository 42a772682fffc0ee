// The mechanics of inlining. inline.cpp decides where.
#pragma once

#include "opt/phases/expand.h"

namespace aotc {

// Builds a copy of `callee`, which is a fresh clone and can return, in the place of `call`. Nothing is folded.
void splice(Builder& builder, InstGroup call, const Function& callee);

} // namespace aotc
