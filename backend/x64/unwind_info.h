// Windows' description of a frame on x64. It covers only a prologue at the start of the code: the unwinder takes the
// frame to be complete everywhere else, unless it recognizes the instructions of an epilogue.
#pragma once

#include "backend/object/chunk.h"

namespace aotc::x64 {

// An UNWIND_INFO without padding, as the runtime reads its own data straight after the last code.
Chunk unwind_info(const CodePart& part);

} // namespace aotc::x64
