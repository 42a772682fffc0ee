// Turns a method's IL into IR.
#pragma once

#include "frontend/errors.h"
#include "opt/ir/function.h"

namespace aotc {

namespace il {
struct MethodSource;
}

// Locals are still stack slots, and edges are equally likely. Code behind a test that folds is left out. The same
// method always gives the same IR, on any thread. Throws ResolveError or InputError, without naming the method.
// Given the method's source, it makes a function that is_debuggable.
Function import_method(Runtime& runtime, const MethodDesc* method, const il::MethodSource* source = nullptr);

// A body for a method whose import threw `error`: it throws the matching exception when it is called. Throws
// ResolveError if even the signature does not resolve.
Function import_failure(Runtime& runtime, const MethodDesc* method, const ResolveError& error);

} // namespace aotc
