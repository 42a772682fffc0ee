// Moves the symbols and debug sections of a linked ELF file into a file of their own, which debuggers find by the link
// that is left in their place.
#pragma once

#include <filesystem>

namespace aotc {

// Strips `linked` in place, and returns the file of symbols that it made beside it, which debuggers will look for under
// `name`. Throws std::system_error.
std::filesystem::path split_symbols(const std::filesystem::path& linked, const std::filesystem::path& name);

} // namespace aotc
