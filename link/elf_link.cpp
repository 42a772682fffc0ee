#include "link/elf_link.h"

#include "link/c_library.h"
#include "link/elf_members.h"
#include "link/error.h"
#include "link/files.h"
#include "link/lld.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>

#include <array>

namespace aotc::link {
namespace {

namespace fs = std::filesystem;

constexpr std::array kFlags = {
    "--gc-sections",
    "-znostart-stop-gc", // the bootstrapper finds managed code by its sections' __start_ and __stop_ symbols alone
    "--eh-frame-hdr",    // the runtime's unwinder aborts without it
    "-zrelro",           "-znow", "--hash-style=gnu", "--build-id",
};

constexpr const char* kSearchBeside = "-rpath=$ORIGIN";
constexpr const char* kLibraryBootstrapper = "libbootstrapperdll.o";

std::vector<fs::path> runtime_archives(const Options& options) {
    std::vector<fs::path> archives = {
        "libSystem.Native.a",
        "libSystem.Globalization.Native.a",
        "libSystem.IO.Compression.Native.a",
        "libSystem.Net.Security.Native.a",
        "libSystem.Security.Cryptography.Native.OpenSsl.a",
        options.server_gc ? "libRuntime.ServerGC.a" : "libRuntime.WorkstationGC.a",
        options.event_pipe ? "libeventpipe-enabled.a" : "libeventpipe-disabled.a",
        "libstandalonegc-disabled.a",
        "libaotminipal.a",
        "libstdc++compat.a",
        "libz.a",
        "libbrotlienc.a",
        "libbrotlidec.a",
        "libbrotlicommon.a",
    };
    if (const char* more = linux_system(options.runtime_identifier).own_archive) archives.emplace_back(more);
    for (fs::path& archive : archives) archive = options.pack.native / archive;
    return archives;
}

llvm::file_magic kind_of_file(const std::string& path) {
    llvm::file_magic kind;
    if (const std::error_code error = llvm::identify_magic(path, kind)) throw Error(path + ": " + error.message());
    return kind;
}

// A shared library that has no soname would be loaded by the path that the linker was given, so it is given only a
// name. The loader then looks for it beside the output too.
void add_native_library(std::vector<std::string>& words, const fs::path& path) {
    if (kind_of_file(path) != llvm::file_magic::elf_shared_object) return words.push_back(fs::absolute(path));
    words.insert(words.end(), {"-L", fs::absolute(path).parent_path(), "-l:" + path.filename().string()});
    if (!llvm::is_contained(words, kSearchBeside)) words.emplace_back(kSearchBeside);
}

// Only the exports are visible, so each library in a process binds to its own runtime. That runtime cannot be unloaded.
std::vector<std::string> shared_library_flags(const fs::path& script, const Options& options) {
    write_file(script, "{ global: \"" + llvm::join(options.exports, "\"; \"") + "\"; local: *; };\n");
    return {"-shared", "-soname", options.library_name, "--version-script",
            script,    "-zdefs",  "-znodelete",         "-zstart-stop-visibility=hidden"};
}

// A debugger steps into whatever has lines, and nearly every statement calls one of the runtime's assembly routines.
std::vector<std::string> debug_flags(const fs::path& script, const Options& options) {
    if (!options.keep_debug_sections) return {options.keep_symbols ? "--strip-debug" : "--strip-all"};
    write_file(script, "OVERWRITE_SECTIONS { /DISCARD/ : { *libRuntime.*.a:*.S.o(.debug_*) } }\n");
    return {"--script", script};
}

void link_module(const fs::path& object, const fs::path& output, const Options& options) {
    const LinuxSystem& system = linux_system(options.runtime_identifier);
    const auto [libc, gcc] = find_c_library(system, options.sysroot);
    std::vector<std::string> words = {"ld.lld", "-o", output, "-m", system.emulation};
    const bool is_program = options.kind == Kind::Executable;
    const fs::path bootstrapper = options.pack.native / (is_program ? "libbootstrapper.o" : kLibraryBootstrapper);
    if (is_program) {
        words.insert(words.end(), {"-pie", "--dynamic-linker", system.loader, libc / "Scrt1.o"});
    } else {
        ElfMembers(std::array{object, bootstrapper}, {}, runtime_archives(options)).check_exports(options.exports);
        llvm::append_range(words, shared_library_flags(fs::path(object).replace_filename("exports.map"), options));
    }
    llvm::append_range(words, kFlags);
    if (!options.sysroot.empty()) words.push_back("--sysroot=" + options.sysroot.string());
    llvm::append_range(words, debug_flags(fs::path(object).replace_filename("debug.ld"), options));
    if (options.threads != 0) words.push_back("--threads=" + std::to_string(options.threads));

    words.insert(words.end(), {libc / "crti.o", gcc / "crtbeginS.o", object, bootstrapper});
    for (const std::string& path : options.native_libraries) add_native_library(words, path);
    llvm::append_range(words, runtime_archives(options));
    words.insert(words.end(),
                 {"-L", libc, "--as-needed", "-lm", "-lc", gcc / "libgcc.a", gcc / "crtendS.o", libc / "crtn.o"});
    run_lld(words);
}

// The bootstrapper has only a constructor, so no symbol would pull it out of an archive: it joins the exports' object.
void make_static_library(const fs::path& object, const fs::path& output, const Options& options) {
    const fs::path joined = fs::path(object).replace_filename("managed.o");
    std::vector<std::string> words = {"ld.lld", "-r", "-o", joined, object, options.pack.native / kLibraryBootstrapper};
    std::vector<fs::path> archives;
    for (const std::string& path : options.native_libraries)
        if (kind_of_file(path) == llvm::file_magic::archive)
            archives.emplace_back(path);
        else
            words.push_back(fs::absolute(path));
    run_lld(words);
    const ElfMembers members(std::array{joined}, archives, runtime_archives(options));
    members.check_exports(options.exports);
    members.write_static_library(output, options);
}

} // namespace

void check_linux(const Options& options) {
    if (options.kind != Kind::StaticLibrary) {
        find_c_library(linux_system(options.runtime_identifier), options.sysroot);
        return;
    }
    for (const std::string& path : options.native_libraries)
        if (const llvm::file_magic kind = kind_of_file(path);
            kind != llvm::file_magic::archive && kind != llvm::file_magic::elf_relocatable)
            throw Error(path + ": only objects and archives can become part of a static library"
                               "\n  leave it out, and link it into the program that uses the library");
}

void link_elf(const fs::path& object, const fs::path& output, const Options& options) {
    (options.kind == Kind::StaticLibrary ? make_static_library : link_module)(object, output, options);
}

} // namespace aotc::link
