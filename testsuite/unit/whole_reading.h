// Asks the readers for everything in a file, where a build asks only for what it reaches. Each throws InputError.
#pragma once

#include "frontend/types/type_system.h"

namespace aotc::testing {

// Returns the number of IL instructions.
size_t load_completely(const TypeDesc* definition);
void decode_attributes(const Assembly* assembly);
// Of a PDB, which errors call damaged.pdb. Returns the number of sequence points.
size_t read_completely(std::string_view contents, uint32_t methods);

} // namespace aotc::testing
