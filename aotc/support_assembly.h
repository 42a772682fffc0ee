// This folder's C#: the profile writer, the type builder, GC stress and the recorder of reflection. aotc carries it
// within itself, compiled, so that the executable is all there is to install.
#pragma once

#include <filesystem>

namespace aotc {

// Writes the assembly into `folder`, and returns its path.
std::filesystem::path unpack_support_assembly(const std::filesystem::path& folder);

} // namespace aotc
