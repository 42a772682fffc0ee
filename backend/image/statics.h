// The storage of static fields.
#pragma once

#include "backend/image/image_builder.h"

namespace aotc {

// Defines both the type's PlainStatics and its ClassInitFlag, unless that has been done.
void define_plain_statics(ImageBuilder& image, const TypeDesc* type);
// These two also list their block in the module header.
void define_gc_statics(ImageBuilder& image, const Symbol* symbol);
void define_thread_statics(ImageBuilder& image, const Symbol* symbol);
void define_field_data(ImageBuilder& image, const Symbol* symbol);

} // namespace aotc
