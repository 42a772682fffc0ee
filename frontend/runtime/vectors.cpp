#include "frontend/runtime/vectors.h"

#include "frontend/types/type_system.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr metadata::QualifiedName kVectors[] = {
    {"System.Runtime.Intrinsics", "Vector64`1"},
    {"System.Runtime.Intrinsics", "Vector128`1"},
    {"System.Runtime.Intrinsics", "Vector256`1"},
    {"System.Numerics", "Vector`1"},
    {"System.Numerics", "Vector4"},
    {"System.Numerics", "Quaternion"},
    {"System.Numerics", "Plane"},
};

// With the bytes of their vectors. Vector<T> has at least so many.
constexpr std::pair<llvm::StringLiteral, uint32_t> kClasses[] = {
    {"Vector64", 8}, {"Vector128", 16}, {"Vector256", 32}, {"Vector512", 64}, {"Vector", 16}};

constexpr std::string_view kSetPrefix = "System.Runtime.Intrinsics.";

const TypeDesc* outermost(const TypeDesc* type) {
    while (type->enclosing_type()) type = type->enclosing_type();
    return type;
}

bool fits_register(const TypeSystem& types, uint32_t size) {
    return size >= types.narrowest_vector && size <= types.widest_vector;
}

} // namespace

std::optional<Access> vector_access(const TypeDesc* type) {
    if (type->kind() != TypeKind::Struct || type->assembly() != type->system().core_library() ||
        !llvm::is_contained(kVectors, metadata::QualifiedName{type->name_space(), type->name()}) ||
        !fits_register(type->system(), type->size()))
        return std::nullopt;
    if (type->size() == size_of(Access::F64)) return Access::F64;
    return type->size() == size_of(Access::V128) ? Access::V128 : Access::V256;
}

std::optional<bool> is_accelerated(const TypeDesc* type) {
    if (type->assembly() != type->system().core_library()) return std::nullopt;
    const llvm::StringRef name = llvm::StringRef(type->name()).split('`').first;
    for (const auto& [known, size] : kClasses)
        if (name == known) return fits_register(type->system(), size);
    return std::nullopt;
}

bool is_instruction_set(const TypeDesc* type) {
    return type->assembly() == type->system().core_library() && outermost(type)->name_space().starts_with(kSetPrefix);
}

// Of the nested classes, only those for 64-bit operands come with their own.
const InstructionSet* find_instruction_set(const TargetFacts& target, const TypeDesc* type) {
    if (!is_instruction_set(type) || (type->enclosing_type() && type->name() != "X64" && type->name() != "Arm64"))
        return nullptr;
    type = outermost(type);
    for (const InstructionSet& set : target.instruction_sets)
        if (set.name == type->name() && set.family == type->name_space().substr(kSetPrefix.size())) return &set;
    return nullptr;
}

bool has_instruction_set(const TargetFacts& target, std::string_view name) {
    return llvm::any_of(target.instruction_sets, [&](const InstructionSet& set) {
        return set.name == name && (set.feature & ~target.required_cpu_features) == 0;
    });
}

} // namespace aotc
