// The readable names of types, methods, fields and assemblies, as messages and symbols show them.
#include "frontend/types/names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/SHA1.h>

namespace aotc {
namespace {

// An instantiation shows its arguments instead of its arity.
std::string definition_name(const TypeDesc* type, bool keep_arity) {
    std::string_view name = keep_arity ? type->name() : type->name().substr(0, type->name().rfind('`'));
    const TypeDesc* enclosing = type->enclosing_type();
    return (enclosing ? definition_name(enclosing, keep_arity) + '+' : "") + qualified_name(type->name_space(), name);
}

std::string argument_list(TypeList arguments) { return arguments.empty() ? "" : '<' + join_names(arguments) + '>'; }

// The last eight bytes of the key's SHA-1, reversed (ECMA-335 II.6.3).
std::string public_key_token(metadata::Bytes key) {
    if (key.empty()) return "null";
    auto digest = llvm::SHA1::hash({key.data(), key.size()});
    std::vector<uint8_t> token(digest.rbegin(), digest.rbegin() + 8);
    return llvm::toHex(token, /*LowerCase=*/true);
}

} // namespace

std::string qualified_name(std::string_view name_space, std::string_view name) {
    return name_space.empty() ? std::string(name) : std::string(name_space).append(".").append(name);
}

std::string join_names(TypeList types) {
    std::string text;
    for (const TypeDesc* type : types) text.append(text.empty() ? "" : ",").append(type->full_name());
    return text;
}

std::string TypeDesc::full_name() const {
    switch (kind_) {
    case TypeKind::Vector: return element_->full_name() + "[]";
    case TypeKind::MdArray:
        return element_->full_name() + '[' + (rank() == 1 ? "*" : std::string(rank() - 1, ',')) + ']';
    case TypeKind::Pointer: return element_->full_name() + '*';
    case TypeKind::ByRef: return element_->full_name() + '&';
    case TypeKind::FunctionPointer: return (signature_->is_unmanaged() ? "unmanaged " : "") + signature_->to_string();
    case TypeKind::TypeParameter: return '!' + std::to_string(number_);
    case TypeKind::MethodParameter: return "!!" + std::to_string(number_);
    default: return definition_name(definition_, !is_instantiation()) + argument_list(arguments_);
    }
}

// Errors name methods, so this must work for one whose signature does not resolve.
std::string MethodDesc::full_name() const {
    std::string parameters;
    try {
        parameters = join_names(signature().parameters);
    } catch (const InputError&) {
        parameters = "?";
    }
    return owner_->full_name().append("::").append(name_) + argument_list(arguments_) + '(' + parameters + ')';
}

std::string FieldDesc::full_name() const { return owner_->full_name().append("::").append(name_); }

std::string Assembly::full_name() const {
    const metadata::AssemblyName& identity = module_.identity();
    return llvm::formatv("{0}, Version={1}.{2}.{3}.{4}, Culture={5}, PublicKeyToken={6}", identity.name, identity.major,
                         identity.minor, identity.build, identity.revision,
                         identity.culture.empty() ? "neutral" : identity.culture,
                         public_key_token(identity.public_key));
}

} // namespace aotc
