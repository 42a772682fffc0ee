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

// Makes `folder` the current one while it lives, unless it is empty. Throws InputError.
class WorkingFolder {
public:
    explicit WorkingFolder(const std::string& folder);
    WorkingFolder(const WorkingFolder&) = delete;
    WorkingFolder& operator=(const WorkingFolder&) = delete;
    ~WorkingFolder();

private:
    std::filesystem::path earlier_;
};

// Splits and expands `text` as a shell would, but runs no shell. Throws std::invalid_argument for what would need one.
std::vector<std::string> split_words(const std::string& text);

// Where an instrumented `output` writes unless it is told otherwise: beside itself, or, if it is for another kind of
// machine, in whatever folder it is run from.
std::string default_profile_path(const std::string& output, const std::string& runtime_identifier);

// Throws InputError unless a program for the target can be started here: by itself, or through a runner that exists.
void check_runner(const std::vector<std::string>& runner, const std::string& runtime_identifier);

// Runs `program` in the current folder, through `runner` if that has words, and has it write the new file `profile`.
// Its output is kept beside that, and shown only in the InputError that is thrown if the run fails.
void train(const std::vector<std::string>& runner, const std::filesystem::path& program, const TrainingRun& run,
           const std::filesystem::path& profile);

} // namespace aotc
