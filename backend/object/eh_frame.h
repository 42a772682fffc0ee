// Encodes an object's unwind entries as the contents of an `.eh_frame` section. Offsets are final by now, so
// writing the bytes directly spares MC a label, a fragment and a round of relaxation for every step.
#pragma once

#include "backend/object/object_file.h"

namespace aotc {

// How every frame starts. Registers have their DWARF numbers.
struct FrameBasis {
    uint8_t code_unit;
    uint8_t stack_pointer;
    uint8_t return_address;
    uint8_t pushed_by_call; // bytes: the return address, or nothing
};

// One CIE, then an FDE for each frame, whose LSDA is the frame's `info`.
Chunk encode_eh_frame(FrameBasis basis, ObjectFile& object);

} // namespace aotc
