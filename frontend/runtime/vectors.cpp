#include "frontend/runtime/vectors.h"

#include "frontend/types/type_system.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr metadata::QualifiedName kVectors[] = {
    {"System.Runtime.Intrinsics", "Vector128`1"},
    {"System.Runtime.Intrinsics", "Vector256`1"},
    {"System.Numerics", "Vector`1"},
    {"System.Numerics", "Vector4"},
    {"System.Numerics", "Quaternion"},
    {"System.Numerics", "Plane"},
};

constexpr std::string_view kSetPrefix = "System.Runtime.Intrinsics.";

const TypeDesc* outermost(const TypeDesc* type) {
    while (type->enclosing_type()) type = type->enclosing_type();
    return type;
}

} // namespace

std::optional<Access> vector_access(const TypeDesc* type) {
    if (type->kind() != TypeKind::Struct || type->assembly() != type->system().core_library() ||
        !llvm::is_contained(kVectors, metadata::QualifiedName{type->name_space(), type->name()}) ||
        type->size() > type->system().widest_vector)
        return std::nullopt;
    return type->size() == size_of(Access::V128) ? Access::V128 : Access::V256;
}

bool is_instruction_set(const TypeDesc* type) {
    return type->assembly() == type->system().core_library() && outermost(type)->name_space().starts_with(kSetPrefix);
}

// Of the nested classes, only those for 64-bit operands come with their own.
const InstructionSet* find_instruction_set(const TargetFacts& target, const TypeDesc* type) {
    if (!is_instruction_set(type) || (type->enclosing_type() && type->name() != "X64")) return nullptr;
    type = outermost(type);
    for (const InstructionSet& set : target.instruction_sets)
        if (set.name == type->name() && set.family == type->name_space().substr(kSetPrefix.size())) return &set;
    return nullptr;
}

} // namespace aotc
