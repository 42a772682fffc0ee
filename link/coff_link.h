// The link for Windows, with nothing from Microsoft's SDK: MinGW-w64's import libraries describe the system's DLLs, and
// windows_shim/ starts the program. The output needs only DLLs that are part of Windows 10.
#pragma once

#include "link/linker.h"

namespace aotc::link {

void check_windows(const Options& options);
void link_coff(const std::filesystem::path& object, const std::filesystem::path& output, const Options& options);

// Where the link of a DLL leaves its import library.
std::filesystem::path import_library_of(const std::filesystem::path& output);

} // namespace aotc::link
