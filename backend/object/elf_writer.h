// Writes an ObjectFile as a relocatable x86-64 ELF file, fit for a position-independent executable.
#pragma once

#include "backend/object/object_file.h"

namespace aotc {

// Throws InputError if the file cannot be written.
void write_elf(ObjectFile& object, const std::string& path);

} // namespace aotc
