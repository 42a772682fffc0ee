// A GCDesc tells the collector where an object's references are. It lies just below the MethodTable, so its words are
// given here going down: the first is at -8. It is empty for an object without references.
#pragma once

#include "backend/object/chunk.h"
#include "frontend/types/layout.h"

#include <llvm/ADT/SmallVector.h>

namespace aotc {

using GcDesc = llvm::SmallVector<int64_t, 8>;

// `fields` start `fields_offset` bytes after the object's MethodTable pointer.
GcDesc object_gc_desc(const Layout& fields, uint32_t fields_offset, uint32_t base_size);
GcDesc array_gc_desc(const Layout& element, uint32_t base_size);

// As it lies in memory, so that the MethodTable comes next.
Chunk encode_gc_desc(const GcDesc& words);

} // namespace aotc
