// Runs LLD in this process.
#pragma once

#include <string>
#include <vector>

namespace aotc::link {

// The first word picks the driver, as it would on a command line. Throws Error with the linker's messages.
void run_lld(const std::vector<std::string>& words);

} // namespace aotc::link
