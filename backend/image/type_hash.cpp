#include "backend/image/type_hash.h"

#include "frontend/types/type_system.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ConvertUTF.h>

#include <bit>

namespace aotc {

namespace {

constexpr uint32_t mix(uint32_t hash, int rotation, uint32_t value) {
    return (hash + std::rotl(hash, rotation)) ^ value;
}

std::string qualified_name(const TypeDesc* type) {
    std::string name(type->name_space());
    if (!name.empty()) name += '.';
    return name.append(type->name());
}

} // namespace

uint32_t runtime_name_hash(std::string_view name) {
    llvm::SmallVector<llvm::UTF16, 128> units;
    if (!llvm::convertUTF8ToUTF16String(name, units))
        throw InputError("the type name '" + std::string(name) + "' is not valid UTF-8");
    uint32_t lanes[2] = {0x6DA3B944, 0};
    for (size_t i = 0; i < units.size(); ++i) lanes[i % 2] = mix(lanes[i % 2], 5, units[i]);
    return mix(lanes[0], 8, 0) ^ mix(lanes[1], 8, 0);
}

uint32_t TypeHashes::of(const TypeDesc* type) {
    if (auto found = known_.find(type); found != known_.end()) return found->second;
    uint32_t hash = compute(type);
    known_[type] = hash;
    return hash;
}

uint32_t TypeHashes::compute(const TypeDesc* type) {
    auto instantiate = [&](uint32_t hash, TypeList arguments) {
        for (const TypeDesc* argument : arguments) hash = mix(hash, 13, of(argument));
        return mix(hash, 15, 0);
    };
    switch (type->kind()) {
    case TypeKind::Vector: return instantiate(runtime_name_hash("System.Array`1"), type->element());
    case TypeKind::MdArray:
        return instantiate(runtime_name_hash("System.MDArrayRank" + std::to_string(type->rank()) + "`1"),
                           type->element());
    case TypeKind::Pointer: return mix(of(type->element()), 5, 0x12D0);
    case TypeKind::ByRef: return mix(of(type->element()), 7, 0x4C85);
    case TypeKind::FunctionPointer: return instantiate(of(type->signature().result), type->signature().parameters);
    default: break;
    }
    require(type->is_named(), "a generic parameter has no MethodTable");
    if (type->is_instantiation()) return instantiate(of(type->definition()), type->arguments());
    uint32_t hash = runtime_name_hash(qualified_name(type));
    return type->enclosing_type() ? mix(of(type->enclosing_type()), 11, hash) : hash;
}

} // namespace aotc
