#include "opt/program/static_block.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/types/type_system.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace aotc {

StaticBlock::StaticBlock(llvm::ArrayRef<const TypeDesc*> types, StaticArea area) {
    layout_.size = layout::kFirstField;
    layout_.alignment = kPointerSize; // the most that the heap gives
    for (const TypeDesc* type : types) {
        const Layout& statics = type->statics(area);
        const uint32_t start = llvm::alignTo(layout_.size, kPointerSize);
        offsets_[type] = start;
        for (const GcSlot slot : statics.gc_slots) layout_.gc_slots.push_back({start + slot.offset, slot.kind});
        layout_.size = start + statics.size;
    }
}

uint32_t StaticBlock::offset_of(const TypeDesc* type) const {
    const auto found = offsets_.find(type);
    require(found != offsets_.end(), "reachability did not see this use of static fields");
    return found->second;
}

uint32_t StaticBlock::base_size() const {
    constexpr uint32_t kHeaderSize = 8;
    constexpr uint32_t kSmallestObject = 24;
    return std::max<uint32_t>(kHeaderSize + llvm::alignTo(layout_.size, kPointerSize), kSmallestObject);
}

} // namespace aotc
