// A recorded build, from which `aotc replay` compiles the same methods again. It holds no IR, so any aotc can read it
// under any options: the methods are those that the entry assembly reaches. Assemblies are named by a hash of their
// content, and profiles are held whole.
#pragma once

#include "backend/driver/compile.h"

#include <filesystem>
#include <string>
#include <vector>

namespace aotc {

// `options` are the words that made request.code. Throws InputError.
void write_collection(const CompileRequest& request, const std::vector<std::string>& options,
                      const std::filesystem::path& path);

struct Collection {
    CompileRequest request; // with default code options
    std::vector<std::string> options;
};

// An assembly is looked for in `folders`, beside the collection, where it was, and in the runtime pack. The profiles
// are written to `scratch`. Throws InputError, also if no file has an assembly's hash.
Collection read_collection(const std::filesystem::path& path, const std::vector<std::string>& folders,
                           const std::filesystem::path& scratch);

} // namespace aotc
