// Runs an instrumented program for its profile.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace aotc {

struct TrainingRun {
    std::string text; // as the user wrote it
    std::vector<std::string> arguments;
};

// Splits and expands `text` as a shell would, but runs no shell. Throws std::invalid_argument for what would need one.
TrainingRun parse_training_run(const std::string& text);

// Runs `program` in the current folder, and has it write the new file `profile`. Its output is kept beside that, and
// shown only in the InputError that is thrown if the run fails.
void train(const std::filesystem::path& program, const TrainingRun& run, const std::filesystem::path& profile);

} // namespace aotc
