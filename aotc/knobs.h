// The feature switches and runtime knobs that a program is built with: the SDK's defaults for PublishAot, overlaid by
// the program's runtimeconfig.json.
#pragma once

#include "frontend/runtime/runtime.h"
#include "opt/options.h"

#include <llvm/ADT/StringRef.h>

#include <filesystem>
#include <string_view>

namespace aotc {

// Throws InputError if the entry assembly has a runtimeconfig.json that cannot be read.
Knobs program_knobs(const std::filesystem::path& entry_assembly, const TargetFacts& target, OptLevel level);

// True and false, in any case, become the lower-case words that switches are compared with.
std::string knob_text(llvm::StringRef value);

bool is_switched_on(const Knobs& knobs, std::string_view name);

} // namespace aotc
