// The file that a build makes. It is written under a temporary name and renamed, so a failed or interrupted build
// leaves an earlier one as it was, and a running copy is not disturbed.
#pragma once

#include "aotc/cleanup.h"

#include <filesystem>
#include <string>

namespace aotc {

class OutputFile {
public:
    // Throws InputError now if the file could not be written later.
    explicit OutputFile(std::filesystem::path path);

    // Copies `file` to a temporary name beside the output, in place of any earlier draft, and returns that name.
    const std::filesystem::path& draft(const std::filesystem::path& file);
    // Makes a copy of `file` the output.
    void publish(const std::filesystem::path& file);

private:
    [[noreturn]] void fail(const std::string& cause) const;

    std::filesystem::path path_;
    TemporaryPath draft_;
};

} // namespace aotc
