// What reflection reads: the metadata blob, the maps between it and the MethodTables, and the handles of `ldtoken`.
#pragma once

#include "backend/image/image_builder.h"

namespace aotc {

void define_method_handle(ImageBuilder& image, const Symbol* symbol);
void define_field_handle(ImageBuilder& image, const Symbol* symbol);

// Wants what reflection can find from the type's MethodTable, although no code refers to it.
void keep_for_reflection(ImageBuilder& image, const TypeDesc* type);

// Once every symbol is defined.
void add_reflection_data(ImageBuilder& image);

} // namespace aotc
