// Rewrites that need nothing but an instruction and the definitions of its operands.
#pragma once

#include "opt/ir/builder.h"

#include <optional>

namespace aotc {

// An instruction that is about to be built, or built again.
struct Candidate {
    Inst inst;
    llvm::SmallVector<Value, 4> operands;
};

// Returns the value to use in the candidate's place (Value::None for one that has no value and need not run), having
// built whatever that takes. Otherwise returns nothing, and may have brought the candidate to a canonical form.
std::optional<Value> fold(Builder& builder, Candidate& candidate);

// Folds an instruction of a finished function again. It has been taken out of the builder's block, and is put back
// unless something replaces it. Returns whether anything changed.
bool refold(Builder& builder, Value value);

} // namespace aotc
