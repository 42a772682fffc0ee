// The vector ops with which the class library fills and searches memory. Those on floats are declined.
#pragma once

#include "opt/ir/function.h"
#include "opt/statics/memory.h"

namespace aotc::statics {

Datum make_vector(Arena& arena, const Function& function, Value constant);
Datum compute_vector(Arena& arena, const Function& function, Value value, llvm::ArrayRef<Datum> operands);

} // namespace aotc::statics
