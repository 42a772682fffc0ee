// Joins the compiler's object, the pack's runtime and the C library into a position-independent executable, or the
// first two into a static library, with LLD in this process. No input's path reaches the output, so equal objects give
// equal executables.
#pragma once

#include "link/c_library.h"
#include "link/pack.h"

namespace aotc::link {

struct Options {
    Pack pack;
    CLibrary c_library;
    bool server_gc = false;
    bool event_pipe = false;
    bool keep_debug_sections = false; // symbols are always kept
    unsigned threads = 0;             // 0: all cores
};

// Throws Error with the linker's messages.
void link_executable(const std::filesystem::path& object, const std::filesystem::path& output, const Options& options);
// One archive, with the runtime inside. Throws Error.
void make_static_library(const std::filesystem::path& object, const std::filesystem::path& output,
                         const Options& options);

} // namespace aotc::link
