// The answer of `aotc why`.
#pragma once

#include "backend/driver/stages.h"

namespace aotc {

// After optimize_program: for each type and method that matches the request's name, says whether the program has it,
// and by what chain. Throws InputError, with near names, if none matches.
std::string explain_name(Compilation& compilation, const Reachable& discovered);

} // namespace aotc
