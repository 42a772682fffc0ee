// The objects of link/windows_shim/, which aotc carries within itself so that a build needs no C compiler.
#pragma once

#include <cstdint>
#include <filesystem>

namespace aotc::link {

// Each is a C file of that folder.
enum class ShimPart : uint8_t { CompilerSupport, Module, Program, Library };

// Writes the object into `folder`, and returns its path. Throws Error.
std::filesystem::path unpack_shim(ShimPart part, const std::filesystem::path& folder);

} // namespace aotc::link
