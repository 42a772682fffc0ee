// The file that a build makes. It is written under a temporary name and renamed, so a failed or interrupted build
// leaves an earlier one as it was, and a running copy is not disturbed.
#pragma once

#include "aotc/cleanup.h"

#include <filesystem>
#include <string>

namespace aotc {

class OutputFile {
public:
    // Throws InputError now if the file could not be written later. `option` is the one that named it.
    explicit OutputFile(std::filesystem::path path, std::string option = "-o");

    // Copies `file` to a temporary name beside the output, in place of any earlier draft, and returns that name.
    const std::filesystem::path& draft(const std::filesystem::path& file);
    // Makes a copy of `file` the output.
    void publish(const std::filesystem::path& file);
    // Makes `text` the output.
    void write(std::string_view text);

private:
    void adopt_draft();
    [[noreturn]] void fail(const std::string& cause) const;

    std::filesystem::path path_;
    std::string option_;
    TemporaryPath draft_;
};

} // namespace aotc
