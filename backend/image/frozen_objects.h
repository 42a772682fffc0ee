// Objects that exist from the start. They lie end to end in a section of their own, which start-up registers with the
// collector as a segment that is never moved or traced. It is writable, as locks and hash codes use the headers.
#pragma once

#include "backend/image/image_builder.h"

namespace aotc {

struct InitialBytes;

void define_string_literal(ImageBuilder& image, const Symbol* symbol);
void define_runtime_type(ImageBuilder& image, const Symbol* symbol);
void define_singleton(ImageBuilder& image, const Symbol* symbol);
void define_frozen_object(ImageBuilder& image, const Symbol* symbol);

// From the byte at `start` on.
void append_contents(ImageBuilder& image, const InitialBytes& contents, uint32_t start, Chunk& out);

// Closes the segment, and lists it in the module header.
void add_frozen_segment(ImageBuilder& image);

} // namespace aotc
