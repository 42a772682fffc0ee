// `aotc replay`: compiles a recorded collection again, with its own options and then the user's, and links nothing.
#pragma once

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
}

namespace aotc {

void add_replay_command(CLI::App& app);

} // namespace aotc
