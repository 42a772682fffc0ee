// Decides how often the repeatable phases run on one method. See docs/repetition.md.
#pragma once

#include "opt/phase_runner.h"

namespace aotc {

// Runs at least one round of the phases that are awake, and as many more as the options and the effort allow.
void run_rounds(PhaseRunner& runner, Effort effort);

} // namespace aotc
