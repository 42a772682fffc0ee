#pragma once

#include <filesystem>
#include <string_view>

namespace aotc::link {

// Throws Error if the file cannot be written. LLVM's writeToOutput would end the process on a full disk.
void write_file(const std::filesystem::path& path, std::string_view bytes);

} // namespace aotc::link
