// Learns what a program reflects over by running its assemblies on the JIT, with aotc/reflection_recorder.cs inside.
// A compiled program could not tell: it would stop at the first thing that it lacks, or not notice.
#pragma once

#include "aotc/build.h"
#include "backend/driver/compile.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace aotc {

// Makes each of the training runs, with the request's feature switches, so that libraries take the paths that they
// will in the compiled program. Returns the records of all, sorted. A run that fails gives a warning, and no records.
std::vector<std::string> learn_reflection(const BuildOptions& options, const CompileRequest& request,
                                          const std::filesystem::path& support_assembly,
                                          llvm::function_ref<void(const std::string&)> warn);

// Adds the records to the profile that a training run has written.
void add_to_profile(const std::string& path, std::vector<std::string> records);

} // namespace aotc
