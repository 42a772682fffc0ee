// Static libraries.
#pragma once

#include <filesystem>
#include <span>

namespace aotc::link {

// Writes an archive of the object and of all members of the other archives, without dates or owners. Throws Error.
void write_archive(const std::filesystem::path& output, const std::filesystem::path& object,
                   std::span<const std::filesystem::path> archives);

} // namespace aotc::link
