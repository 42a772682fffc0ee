// Encodes an object's unwind entries as the contents of an x86-64 `.eh_frame` section. Offsets are final by now, so
// writing the bytes directly spares MC a label, a fragment and a round of relaxation for every step.
#pragma once

#include "backend/object/object_file.h"

namespace aotc {

// One CIE, then an FDE for each frame, whose LSDA is the frame's `info`.
Chunk encode_eh_frame(ObjectFile& object);

} // namespace aotc
