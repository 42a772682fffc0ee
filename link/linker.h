// Joins the compiler's object, the pack's runtime and the system's libraries into the file that the user asked for,
// with LLD in this process. No input's path reaches the output, so equal objects give equal outputs.
#pragma once

#include "link/pack.h"

#include <vector>

namespace aotc::link {

// A static library is one archive, with the runtime inside.
enum class Kind : uint8_t { Executable, SharedLibrary, StaticLibrary };

struct Options {
    std::string runtime_identifier;
    Kind kind = Kind::Executable;
    Pack pack;
    std::filesystem::path sysroot; // empty: this system, with its packages for the target

    std::string library_name;                  // the file name under which a shared library is loaded
    std::vector<std::string> exports;          // a library's
    std::vector<std::string> native_libraries; // the user's objects, archives and shared libraries
    bool server_gc = false;
    bool event_pipe = false;
    bool keep_debug_sections = false;
    bool keep_symbols = true;
    unsigned threads = 0; // 0: all cores
};

// Throws Error, naming the package to install, unless the system has all that the link will need.
void check_system(const Options& options);

// Leaves its working files beside `object`. Throws Error with the linker's messages.
void link(const std::filesystem::path& object, const std::filesystem::path& output, const Options& options);

} // namespace aotc::link
