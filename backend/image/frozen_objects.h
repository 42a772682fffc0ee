// Objects that exist from the start. They lie end to end in a section of their own, which start-up registers with the
// collector as a segment that is never moved or traced. It is writable, as locks and hash codes use the headers.
#pragma once

#include "backend/image/image_builder.h"

namespace aotc {

void define_string_literal(ImageBuilder& image, const Symbol* symbol);
void define_runtime_type(ImageBuilder& image, const Symbol* symbol);
void define_singleton(ImageBuilder& image, const Symbol* symbol);

// Closes the segment, and lists it in the module header.
void add_frozen_segment(ImageBuilder& image);

} // namespace aotc
