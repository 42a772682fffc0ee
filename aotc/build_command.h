// The command lines of `aotc build`, and of `aotc record` and `aotc why`, which take the same inputs.
#pragma once

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
}

namespace aotc {

void add_build_command(CLI::App& app);
void add_record_command(CLI::App& app);
void add_why_command(CLI::App& app);

} // namespace aotc
