// Writes an ObjectFile as a relocatable, position-independent ELF file.
#pragma once

#include "backend/object/eh_frame.h"

namespace aotc {

struct ElfMachine {
    struct RelocationType {
        RelocationKind kind;
        unsigned number;
    };

    const char* triple;
    std::span<const RelocationType> relocations;
    unsigned eh_frame_type;
    FrameBasis frames;
};

extern const ElfMachine kElfX64;
extern const ElfMachine kElfArm64;

// Throws InputError if the file cannot be written.
void write_elf(const ElfMachine& machine, ObjectFile& object, const std::string& path);

} // namespace aotc
