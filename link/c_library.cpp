#include "link/c_library.h"

#include "link/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/TargetParser/Host.h>

#include <array>

namespace aotc::link {
namespace {

namespace fs = std::filesystem;

constexpr LinuxSystem kSystems[] = {
    {"linux-x64", "x86_64", "elf_x86_64", "/lib64/ld-linux-x86-64.so.2", "amd64", "libRuntime.VxsortDisabled.a"},
    {"linux-arm64", "aarch64", "aarch64linux", "/lib/ld-linux-aarch64.so.1", "arm64"},
};

// {0} is the machine. A folder without it holds the libraries of its tree's own machine, whichever that is.
constexpr std::array kLibcFolders = {"usr/lib/{0}-linux-gnu", "usr/{0}-linux-gnu/lib", "usr/lib64", "usr/lib"};
// Each holds one folder for each version of GCC.
constexpr std::array kGccFolders = {"usr/lib/gcc/{0}-linux-gnu",         "usr/lib/gcc-cross/{0}-linux-gnu",
                                    "usr/lib/gcc/{0}-redhat-linux",      "usr/lib/gcc/{0}-pc-linux-gnu",
                                    "usr/lib/gcc/{0}-unknown-linux-gnu", "usr/lib64/gcc/{0}-suse-linux"};

bool holds(const fs::path& folder, std::initializer_list<const char*> files) {
    std::error_code ignored;
    return llvm::all_of(files, [&](const char* file) { return fs::exists(folder / file, ignored); });
}

class Search {
public:
    Search(const LinuxSystem& system, const fs::path& sysroot)
        : system_(system), sysroot_(sysroot),
          is_cross_(sysroot.empty() && !llvm::sys::getProcessTriple().starts_with(system.machine)) {}

    [[nodiscard]] fs::path libc() const {
        for (const llvm::StringRef pattern : kLibcFolders) {
            if (is_cross_ && !pattern.contains("{0}")) continue;
            if (holds(folder(pattern), {"Scrt1.o", "crti.o", "crtn.o", "libc.so"})) return folder(pattern);
        }
        fail("the C library's Scrt1.o and libc.so", "libc6-dev");
    }

    [[nodiscard]] fs::path newest_gcc() const {
        fs::path newest;
        for (const llvm::StringRef pattern : kGccFolders) {
            std::error_code ignored;
            for (const fs::path& version : fs::directory_iterator(folder(pattern), ignored)) {
                const bool newer =
                    llvm::StringRef(version.filename().c_str()).compare_numeric(newest.filename().c_str()) > 0;
                if (newer && holds(version, {"crtbeginS.o", "crtendS.o", "libgcc.a"})) newest = version;
            }
        }
        if (newest.empty()) fail("GCC's crtbeginS.o and libgcc.a", "libgcc-12-dev");
        return newest;
    }

private:
    [[nodiscard]] fs::path folder(llvm::StringRef pattern) const {
        return (sysroot_.empty() ? "/" : sysroot_) / llvm::formatv(pattern.str().c_str(), system_.machine).str();
    }

    [[noreturn]] void fail(std::string_view files, std::string_view package) const {
        const std::string cross_package = llvm::formatv("{0}-{1}-cross", package, system_.debian_architecture);
        if (!sysroot_.empty())
            throw Error(llvm::formatv("{0}: not a sysroot for {1}: it lacks {2}\n"
                                      "  install {3} in it, or leave out --sysroot and install {4} (Debian 12's names)",
                                      sysroot_.string(), system_.runtime_identifier, files, package, cross_package));
        throw Error(llvm::formatv("cannot link for {0}: {1} are not installed\n"
                                  "  install {2} (Debian 12's name), or name a tree that has them with --sysroot",
                                  system_.runtime_identifier, files, is_cross_ ? cross_package : package));
    }

    const LinuxSystem& system_;
    const fs::path& sysroot_;
    bool is_cross_;
};

} // namespace

const LinuxSystem& linux_system(std::string_view runtime_identifier) {
    return *std::ranges::find(kSystems, runtime_identifier, &LinuxSystem::runtime_identifier);
}

CLibrary find_c_library(const LinuxSystem& system, const fs::path& sysroot) {
    const Search search(system, sysroot);
    return {.libc = search.libc(), .gcc = search.newest_gcc()};
}

} // namespace aotc::link
