// Finds the instantiations of a method that came out as the same code, so that the image holds it once.
#pragma once

#include "backend/codegen/machine_code.h"

#include <llvm/ADT/DenseMap.h>

#include <span>

namespace aotc {

struct Reachable;

// For each method that needs no code of its own, the one whose code it shares.
using FoldedMethods = llvm::DenseMap<const MethodDesc*, const MethodDesc*>;

FoldedMethods fold_identical_code(std::span<const MachineCode> code, const Reachable& reachable);

} // namespace aotc
