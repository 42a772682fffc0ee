// Which assemblies a program may use, and which copy counts where several have one name. The answer is the one that
// `dotnet` would give: the framework's copy, unless the application brings a higher version.
#pragma once

#include "link/pack.h"

#include <llvm/ADT/ArrayRef.h>

#include <filesystem>
#include <string>
#include <vector>

namespace aotc {

// Lists the references in order of precedence. Each of `named` is an assembly or a folder of them; InputError is thrown
// for one that is neither. Other files are hardly looked at, since most are never needed.
std::vector<std::string> find_references(const std::filesystem::path& entry_assembly, llvm::ArrayRef<std::string> named,
                                         const link::Pack& pack);

} // namespace aotc
