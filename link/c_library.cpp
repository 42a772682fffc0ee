#include "link/c_library.h"

#include "link/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <array>

namespace aotc::link {
namespace {

namespace fs = std::filesystem;

constexpr std::array kLibcFolders = {"usr/lib/x86_64-linux-gnu", "usr/lib64", "usr/lib"};
// Each holds one folder for each version of GCC.
constexpr std::array kGccFolders = {"usr/lib/gcc/x86_64-linux-gnu", "usr/lib/gcc/x86_64-redhat-linux",
                                    "usr/lib/gcc/x86_64-pc-linux-gnu", "usr/lib64/gcc/x86_64-suse-linux"};

bool holds(const fs::path& folder, std::initializer_list<const char*> files) {
    std::error_code ignored;
    return llvm::all_of(files, [&](const char* file) { return fs::exists(folder / file, ignored); });
}

fs::path find_libc(const fs::path& system_root) {
    for (const char* folder : kLibcFolders)
        if (holds(system_root / folder, {"Scrt1.o", "crti.o", "crtn.o", "libc.so"})) return system_root / folder;
    throw Error("cannot link: the C library's Scrt1.o and libc.so are not installed\n"
                "  install its development package (Debian and Ubuntu: libc6-dev)");
}

fs::path find_newest_gcc(const fs::path& system_root) {
    fs::path newest;
    for (const char* folder : kGccFolders) {
        std::error_code ignored;
        for (const fs::path& version : fs::directory_iterator(system_root / folder, ignored)) {
            const bool newer =
                llvm::StringRef(version.filename().c_str()).compare_numeric(newest.filename().c_str()) > 0;
            if (newer && holds(version, {"crtbeginS.o", "crtendS.o", "libgcc.a"})) newest = version;
        }
    }
    if (newest.empty())
        throw Error("cannot link: GCC's crtbeginS.o and libgcc.a are not installed\n"
                    "  install GCC's support library (Debian 12: libgcc-12-dev; elsewhere: gcc)");
    return newest;
}

} // namespace

CLibrary find_c_library(const fs::path& system_root) {
    return {.libc = find_libc(system_root), .gcc = find_newest_gcc(system_root)};
}

} // namespace aotc::link
