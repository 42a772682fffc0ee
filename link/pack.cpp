#include "link/pack.h"

#include "link/error.h"
#include "link/files.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

namespace aotc::link {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

fs::path nuget_cache() {
    if (const auto chosen = llvm::sys::Process::GetEnv("NUGET_PACKAGES"); chosen && !chosen->empty()) return *chosen;
    llvm::SmallString<128> home;
    llvm::sys::path::home_directory(home);
    return fs::path(home.c_str()) / ".nuget/packages";
}

fs::path cached_package(const std::string& runtime_identifier) {
    return nuget_cache() / llvm::StringRef(pack_name(runtime_identifier)).lower() / kPackVersion;
}

std::string restore_project(const std::string& runtime_identifier) {
    return llvm::formatv(R"(<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
  <ItemGroup><PackageDownload Include="{0}" Version="[{1}]"/></ItemGroup>
</Project>
)",
                         pack_name(runtime_identifier), kPackVersion);
}

} // namespace

std::string pack_name(const std::string& runtime_identifier) {
    return "Microsoft.NETCore.App.Runtime.NativeAOT." + runtime_identifier;
}

Pack open_pack(const fs::path& folder, const std::string& runtime_identifier) {
    for (const fs::path& root : {folder / "runtimes" / runtime_identifier, folder}) {
        Pack pack{.native = root / "native", .library = root / "lib/net10.0"};
        if (is_file(pack.native / "System.Private.CoreLib.dll") && is_file(pack.library / "System.Runtime.dll"))
            return pack;
    }
    throw Error(llvm::formatv("{0}: not a runtime pack: native/System.Private.CoreLib.dll or lib/net10.0 is missing\n"
                              "  give --runtime-pack the folder of the unpacked package {1} {2}",
                              folder.string(), pack_name(runtime_identifier), kPackVersion));
}

std::optional<Pack> find_pack(const std::string& runtime_identifier) {
    const fs::path package = cached_package(runtime_identifier);
    // NuGet writes this file last, so a download that was cut short does not count.
    if (!is_file(package / ".nupkg.metadata")) return std::nullopt;
    return open_pack(package, runtime_identifier);
}

Pack restore_pack(const std::string& runtime_identifier, const fs::path& scratch) {
    const std::string failure = llvm::formatv("cannot restore {0} {1}", pack_name(runtime_identifier), kPackVersion);
    const auto dotnet = llvm::sys::findProgramByName("dotnet");
    if (!dotnet)
        throw Error(failure + ": `dotnet` is not on PATH\n"
                              "  install the .NET 10 SDK, or name a copy of the package with --runtime-pack");

    const std::string project = scratch / "pack.csproj", log = scratch / "restore.log", cache = nuget_cache();
    write_file(project, restore_project(runtime_identifier));
    // MSBuild would otherwise import files that it finds in the shared folders above the project.
    const int status =
        llvm::sys::ExecuteAndWait(*dotnet,
                                  {*dotnet, "restore", project, "--packages", cache, "--verbosity", "quiet",
                                   "--disable-build-servers", "-noAutoResponse", "-p:ImportDirectoryBuildProps=false",
                                   "-p:ImportDirectoryBuildTargets=false", "-p:ImportDirectoryPackagesProps=false"},
                                  std::nullopt, {{""}, {log}, {log}});
    if (const auto pack = status == 0 ? find_pack(runtime_identifier) : std::nullopt) return *pack;

    const auto output = llvm::MemoryBuffer::getFile(log);
    throw Error(llvm::formatv("{0}: `dotnet restore` failed\n{1}\n"
                              "  check the NuGet sources, or name a copy of the package with --runtime-pack",
                              failure, output ? (*output)->getBuffer().trim() : ""));
}

} // namespace aotc::link
