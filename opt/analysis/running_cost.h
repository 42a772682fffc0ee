// A rough measure of the time that one call of a function takes, for telling whether a change made it slower.
#pragma once

#include "opt/analysis/weights.h"

namespace aotc {

// Instructions run, and one more in each block for each value that is live there but can have no register. It compares
// only between versions of a function that have the same flow through their loops. The function must be swept.
Weight running_cost(const Function& function);

} // namespace aotc
