// Which of a program's assemblies come from the user's own projects and which from packages, as its deps.json says.
#pragma once

#include "opt/reflection/options.h"

#include <filesystem>

namespace aotc {

// Fills in `projects` and `packages`, unless the entry assembly has no such file. Throws InputError if it is malformed.
void read_dependencies(const std::filesystem::path& entry_assembly, ReflectionOptions& options);

} // namespace aotc
