// aotc carries the compiled profile_writer.cs within itself, so that the executable is all there is to install.
#pragma once

#include <filesystem>

namespace aotc {

// Writes the assembly into `folder`, and returns its path.
std::filesystem::path unpack_profile_writer(const std::filesystem::path& folder);

} // namespace aotc
