// The order in which start-up runs the constructors that are not run on first use.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <vector>

namespace aotc {

class Assembly;
class InitialState;
class MethodDesc;

// First those that only fill in the initial state, which may be null. Then TypeCast's, because the others may cast.
void sort_eager_constructors(std::vector<const MethodDesc*>& constructors, const InitialState* state);

// CoreLib's first and the entry assembly's last; otherwise an assembly's comes after those of the ones it refers to.
std::vector<const MethodDesc*> module_initializers_in_order(llvm::ArrayRef<const Assembly*> assemblies);

} // namespace aotc
