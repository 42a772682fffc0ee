// The part of `hoist_invariants` that copies code, for what cannot simply be moved.
#pragma once

namespace aotc {

class Function;

// Runs the first trip of a small, hot loop ahead of it, if later trips can then do without invariant guards and loads.
bool peel_loops(Function& function);

} // namespace aotc
