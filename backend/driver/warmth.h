// Guesses which methods may run often, where no profile tells.
#pragma once

#include "backend/driver/stages.h"

#include <llvm/ADT/DenseSet.h>

namespace aotc {

llvm::DenseSet<const MethodDesc*> guess_warm_methods(Compilation& compilation, const Reachable& discovered);

} // namespace aotc
