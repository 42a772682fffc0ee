// All that differs between targets in the back end. The table in platform.cpp is the only place that names them.
#pragma once

#include "backend/object/chunk.h"

#include <string>

namespace aotc {

class ObjectFile;
struct TargetFacts;

namespace mir {
class Target;
}

// How the runtime gets from an unwind entry to a method's flags, clauses and GC info.
struct CodeInfoFormat {
    RelocationKind reference = RelocationKind::Relative32; // to the clauses, and from them to types
    // The description of the frame, if the flags follow that and the unwind entry has no pointer to them. The runtime
    // then finds a funclet's method by the order of the entries.
    Chunk (*unwind_info)(const CodePart& part) = nullptr;
    uint32_t alignment = 1;
};

struct Platform {
    std::string_view runtime_identifier;
    const mir::Target& (*code_generator)(const TargetFacts& facts);
    // Steps `this` over a box's MethodTable and jumps to `method`. RhGetCodeTarget knows a stub by its exact bytes.
    Chunk (*unboxing_stub)(Label method);
    // Throws InputError if the file cannot be written.
    void (*write_object)(ObjectFile& object, const std::string& path);
    uint8_t dwarf_frame_pointer;
    CodeInfoFormat code_info{};
};

const Platform& platform_of(const TargetFacts& facts);

} // namespace aotc
