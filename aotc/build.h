// One build, from the user's choices to the output: check what can be checked at once, train if asked, compile, link.
#pragma once

#include "aotc/training.h"
#include "frontend/runtime/runtime.h"
#include "opt/options.h"

#include <string>
#include <vector>

namespace aotc {

enum class OutputKind : uint8_t { Executable, StaticLibrary, Object, Collection };

struct BuildOptions {
    std::string input;
    std::string output;
    OutputKind kind = OutputKind::Executable;
    TargetFacts target;
    CodeOptions code;
    std::vector<std::string> code_words; // what `code` was read from, for a collection
    bool keep_debug_sections = false;
    unsigned threads = 0; // 0: all cores

    std::vector<std::string> references;
    std::string runtime_pack; // empty: the one in the NuGet cache
    std::string sysroot;      // empty: this system
    Knobs features;

    bool instrument = false;
    std::vector<std::string> profiles;
    std::vector<TrainingRun> training_runs;
    std::vector<std::string> runner; // the words before the program in a training run

    bool print_timings = false;
    std::string report; // empty: none
};

// Throws InputError, link::Error or CompilerBug.
void build(const BuildOptions& options);

} // namespace aotc
