// Runs another program during a build: the user's, or `dotnet`.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace aotc {

// `settings` are NAME=VALUE, over this process's environment. All output goes to the file `log`. Returns how the
// program failed, if it did.
std::optional<std::string> execute(const std::vector<std::string>& command, const std::vector<std::string>& settings,
                                   const std::string& log, bool may_read_input = true);

// The end of the log, as lines to put in a message.
std::string quote_output(const std::string& log);

} // namespace aotc
