// The hash code in a MethodTable. The type loader computes the same from a type's parts when it searches the maps, so
// a wrong one shows only as a type that cannot be found.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstdint>
#include <string_view>

namespace aotc {

class TypeDesc;

class TypeHashes {
public:
    uint32_t of(const TypeDesc* type);

private:
    uint32_t compute(const TypeDesc* type);

    llvm::DenseMap<const TypeDesc*, uint32_t> known_;
};

// `name` is UTF-8; its UTF-16 units are hashed.
uint32_t runtime_name_hash(std::string_view name);

} // namespace aotc
