// `aotc profile show` and `aotc profile merge`.
#pragma once

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
}

namespace aotc {

void add_profile_command(CLI::App& app);

} // namespace aotc
