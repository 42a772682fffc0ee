// The resources embedded in the program's assemblies, and its satellite assemblies.
#pragma once

#include "backend/image/image_builder.h"

#include <memory>
#include <string>
#include <vector>

namespace aotc {

// The satellites of the assembly called `name`, whose file is `assembly`.
std::vector<std::string> satellite_paths(const std::string& assembly, std::string_view name);

// Adds the resources of each assembly that the metadata describes so far, if the program can read any. The satellites
// are in the metadata from then on, so the result must live until that is encoded.
[[nodiscard]] std::vector<std::unique_ptr<Assembly>> add_resources(ImageBuilder& image);

} // namespace aotc
