#pragma once

#include <cstdint>
#include <string_view>

namespace aotc {

enum class ExitStatus : uint8_t { Done, Failed, WrongUsage, Bug };

inline constexpr std::string_view kBugAdvice =
    "  this is a bug in aotc: please report it with the command line and the assemblies; -O0 may avoid it\n";

} // namespace aotc
