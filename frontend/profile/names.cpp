#include "frontend/profile/names.h"

#include "frontend/types/names.h"

#include <llvm/ADT/StringExtras.h>

namespace aotc::profile {
namespace {

std::string shared_names(TypeList types) {
    std::string text;
    for (const TypeDesc* type : types) {
        if (!text.empty()) text += ',';
        if (type->is_reference_type()) {
            text += "System.__Canon";
        } else if (type->is_instantiation()) {
            const std::string name = type->full_name();
            text.append(name, 0, name.size() - join_names(type->arguments()).size() - 1);
            text += shared_names(type->arguments()) + '>';
        } else {
            text += type->full_name();
        }
    }
    return text;
}

std::string join_arguments(const MethodDesc* method, std::string (*join)(TypeList)) {
    const auto [of_owner, own] = method->context();
    return of_owner.empty() && own.empty() ? "" : join(of_owner) + ';' + join(own);
}

} // namespace

std::string definition_name(const MethodDesc* method) {
    const MethodDesc* definition = method->definition();
    std::string name = definition->owner()->full_name().append("::").append(definition->name());
    if (definition->is_generic()) name += '`' + std::to_string(definition->generic_parameter_count());
    if (definition->is_synthetic()) name += '$'; // it may stand in for a method of the same name
    const Signature& signature = definition->signature();
    return name + '(' + join_names(signature.parameters) + "):" + signature.result->full_name();
}

std::string instantiation_name(const MethodDesc* method) { return join_arguments(method, join_names); }

std::string shared_instantiation_name(const MethodDesc* method) { return join_arguments(method, shared_names); }

std::string without_ordinals(std::string_view name) {
    constexpr llvm::StringLiteral kBeforeOrdinal[] = {">b__", ">d__", "c__DisplayClass", "|"};
    std::string plain;
    plain.reserve(name.size());
    for (const char character : name) {
        const auto precedes = [&](llvm::StringRef marker) { return llvm::StringRef(plain).ends_with(marker); };
        if (!llvm::isDigit(character) || llvm::none_of(kBeforeOrdinal, precedes)) plain += character;
    }
    return plain;
}

} // namespace aotc::profile
