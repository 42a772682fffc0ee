// MethodTables, as CoreLib's Internal.Runtime.MethodTable reads them. A constructed type has a vtable and a finalizer.
// Any other is bare: it has all that casts and reflection read, and no slots, which tells reflection not to allocate
// it. None has a dispatch map or a sealed vtable, as interface calls go through ordinary slots.
#pragma once

#include "backend/image/gc_desc.h"
#include "backend/image/image_builder.h"

namespace aotc {

// What a MethodTable says, before it is laid out.
struct TableOutline {
    uint32_t flags = 0;
    uint32_t base_size = 0;
    GcDesc gc_desc;
    const TypeDesc* related = nullptr;
    TypeList interfaces;
    const MethodDesc* finalizer = nullptr;
};

TableOutline outline_method_table(const TypeDesc* type, bool is_constructed);

void define_method_table(ImageBuilder& image, const Symbol* symbol);

// The short MethodTable from which the runtime allocates a block of statics.
Label add_layout_table(ImageBuilder& image, const StaticBlock& block);

// Gives every MethodTable its writable word, which holds its frozen RuntimeType if the image has one.
void add_runtime_type_cells(ImageBuilder& image);

} // namespace aotc
