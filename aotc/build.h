// One build, from the user's choices to the output: check what can be checked at once, train if asked, compile, link.
#pragma once

#include "aotc/training.h"
#include "frontend/runtime/runtime.h"
#include "opt/options.h"

#include <string>
#include <vector>

namespace aotc {

enum class OutputKind : uint8_t { Executable, SharedLibrary, StaticLibrary, Object, Collection };

struct BuildOptions {
    std::string input;
    bool is_from_project = false; // `input` and the files beside it were built by this command
    std::string output;
    OutputKind kind = OutputKind::Executable;
    std::string header;      // a library's; empty: named after the output
    std::string soname;      // a shared library's; empty: the output's file name
    std::string symbol_file; // empty: the symbols stay in the output
    std::string depfile;     // empty: none
    TargetFacts target;
    CodeOptions code;
    std::vector<std::string> code_words; // what `code` was read from, for a collection
    bool strip = false;
    unsigned threads = 0; // 0: all cores

    std::vector<std::string> references;
    std::vector<std::string> native_libraries;
    std::vector<std::string> other_inputs; // response files, and a project's sources
    std::string runtime_pack;              // empty: the one in the NuGet cache
    std::string sysroot;                   // empty: this system
    Knobs features;
    std::vector<std::string> descriptors, root_assemblies;

    bool instrument = false;
    std::vector<std::string> profiles;
    std::vector<TrainingRun> training_runs;
    std::string saved_profile;       // empty: the training runs' profile is not kept
    std::string training_folder;     // empty: the current one
    std::vector<std::string> runner; // the words before the program in a training run

    bool print_timings = false;
    std::vector<std::string> reports;

    // The files that the build reads, other than assemblies.
    [[nodiscard]] std::vector<std::string> named_inputs() const;
    // The runtime configuration and the list of dependencies that lie beside the input, if it has them.
    [[nodiscard]] std::vector<std::string> companion_files() const;
    [[nodiscard]] bool is_library() const {
        return kind == OutputKind::SharedLibrary || kind == OutputKind::StaticLibrary;
    }
};

// These throw InputError, link::Error or CompilerBug.
void build(const BuildOptions& options);
// Compiles as a build would, writes no file, and prints what keeps the methods or types called `name` in the program.
void explain(const BuildOptions& options, const std::string& name);

} // namespace aotc
