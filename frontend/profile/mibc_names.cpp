#include "frontend/profile/mibc_names.h"

#include "frontend/types/names.h"
#include "frontend/types/recursion_guard.h"

namespace aotc::profile {
namespace {

using metadata::BlobReader;
using metadata::ElementType;
using metadata::Table;
using metadata::Token;

constexpr const char* kSignature = "a signature";

// From ElementType::Void on.
constexpr std::string_view kPrimitives[] = {"Void",  "Boolean", "Char",  "SByte",  "Byte",   "Int16",  "UInt16",
                                            "Int32", "UInt32",  "Int64", "UInt64", "Single", "Double", "String"};

std::string bracketed(const std::string& arguments) { return arguments.empty() ? "" : '<' + arguments + '>'; }

} // namespace

std::string MibcNames::type(Token token) {
    if (const auto known = types_.find(token.value); known != types_.end()) return known->second;
    if (token.table() != Table::TypeSpec) return types_[token.value] = definition(token, true);
    BlobReader blob = module_.reader(module_.type_spec(token.row()), kSignature);
    return types_[token.value] = read_type(blob);
}

std::string MibcNames::target(Token token) {
    const auto [member, arguments] = method(token);
    return type(member.parent).append("::").append(member.name) + bracketed(arguments);
}

MethodCounts MibcNames::identify(Token token) {
    const auto [member, arguments] = method(token);
    std::string owner = type(member.parent);
    std::string owner_arguments;
    if (member.parent.table() == Table::TypeSpec) {
        BlobReader blob = module_.reader(module_.type_spec(member.parent.row()), kSignature);
        if (ElementType(blob.u8()) == ElementType::GenericInst) {
            blob.skip(1);
            owner = definition(blob.type_token(), true);
            owner_arguments = read_types(blob, blob.compressed());
        }
    }
    BlobReader blob = module_.reader(member.signature, kSignature);
    const Signature signature = read_signature(blob);
    std::string name = owner.append("::").append(member.name);
    if (signature.generic_parameter_count != 0) name += '`' + std::to_string(signature.generic_parameter_count);
    return {.definition = name + '(' + signature.parameters + "):" + signature.result,
            .instantiation = owner_arguments.empty() && arguments.empty() ? "" : owner_arguments + ';' + arguments};
}

MibcNames::Method MibcNames::method(Token token) {
    std::string arguments;
    if (token.table() == Table::MethodSpec) {
        const metadata::MethodSpecRow row = module_.method_spec(token.row());
        BlobReader blob = module_.reader(row.instantiation, kSignature);
        blob.skip(1);
        arguments = read_types(blob, blob.compressed());
        token = row.method;
    }
    if (token.table() != Table::MemberRef) module_.fail("the profile names something that is not a method");
    return {module_.member_ref(token.row()), std::move(arguments)};
}

std::string MibcNames::definition(Token token, bool keep_arity) {
    const RecursionGuard guard(module_, "a type");
    if (token.table() != Table::TypeRef) module_.fail("the profile names something that is not a type");
    const auto [scope, name, name_space] = module_.type_ref(token.row());
    return (scope.table() == Table::TypeRef ? definition(scope, keep_arity) + '+' : "") +
           qualified_name(name_space, keep_arity ? name : name.substr(0, name.rfind('`')));
}

// ECMA-335 II.23.2.12.
std::string MibcNames::read_type(BlobReader& blob) {
    const RecursionGuard guard(module_, kSignature);
    const auto code = ElementType(blob.u8());
    if (code >= ElementType::Void && code <= ElementType::String)
        return qualified_name("System", kPrimitives[size_t(code) - size_t(ElementType::Void)]);
    switch (code) {
    case ElementType::I: return "System.IntPtr";
    case ElementType::U: return "System.UIntPtr";
    case ElementType::Object: return "System.Object";
    case ElementType::TypedByRef: return "System.TypedReference";
    case ElementType::ValueType:
    case ElementType::Class: return definition(blob.type_token(), true);
    case ElementType::Var: return '!' + std::to_string(blob.compressed());
    case ElementType::MVar: return "!!" + std::to_string(blob.compressed());
    case ElementType::Ptr: return read_type(blob) + '*';
    case ElementType::ByRef: return read_type(blob) + '&';
    case ElementType::SzArray: return read_type(blob) + "[]";
    case ElementType::Array: return read_array(blob);
    case ElementType::CModOpt:
    case ElementType::CModReqd: blob.type_token(); return read_type(blob);
    case ElementType::GenericInst: {
        blob.skip(1);
        const std::string name = definition(blob.type_token(), false);
        return name + bracketed(read_types(blob, blob.compressed()));
    }
    case ElementType::FnPtr: {
        const Signature signature = read_signature(blob);
        return (signature.is_unmanaged ? "unmanaged " : "") + signature.result + '(' + signature.parameters + ')';
    }
    default: blob.fail("holds an unknown kind of type");
    }
}

std::string MibcNames::read_types(BlobReader& blob, uint32_t count) {
    std::string names;
    for (uint32_t index = 0; index < count; ++index) names.append(index == 0 ? "" : ",").append(read_type(blob));
    return names;
}

std::string MibcNames::read_array(BlobReader& blob) {
    const std::string element = read_type(blob);
    const uint32_t rank = blob.array_rank();
    return element + '[' + (rank == 1 ? "*" : std::string(rank - 1, ',')) + ']';
}

MibcNames::Signature MibcNames::read_signature(BlobReader& blob) {
    constexpr uint8_t kConventionMask = 0x0F, kGeneric = 0x10;
    const uint8_t header = blob.u8();
    Signature signature{.generic_parameter_count = header & kGeneric ? blob.compressed() : 0,
                        .is_unmanaged = CallingConvention(header & kConventionMask) != CallingConvention::Managed};
    const uint32_t count = blob.compressed();
    signature.result = read_type(blob);
    signature.parameters = read_types(blob, count);
    return signature;
}

} // namespace aotc::profile
