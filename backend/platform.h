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

struct Platform {
    std::string_view runtime_identifier;
    const mir::Target& (*code_generator)(const TargetFacts& facts);
    // Steps `this` over a box's MethodTable and jumps to `method`. RhGetCodeTarget knows a stub by its exact bytes.
    Chunk (*unboxing_stub)(Label method);
    // Throws InputError if the file cannot be written.
    void (*write_object)(ObjectFile& object, const std::string& path);
};

const Platform& platform_of(const TargetFacts& facts);

} // namespace aotc
