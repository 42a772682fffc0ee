// The command line of `aotc build`. Whatever is wrong with the words alone is found here, and is wrong usage.
#pragma once

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
}

namespace aotc {

void add_build_command(CLI::App& app);

} // namespace aotc
