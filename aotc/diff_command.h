// `aotc diff`: compares two reports, of builds or of diffs, method by method.
#pragma once

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
}

namespace aotc {

void add_diff_command(CLI::App& app);

} // namespace aotc
