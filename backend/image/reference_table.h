// The runtime's maps hold no relocations, only indexes into a table of relative addresses.
#pragma once

#include "backend/object/chunk.h"

#include <llvm/ADT/DenseMap.h>

namespace aotc {

class ReferenceTable {
public:
    uint32_t index_of(Label target, int32_t addend = 0) {
        const auto [entry, is_new] = indexes_.try_emplace({uint32_t(target), addend}, indexes_.size());
        if (is_new) table_.relative(target, addend);
        return entry->second;
    }
    [[nodiscard]] const Chunk& table() const { return table_; }

private:
    llvm::DenseMap<std::pair<uint32_t, int32_t>, uint32_t> indexes_;
    Chunk table_;
};

} // namespace aotc
