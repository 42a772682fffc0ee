#include "aotc/reflection_training.h"

#include "aotc/child_process.h"
#include "aotc/output_file.h"
#include "frontend/profile/aprof.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

#include <set>

#include <unistd.h>

namespace aotc {
namespace {

namespace fs = std::filesystem;

std::string runtime_config(Knobs knobs) {
    knobs["System.StartupHookProvider.IsSupported"] = "true";
    knobs["System.Diagnostics.Tracing.EventSource.IsSupported"] = "true";
    knobs.erase("RUNTIME_IDENTIFIER");
    llvm::json::Object properties;
    for (const auto& [name, value] : knobs) properties[llvm::json::fixUTF8(name)] = llvm::json::fixUTF8(value);
    llvm::json::Object options{
        {"framework", llvm::json::Object{{"name", "Microsoft.NETCore.App"}, {"version", "10.0.0"}}},
        {"configProperties", std::move(properties)}};
    return llvm::formatv("{0}", llvm::json::Value(llvm::json::Object{{"runtimeOptions", std::move(options)}}));
}

} // namespace

std::vector<std::string> learn_reflection(const BuildOptions& options, const CompileRequest& request,
                                          const fs::path& support_assembly,
                                          llvm::function_ref<void(const std::string&)> warn) {
    const fs::path folder = support_assembly.parent_path();
    const fs::path config = folder / "jit.runtimeconfig.json", references = folder / "jit.references";
    const fs::path output = folder / "jit.records", log = folder / "jit.log";
    const auto absolute = [](const std::string& path) { return fs::absolute(path).string(); };
    OutputFile(config).write(runtime_config(request.knobs));
    OutputFile(references).write(llvm::join(llvm::map_range(request.references, absolute), "\n"));
    const std::string program = absolute(request.entry_assembly);
    const std::vector<std::string> settings = {"DOTNET_STARTUP_HOOKS=" + support_assembly.string(),
                                               "AOTC_REFERENCES=" + references.string(),
                                               "AOTC_REFLECTION_RECORDS=" + output.string()};

    const WorkingFolder working_folder(options.training_folder);
    std::set<std::string> records;
    // The run for the counts must still get all the input, so this one reads it only if it can be put back.
    const off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    for (const TrainingRun& run : options.training_runs) {
        std::vector<std::string> command = {"dotnet", "exec", "--runtimeconfig", config, program};
        llvm::append_range(command, run.arguments);
        fs::remove(output);
        const std::optional<std::string> failure = execute(command, settings, log, /*may_read_input=*/input_start >= 0);
        if (const auto file = llvm::MemoryBuffer::getFile(output.native()))
            for (const llvm::StringRef line : llvm::split((*file)->getBuffer().rtrim(), '\n')) records.emplace(line);
        else
            warn(llvm::formatv("nothing was learnt about reflection from the arguments \"{0}\": on the "
                               "JIT, `dotnet` {1}\n{2}  name what the program reflects over with --descriptor",
                               run.text, failure.value_or("ended abruptly"), quote_output(log))
                     .str());
    }
    if (input_start >= 0) lseek(STDIN_FILENO, input_start, SEEK_SET);
    return {records.begin(), records.end()};
}

void add_to_profile(const std::string& path, std::vector<std::string> records) {
    if (records.empty()) return;
    profile::Profile sum = profile::read_profile(path);
    sum.add({.reflection = std::move(records)});
    OutputFile(path).write(profile::encode_aprof(sum));
}

} // namespace aotc
