// What the bootstrapper and CoreLib's start-up code read: the module header with its lists of initializers, and the
// runtime's configuration.
#pragma once

#include "backend/image/image_builder.h"

namespace aotc {

void add_initializer_lists(ImageBuilder& image);
void add_configuration(ImageBuilder& image);
// After all its rows.
void add_module_header(ImageBuilder& image);

} // namespace aotc
