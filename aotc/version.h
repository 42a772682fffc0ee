// The version of aotc. CMakeLists.txt reads it from here, for the packages.
#pragma once

#include <string_view>

namespace aotc {

inline constexpr std::string_view kVersion = "0.1.0";

} // namespace aotc
