#include "link/coff_link.h"

#include "link/archive.h"
#include "link/error.h"
#include "link/lld.h"
#include "link/windows_shim.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <array>

namespace aotc::link {
namespace {

namespace fs = std::filesystem;

constexpr std::array kFlags = {
    "/lldignoreenv", "/machine:x64",
    "/nodefaultlib", // the pack's objects ask for Microsoft's C runtime
    "/manifest:no",  "/opt:ref,icf", "/merge:.managedcode=.text", "/brepro",
};
constexpr std::array kProgramFlags = {"/subsystem:console", "/entry:wmainCRTStartup", "/noimplib",
                                      "/stack:1572864"}; // what .NET gives each thread

// As Debian, Fedora and LLVM's MinGW toolchain lay them out.
constexpr std::array kImportFolders = {"usr/x86_64-w64-mingw32/lib", "usr/x86_64-w64-mingw32/sys-root/mingw/lib",
                                       "x86_64-w64-mingw32/lib"};
// For the runtime and for CoreLib's P/Invokes.
constexpr std::array kImportLibraries = {"libucrt.a",     "libkernel32.a", "libntdll.a",
                                         "libadvapi32.a", "libbcrypt.a",   "libole32.a"};

fs::path find_import_folder(const fs::path& sysroot) {
    for (const char* candidate : kImportFolders) {
        fs::path folder = (sysroot.empty() ? "/" : sysroot) / candidate;
        std::error_code ignored;
        if (llvm::all_of(kImportLibraries, [&](const char* file) { return fs::exists(folder / file, ignored); }))
            return folder;
    }
    if (!sysroot.empty())
        throw Error(llvm::formatv("{0}: not a sysroot for win-x64: it lacks MinGW-w64's import libraries, in {1}\n"
                                  "  install mingw-w64-x86-64-dev (Debian 12's name) in it, or on this system and "
                                  "leave out --sysroot",
                                  sysroot.string(), kImportFolders[0]));
    throw Error("cannot link for win-x64: MinGW-w64's import libraries are not installed\n"
                "  install mingw-w64-x86-64-dev (Debian 12's name), or name a tree that has them with --sysroot");
}

std::vector<fs::path> runtime_archives(const Options& options) {
    std::vector<fs::path> archives = {
        options.server_gc ? "Runtime.ServerGC.lib" : "Runtime.WorkstationGC.lib",
        options.event_pipe ? "eventpipe-enabled.lib" : "eventpipe-disabled.lib",
        "Runtime.VxsortDisabled.lib",
        "standalonegc-disabled.lib",
        "aotminipal.lib",
        "System.Globalization.Native.Aot.lib",
        "System.IO.Compression.Native.Aot.lib",
        "zlibstatic.lib",
        "brotlienc.lib",
        "brotlidec.lib",
        "brotlicommon.lib",
    };
    for (fs::path& archive : archives) archive = options.pack.native / archive;
    return archives;
}

// What every library holds beside the user's code.
std::vector<fs::path> library_runtime(const fs::path& folder, const Options& options) {
    std::vector<fs::path> files = {options.pack.native / "bootstrapperdll.obj",
                                   unpack_shim(ShimPart::CompilerSupport, folder)};
    llvm::append_range(files, runtime_archives(options));
    return files;
}

// The runtime's calls of a function that it imports would come to an export of that name.
void check_exports(const fs::path& folder, const Options& options) {
    const llvm::StringSet<> taken = global_names(library_runtime(folder, options));
    for (const std::string& name : options.exports)
        if (taken.contains(name) || taken.contains("__imp_" + name)) throw export_clash(name);
}

// `own_words` are the options and objects that the kind of output needs.
void link_image(const fs::path& object, const fs::path& output, const Options& options,
                llvm::ArrayRef<std::string> own_words) {
    std::vector<std::string> words = {"lld-link", "/out:" + output.string()};
    llvm::append_range(words, kFlags);
    if (options.keep_debug_sections)
        words.emplace_back("/debug:dwarf");
    else if (options.keep_symbols)
        words.emplace_back("/debug:symtab");
    if (options.threads != 0) words.push_back("/threads:" + std::to_string(options.threads));

    words.insert(words.end(), {object, unpack_shim(ShimPart::CompilerSupport, object.parent_path()),
                               unpack_shim(ShimPart::Module, object.parent_path())});
    llvm::append_range(words, own_words);
    for (const std::string& path : options.native_libraries) words.push_back(fs::absolute(path));
    llvm::append_range(words, runtime_archives(options));
    const fs::path imports = find_import_folder(options.sysroot);
    for (const char* library : kImportLibraries) words.push_back(imports / library);
    run_lld(words);
}

void link_executable(const fs::path& object, const fs::path& output, const Options& options) {
    std::vector<std::string> words = {unpack_shim(ShimPart::Program, object.parent_path()),
                                      options.pack.native / "bootstrapper.obj"};
    llvm::append_range(words, kProgramFlags);
    link_image(object, output, options, words);
}

// LLD writes the name of its output into the DLL and into the import library.
void link_dll(const fs::path& object, const fs::path& output, const Options& options) {
    std::vector<std::string> words = {"/dll", "/implib:" + import_library_of(output).string(),
                                      unpack_shim(ShimPart::Library, object.parent_path()),
                                      options.pack.native / "bootstrapperdll.obj", options.pack.native / "dllmain.obj"};
    for (const std::string& name : options.exports) words.push_back("/export:" + name);
    const fs::path named = object.parent_path() / "dll" / options.library_name;
    fs::create_directory(named.parent_path());
    link_image(object, named, options, words);
    fs::rename(named, output);
}

// The compiler's object names a symbol of the bootstrapper, which brings that out of the archive.
void make_static_library(const fs::path& object, const fs::path& output, const Options& options) {
    std::vector<fs::path> files = {object};
    llvm::append_range(files, options.native_libraries);
    llvm::append_range(files, library_runtime(object.parent_path(), options));
    write_archive(output, files);
}

} // namespace

fs::path import_library_of(const fs::path& output) { return fs::path(output).concat(".lib"); }

void check_windows(const Options& options) {
    if (options.kind != Kind::StaticLibrary) find_import_folder(options.sysroot);
}

void link_coff(const fs::path& object, const fs::path& output, const Options& options) {
    if (options.kind == Kind::Executable) return link_executable(object, output, options);
    check_exports(object.parent_path(), options);
    (options.kind == Kind::SharedLibrary ? link_dll : make_static_library)(object, output, options);
}

} // namespace aotc::link
