// The parts of lowering. Each builds plain IR for one Abstract instruction, and returns the value, if any, that takes
// its place. The only managed methods that they call are the LATE helpers, which every program has.
#pragma once

#include "frontend/runtime/runtime.h"
#include "opt/ir/builder.h"
#include "opt/profile/site_profiles.h"

namespace aotc {

struct Program;

// lower_casts.cpp
Value lower_is_instance(Builder& builder, const Program& program, Value object, const TypeDesc* type,
                        llvm::ArrayRef<LikelyValue> likely);
void lower_check_cast(Builder& builder, const Program& program, Value object, const TypeDesc* type,
                      llvm::ArrayRef<LikelyValue> likely);
// The object is null or an instance of `element`, unless that is null.
void lower_check_array_store(Builder& builder, const Program& program, Value array, Value object,
                             const TypeDesc* element);

// lower_copies.cpp
void lower_copy(Builder& builder, const Inst& copy, Value to, Value from);
void lower_zero(Builder& builder, const Inst& zero, Value to);

} // namespace aotc
