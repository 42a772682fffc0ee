// The resources embedded in the program's assemblies, and its satellite assemblies.
#pragma once

#include "backend/image/image_builder.h"

#include <memory>

namespace aotc {

// Adds the resources of each assembly that the metadata describes so far, if the program can read any. The satellites
// are in the metadata from then on, so the result must live until that is encoded.
[[nodiscard]] std::vector<std::unique_ptr<Assembly>> add_resources(ImageBuilder& image);

} // namespace aotc
