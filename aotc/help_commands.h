// What aotc says about itself: the examples in --help, `aotc manual` and `aotc completion`.
#pragma once

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
}

namespace aotc {

// Comes after all other commands, whose help it completes.
void add_help_commands(CLI::App& app);

} // namespace aotc
