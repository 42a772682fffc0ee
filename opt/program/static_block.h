// The collector finds static references only as the fields of heap objects. The program has one such object for the GC
// static areas of all its types, and one in each thread for their thread static areas.
#pragma once

#include "frontend/types/layout.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>

namespace aotc {

// Offsets count from the object's MethodTable pointer, so the first area is at layout::kFirstField.
class StaticBlock {
public:
    StaticBlock(llvm::ArrayRef<const TypeDesc*> types, StaticArea area);

    [[nodiscard]] uint32_t offset_of(const TypeDesc* type) const;
    // As of a class: the size is the end of the last area.
    [[nodiscard]] const Layout& layout() const { return layout_; }
    // For its MethodTable: with the header, rounded up, and no less than the smallest object.
    [[nodiscard]] uint32_t base_size() const;

private:
    llvm::DenseMap<const TypeDesc*, uint32_t> offsets_;
    Layout layout_;
};

} // namespace aotc
