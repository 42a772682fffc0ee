// Recognizes a function that has come back to an earlier state, however its values and blocks are numbered by then.
#pragma once

#include "opt/ir/function.h"

namespace aotc {

// Of a swept function. It depends on addresses, so it serves only to test for equality within one build.
uint64_t fingerprint(const Function& function);

} // namespace aotc
