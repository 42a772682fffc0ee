// For the passes that give a function one more parameter, and work out from it what were constants.
#pragma once

#include "opt/ir/builder.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace aotc {

struct UseRewriter {
    // Runs once, with the builder just after the parameters.
    llvm::function_ref<void()> begin;
    // Gives what takes an operand's place. The builder is before the user or, for a phi, at the end of the predecessor.
    llvm::function_ref<Value(Value operand)> operand;
    // Sees each instruction but the phis once it has its new operands, and says whether it stays.
    llvm::function_ref<bool(Value)> stays;
};

// `blocks` starts with the entry. The function is swept afterwards.
void rewrite_uses(Builder& builder, llvm::ArrayRef<Block> blocks, const UseRewriter& rewriter);

} // namespace aotc
