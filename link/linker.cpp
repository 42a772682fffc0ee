#include "link/linker.h"

#include "link/archive.h"
#include "link/error.h"

#include <lld/Common/Driver.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/CrashRecoveryContext.h>

#include <array>
#include <vector>

LLD_HAS_DRIVER(elf)

namespace aotc::link {
namespace {

namespace fs = std::filesystem;

constexpr std::array kFlags = {
    "-melf_x86_64",      "-pie",  "--dynamic-linker=/lib64/ld-linux-x86-64.so.2",
    "--gc-sections",
    "-znostart-stop-gc", // the bootstrapper finds managed code by its sections' __start_ and __stop_ symbols alone
    "--eh-frame-hdr",    // the runtime's unwinder aborts without it
    "-zrelro",           "-znow", "--hash-style=gnu",
    "--build-id",
};

std::vector<const char*> runtime_archives(const Options& options) {
    return {
        "libSystem.Native.a",
        "libSystem.Globalization.Native.a",
        "libSystem.IO.Compression.Native.a",
        "libSystem.Net.Security.Native.a",
        "libSystem.Security.Cryptography.Native.OpenSsl.a",
        options.server_gc ? "libRuntime.ServerGC.a" : "libRuntime.WorkstationGC.a",
        options.event_pipe ? "libeventpipe-enabled.a" : "libeventpipe-disabled.a",
        "libRuntime.VxsortDisabled.a",
        "libstandalonegc-disabled.a",
        "libaotminipal.a",
        "libstdc++compat.a",
        "libz.a",
        "libbrotlienc.a",
        "libbrotlidec.a",
        "libbrotlicommon.a",
    };
}

std::vector<std::string> command_line(const fs::path& object, const fs::path& output, const Options& options) {
    const auto& [libc, gcc] = options.c_library;
    std::vector<std::string> words = {"ld.lld", "-o", output};
    llvm::append_range(words, kFlags);
    if (!options.keep_debug_sections) words.emplace_back("--strip-debug");
    if (options.threads != 0) words.push_back("--threads=" + std::to_string(options.threads));

    words.insert(words.end(), {libc / "Scrt1.o", libc / "crti.o", gcc / "crtbeginS.o", object,
                               options.pack.native / "libbootstrapper.o"});
    for (const char* file : runtime_archives(options)) words.push_back(options.pack.native / file);
    words.insert(words.end(),
                 {"-L", libc, "--as-needed", "-lm", "-lc", gcc / "libgcc.a", gcc / "crtendS.o", libc / "crtn.o"});
    return words;
}

void run_linker(const std::vector<std::string>& words) {
    const auto arguments = llvm::map_to_vector(words, [](const std::string& word) { return word.c_str(); });
    std::string messages;
    llvm::raw_string_ostream stream(messages);

    // LLD meets some errors by exiting, which a recovery context turns into a return.
    llvm::CrashRecoveryContext::Enable();
    const lld::Result result = lld::lldMain(arguments, stream, stream, {{lld::Gnu, &lld::elf::link}});
    llvm::CrashRecoveryContext::Disable();
    if (result.retCode != 0) throw Error("the link failed\n" + llvm::StringRef(messages).trim().str());
}

} // namespace

void link_executable(const fs::path& object, const fs::path& output, const Options& options) {
    run_linker(command_line(object, output, options));
}

// The bootstrapper has only a constructor, so no symbol would pull it out of an archive: it joins the exports' object.
void make_static_library(const fs::path& object, const fs::path& output, const Options& options) {
    const fs::path joined = fs::path(object).replace_filename("managed.o");
    run_linker({"ld.lld", "-r", "-o", joined, object, options.pack.native / "libbootstrapperdll.o"});
    std::vector<fs::path> archives;
    for (const char* file : runtime_archives(options)) archives.push_back(options.pack.native / file);
    write_archive(output, joined, archives);
}

} // namespace aotc::link
