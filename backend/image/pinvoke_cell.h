// The cells through which InteropHelpers.ResolvePInvoke binds a P/Invoke at its first call.
#pragma once

#include "backend/image/image_builder.h"

namespace aotc {

void define_pinvoke_cell(ImageBuilder& image, const Symbol* symbol);

} // namespace aotc
