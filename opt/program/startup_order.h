// The order in which start-up runs the constructors that are not run on first use.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <vector>

namespace aotc {

class Assembly;
class MethodDesc;

// TypeCast's comes first, because the others may cast.
void sort_eager_constructors(std::vector<const MethodDesc*>& constructors);

// CoreLib's first and the entry assembly's last; otherwise an assembly's comes after those of the ones it refers to.
std::vector<const MethodDesc*> module_initializers_in_order(llvm::ArrayRef<const Assembly*> assemblies);

} // namespace aotc
