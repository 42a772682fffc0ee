// What the type system's own files share for naming things, to people and to hash tables.
#pragma once

#include "frontend/types/type_system.h"

#include <llvm/Support/xxhash.h>

namespace aotc {

inline constexpr std::string_view kCoreLibraryName = "System.Private.CoreLib";

inline uint64_t hash_name(uint64_t hash, std::string_view name) {
    return combine_hashes(hash, llvm::xxh3_64bits(llvm::StringRef(name)));
}

inline uint64_t hash_types(uint64_t hash, TypeList types) {
    for (const TypeDesc* type : types) hash = combine_hashes(hash, type->stable_hash());
    return hash;
}

std::string qualified_name(std::string_view name_space, std::string_view name);
std::string join_names(TypeList);

} // namespace aotc
