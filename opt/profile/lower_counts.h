// Turns Counts into increments. Inlining brings many into one block, and an increment for each would take several times
// as long as the code around them. So those that run together share one new counter, and the writer passes its count
// on.
#pragma once

namespace aotc {

class Function;
struct MethodProbes;

// The new counters are added to `own`, the probes of the function's method. If that is null, nothing is shared.
void lower_counts(Function& function, MethodProbes* own);

void remove_counts(Function& function);

} // namespace aotc
