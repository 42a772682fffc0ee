// Writes an ObjectFile as a COFF object for x64, with the table of functions that Windows unwinds by.
#pragma once

#include "backend/object/object_file.h"

namespace aotc {

// Each frame's `info` must be its UNWIND_INFO. Throws InputError if the file cannot be written.
void write_coff(ObjectFile& object, const std::string& path);

} // namespace aotc
