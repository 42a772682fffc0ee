// Tells Make or Ninja which files a build read, so that it runs again exactly when one of them changes.
#pragma once

#include "aotc/build.h"
#include "aotc/output_file.h"

#include <filesystem>
#include <string>
#include <vector>

namespace aotc {

class Depfile {
public:
    // Made before the build starts. Throws InputError now if the file could not be written later.
    explicit Depfile(const BuildOptions& options);

    // `assemblies` are those that the compiler opened. Throws InputError.
    void publish(const std::vector<std::string>& assemblies, const std::filesystem::path& scratch);

private:
    struct TrainingFile {
        std::filesystem::path path;
        std::filesystem::file_time_type changed;
    };

    [[nodiscard]] std::vector<std::filesystem::path> inputs(const std::vector<std::string>& assemblies,
                                                            const std::filesystem::path& scratch) const;

    const BuildOptions& options_;
    OutputFile file_;
    std::vector<TrainingFile> training_files_; // the arguments of training runs that name files
};

} // namespace aotc
