// The link for Linux. An executable is position-independent, and a library of either kind shows only its exports.
#pragma once

#include "link/linker.h"

namespace aotc::link {

void check_linux(const Options& options);
void link_elf(const std::filesystem::path& object, const std::filesystem::path& output, const Options& options);

} // namespace aotc::link
