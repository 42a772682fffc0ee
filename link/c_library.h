// The system's share of a Linux link: the C library's start-up objects and GCC's support code. A compiler driver would
// know where they are; aotc runs none, so it looks where the distributions put them.
#pragma once

#include <filesystem>
#include <string_view>

namespace aotc::link {

struct LinuxSystem {
    std::string_view runtime_identifier;
    const char* machine;   // as GNU triples spell it
    const char* emulation; // LLD's name
    const char* loader;
    const char* debian_architecture;
    const char* own_archive = nullptr; // one that only this target's pack has
};

const LinuxSystem& linux_system(std::string_view runtime_identifier);

struct CLibrary {
    std::filesystem::path libc; // the folder with Scrt1.o and libc.so
    std::filesystem::path gcc;  // the folder with crtbeginS.o and libgcc.a
};

// Looks under `sysroot`, or on this system if that is empty. Throws Error, naming the package to install.
CLibrary find_c_library(const LinuxSystem& system, const std::filesystem::path& sysroot);

} // namespace aotc::link
