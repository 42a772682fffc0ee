// Makes the body of a canonical method (frontend/types/canonical.h) fit for every instantiation of its shape.
//
// It is imported and cleaned up like any other, with placeholders for types. Then it gets its context as a last
// parameter, and each instruction whose subject is canonical becomes a look-up of a recipe in that context, and a call
// of the support assembly. What is left is ordinary IR, so no phase needs to know of shared code.
#pragma once

#include "opt/ir/function.h"

namespace aotc {

void share(Function& function);

// The recipe that the value is the result of, or null.
const Symbol* recipe_behind(const Function& function, Value value);

} // namespace aotc
