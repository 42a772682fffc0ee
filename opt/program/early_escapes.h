// Finds the fields that a constructor sets after it has let other code, and so perhaps another thread, see its object.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <vector>

namespace aotc {

class FieldDesc;
class Function;

// Of the imported IR of the whole program.
std::vector<const FieldDesc*> fields_set_after_escape(llvm::ArrayRef<Function*> bodies);

} // namespace aotc
