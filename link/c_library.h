// The system's share of a Linux link: the C library's start-up objects and GCC's support code. A compiler driver would
// know where they are; aotc runs none, so it looks where the distributions put them.
#pragma once

#include <filesystem>

namespace aotc::link {

struct CLibrary {
    std::filesystem::path libc; // the folder with Scrt1.o and libc.so
    std::filesystem::path gcc;  // the folder with crtbeginS.o and libgcc.a
};

// Throws Error, naming the package to install.
CLibrary find_c_library(const std::filesystem::path& system_root = "/");

} // namespace aotc::link
