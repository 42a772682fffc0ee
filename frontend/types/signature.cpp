// Substitution, hashing and printing of method signatures.
#include "frontend/types/signature.h"

#include "frontend/types/names.h"
#include "frontend/types/type_system.h"

namespace aotc {

bool Signature::has_convention_modifier(std::string_view name) const {
    constexpr std::string_view kPrefix = "CallConv";
    return llvm::any_of(modifiers, [&](const CustomModifier& modifier) {
        const TypeDesc* type = modifier.type;
        return type && modifier.position == 0 && modifier.depth == 0 && type->name_space() == kCompilerServices &&
               type->name().starts_with(kPrefix) && type->name().substr(kPrefix.size()) == name;
    });
}

Signature Signature::substitute(const GenericContext& context) const {
    Signature copy = *this;
    copy.result = result->substitute(context);
    for (const TypeDesc*& parameter : copy.parameters) parameter = parameter->substitute(context);
    for (CustomModifier& modifier : copy.modifiers)
        if (modifier.type) modifier.type = modifier.type->substitute(context);
    return copy;
}

uint64_t Signature::stable_hash() const {
    uint64_t shape = has_this | explicit_this << 1 | unsigned(convention) << 2 | generic_parameter_count << 8;
    uint64_t hash = hash_types(combine_hashes(shape, result->stable_hash()), parameters);
    for (const CustomModifier& modifier : modifiers) {
        hash = combine_hashes(hash, uint64_t(modifier.position) << 32 | modifier.depth << 8 | unsigned(modifier.kind));
        hash = combine_hashes(hash, modifier.type ? modifier.type->stable_hash() : uint64_t(modifier.convention));
    }
    return hash;
}

std::string Signature::to_string() const { return result->full_name() + '(' + join_names(parameters) + ')'; }

} // namespace aotc
