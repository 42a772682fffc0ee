// Packs the image's writable data into commands that the runtime expands before it runs anything else. A pointer then
// takes 1 to 4 bytes of the file, where it would take 8 and a loader's relocation of 24, and a run of zeros takes one.
#pragma once

#include "backend/object/object_file.h"

namespace aotc {

class ImageBuilder;

struct Dehydrated {
    Chunk contents;
    uint32_t commands_size; // a table of addresses follows the commands
};

// The commands that write `data` at `destination`, which holds zeros.
Dehydrated dehydrate(const ObjectFile& object, const Chunk& data, Label destination);

// Does that to all writable data so far. What native code reads must be added afterwards.
void dehydrate_data(ImageBuilder& image);

} // namespace aotc
