// Checks every invariant that function.h and ops.def state.
#pragma once

#include "opt/ir/function.h"

namespace aotc {

// Throws CompilerBug, naming the block, the instruction and the broken rule. The function must be swept, and its
// unreachable blocks empty.
void verify(const Function& function);

} // namespace aotc
