// Places methods and unboxing stubs, and writes what the runtime finds through each unwind entry: a flags byte, the
// GC info and the EH clauses.
#pragma once

#include "backend/image/image_builder.h"

namespace aotc {

// Keeps the method, and wants all that it refers to. It is placed later, when the order of all methods is known.
void keep_method(ImageBuilder& image, const MethodDesc* method);
// In the order of method_order.h. The order of keeping, which breaks its ties, has callees near each other.
void place_methods(ImageBuilder& image);

void define_unboxing_stub(ImageBuilder& image, const Symbol* stub);

} // namespace aotc
