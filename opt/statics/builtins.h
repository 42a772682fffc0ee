// The methods of CoreLib that the interpreter does not follow, because they go by alignment, native code or the flags
// of a MethodTable.
#pragma once

#include "opt/statics/memory.h"

#include <llvm/ADT/ArrayRef.h>

#include <optional>

namespace aotc {
class MethodDesc;
}

namespace aotc::statics {

// Nothing if the method is not one of them.
std::optional<Datum> call_builtin(Arena& arena, const MethodDesc* method, llvm::ArrayRef<Datum> arguments);

// The type whose MethodTable is at the address.
const TypeDesc* type_at(Datum table);

} // namespace aotc::statics
