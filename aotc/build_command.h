// The command lines of `aotc build`, and of `aotc record`, which takes the same inputs.
#pragma once

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
}

namespace aotc {

void add_build_command(CLI::App& app);
void add_record_command(CLI::App& app);

} // namespace aotc
