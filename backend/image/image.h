// The last stage of compilation: surrounds the finished code with the data that the pack's runtime reads, and writes
// it all as one native object.
#pragma once

#include "backend/codegen/machine_code.h"
#include "backend/image/code_folding.h"

#include <span>
#include <string>

namespace aotc {

class Instrumentation;
struct DebugRequest;
struct Program;

// What went into the object, which holds only what its exports and start-up tables lead to.
struct ImageSummary {
    size_t methods = 0;
    size_t code_bytes = 0;
};

// The order of `code` does not matter, and entries without a method are ignored. Throws InputError or CompilerBug.
ImageSummary write_image(const Program& program, std::span<const MachineCode> code, const FoldedMethods& folded,
                         const Instrumentation* instrumentation, const std::string& object_path,
                         const DebugRequest* debug);

} // namespace aotc
