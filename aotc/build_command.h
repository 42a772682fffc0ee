// The command lines of `aotc build`, and of `aotc record` and `aotc why`, which take the same inputs.
#pragma once

#include <string>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
}

namespace aotc {

// `response_files` are those that the command line came from.
void add_build_command(CLI::App& app, const std::vector<std::string>& response_files);
void add_record_command(CLI::App& app);
void add_why_command(CLI::App& app);

} // namespace aotc
