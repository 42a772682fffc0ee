#include "aotc/project.h"

#include "aotc/child_process.h"
#include "aotc/cleanup.h"
#include "aotc/msbuild_files.h"
#include "aotc/progress.h"
#include "aotc/response_file.h"
#include "frontend/errors.h"
#include "link/files.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <array>

namespace aotc {
namespace {

namespace fs = std::filesystem;

// The build needs nothing but IL, so it asks NuGet for no host and no runtime. It leaves no server running, which
// would hold a build tool's pipes open.
constexpr std::array kMsbuildFlags = {"-restore",
                                      "-nologo",
                                      "-verbosity:quiet",
                                      "-terminalLogger:off",
                                      "-nodeReuse:false",
                                      "-p:UseSharedCompilation=false",
                                      "-p:SelfContained=false",
                                      "-p:UseAppHost=false",
                                      "-p:EnableRuntimePackDownload=false"};

bool is_project_file(const fs::path& path) {
    return llvm::is_contained({".csproj", ".fsproj", ".vbproj"}, llvm::StringRef(path.extension().c_str()).lower());
}

fs::path find_project_file(const fs::path& input) {
    std::error_code error;
    if (!fs::is_directory(input, error)) {
        if (!fs::is_regular_file(input, error))
            throw InputError(input.string() + ": there is no such project file\n  check the path");
        return input;
    }
    std::vector<std::string> names;
    for (const fs::path& path : fs::directory_iterator(input, error))
        if (is_project_file(path)) names.push_back(path.filename());
    if (names.size() == 1) return input / names.front();
    llvm::sort(names);
    throw InputError(input.string() + ": the folder holds " +
                     (names.empty() ? "no project file" : "several projects: " + llvm::join(names, ", ")) +
                     "\n  give aotc one project file, or the .dll that `dotnet build` makes");
}

// MSBuild splits a command line's properties at commas and semicolons, and drops their quotes.
std::string property_flag(llvm::StringRef property) {
    std::string flag = "-p:";
    for (const char c : property)
        flag += llvm::StringRef("%,;\"").contains(c) ? "%" + llvm::utohexstr(uint8_t(c)) : std::string(1, c);
    return flag;
}

// An imported file that is newer than the project's output would have the SDK compile it again.
void unpack_msbuild_files(const fs::path& folder, const fs::path& project) {
    for (const auto& [name, text] : msbuild_files()) {
        link::write_file(folder / name, {text.data(), text.size()});
        fs::last_write_time(folder / name, fs::last_write_time(project) - std::chrono::years(1));
    }
}

std::string text_of(const fs::path& path) {
    const auto file = llvm::MemoryBuffer::getFile(path.string());
    return file ? (*file)->getBuffer().rtrim("\n").str() : "";
}

void run_msbuild(const fs::path& project, const std::vector<std::string>& properties, const fs::path& scratch) {
    const auto dotnet = llvm::sys::findProgramByName("dotnet");
    if (!dotnet)
        throw InputError(project.string() + ": cannot build the project: `dotnet` is not on PATH\n"
                                            "  install the .NET 10 SDK, or give aotc an assembly");
    std::vector<std::string> words = {
        *dotnet, "msbuild", project, property_flag("AotcProject=" + project.string()),
        property_flag("CustomAfterMicrosoftCommonTargets=" + (scratch / "Aotc.Build.targets").string())};
    llvm::append_range(words, kMsbuildFlags);
    llvm::append_range(words, llvm::map_range(properties, property_flag));

    Progress progress(/*may_draw=*/true);
    progress.report("dotnet build");
    const std::string log = scratch / "build.log";
    const std::optional<std::string> failure = execute(words, {}, log, /*may_read_input=*/false);
    const std::string said = text_of(log);
    if (failure)
        throw InputError(project.string() + ": `dotnet build` failed\n" + (said.empty() ? "  it " + *failure : said));
    if (!said.empty()) progress.note(said);
    progress.finish(project.filename().string());
}

} // namespace

bool is_project(const std::string& input) {
    std::error_code ignored;
    return is_project_file(input) || fs::is_directory(input, ignored);
}

BuiltProject build_project(const std::string& input, const std::vector<std::string>& properties) {
    const fs::path found = fs::absolute(find_project_file(input));
    const fs::path project = fs::canonical(found.parent_path()) / found.filename();
    const ScratchFolder scratch;
    unpack_msbuild_files(scratch.path(), project);
    run_msbuild(project, properties, scratch.path());

    BuiltProject built{.assembly = text_of(scratch.path() / "assembly")};
    if (built.assembly.empty())
        throw InputError(project.string() + ": the project builds no assembly for .NET 10\n"
                                            "  give it Sdk=\"Microsoft.NET.Sdk\" and the target framework net10.0");
    built.options = expand_response_files({"@" + (scratch.path() / "options").string()}).words;
    for (const fs::path& path : fs::directory_iterator(scratch.path())) {
        if (path.extension() != ".inputs") continue;
        const std::string lines = text_of(path);
        for (const llvm::StringRef line : llvm::split(lines, '\n')) built.inputs.push_back(line.str());
    }
    return built;
}

} // namespace aotc
