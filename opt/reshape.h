// The phases that run once, between the last inlining and lowering.
#pragma once

#include "opt/phase_runner.h"

namespace aotc {

void reshape(PhaseRunner& runner);

} // namespace aotc
