// A recursive descent over the grammar of ECMA-335 II.23.2.
#include "frontend/types/signature_reader.h"

#include "frontend/types/recursion_guard.h"
#include "frontend/types/type_system.h"

namespace aotc {
namespace {

using metadata::ElementType;

constexpr uint8_t kConventionMask = 0xF, kGeneric = 0x10, kHasThis = 0x20, kExplicitThis = 0x40;
constexpr uint8_t kFieldHeader = 6, kLocalsHeader = 7, kMethodSpecHeader = 10;

} // namespace

SignatureReader::SignatureReader(const Assembly& assembly, metadata::Bytes blob)
    : assembly_(assembly), system_(assembly.system()), blob_(assembly.module().reader(blob, "a signature")) {}

bool SignatureReader::is_field(metadata::Bytes blob) { return !blob.empty() && blob[0] == kFieldHeader; }

Signature SignatureReader::method() {
    keep_modifiers_ = true;
    Signature result = signature(/*is_outermost=*/true);
    result.modifiers = std::move(modifiers_);
    return result;
}

const TypeDesc* SignatureReader::field() {
    expect_header(kFieldHeader);
    return type();
}

std::vector<LocalVariable> SignatureReader::locals() {
    expect_header(kLocalsHeader);
    std::vector<LocalVariable> locals(small_number());
    for (LocalVariable& local : locals) {
        read_modifiers();
        local.pinned = take(ElementType::Pinned);
        local.type = type();
    }
    return locals;
}

llvm::SmallVector<const TypeDesc*, 4> SignatureReader::method_arguments() {
    expect_header(kMethodSpecHeader);
    return type_list();
}

Signature SignatureReader::signature(bool is_outermost) {
    uint8_t header = blob_.u8();
    Signature signature{.has_this = (header & kHasThis) != 0,
                        .explicit_this = (header & kExplicitThis) != 0,
                        .convention = CallingConvention(header & kConventionMask)};
    if (signature.convention > CallingConvention::VarArg && signature.convention != CallingConvention::Unmanaged)
        blob_.fail("has an unknown calling convention");
    if (header & kGeneric) signature.generic_parameter_count = uint16_t(small_number());
    uint32_t count = small_number();
    signature.result = type();
    // What follows a sentinel are the extra arguments of a vararg call, which are no part of the method.
    bool is_extra = false;
    for (uint32_t i = 0; i < count; ++i) {
        is_extra |= take(ElementType::Sentinel);
        if (is_outermost) ++position_;
        const TypeDesc* parameter = type();
        if (parameter->is_void()) blob_.fail("has a void parameter");
        if (!is_extra) signature.parameters.push_back(parameter);
    }
    return signature;
}

const TypeDesc* SignatureReader::type() {
    RecursionGuard guard(assembly_.module(), "a signature");
    read_modifiers();
    ++depth_;
    const TypeDesc* type = unmodified_type();
    --depth_;
    return type;
}

const TypeDesc* SignatureReader::unmodified_type() {
    auto code = ElementType(blob_.u8());
    if (code >= ElementType::Void && code <= ElementType::U8)
        return system_.primitive(TypeKind(uint8_t(code) - uint8_t(ElementType::Void)));
    switch (code) {
    case ElementType::R4: return system_.primitive(TypeKind::R4);
    case ElementType::R8: return system_.primitive(TypeKind::R8);
    case ElementType::I: return system_.primitive(TypeKind::IntPtr);
    case ElementType::U: return system_.primitive(TypeKind::UIntPtr);
    case ElementType::String: return system_.well_known(WellKnown::String);
    case ElementType::Object: return system_.well_known(WellKnown::Object);
    case ElementType::TypedByRef: return system_.well_known(WellKnown::TypedReference);
    case ElementType::ValueType:
    case ElementType::Class: return assembly_.resolve_type(blob_.type_token());
    case ElementType::Var: return system_.type_parameter(small_number());
    case ElementType::MVar: return system_.method_parameter(small_number());
    case ElementType::Ptr: return type()->pointer_type();
    case ElementType::ByRef: return type()->byref_type();
    case ElementType::SzArray: return type()->vector_type();
    case ElementType::Array: return md_array();
    case ElementType::GenericInst: return instantiation();
    case ElementType::FnPtr: return function_pointer();
    default: blob_.fail("holds an unknown kind of type");
    }
}

const TypeDesc* SignatureReader::instantiation() {
    const TypeDesc* definition = type();
    auto arguments = type_list();
    if (!definition->is_generic_definition() || definition->generic_parameter_count() != arguments.size())
        blob_.fail("gives " + definition->full_name() + " the wrong number of generic arguments");
    return system_.instantiate(definition, arguments);
}

const TypeDesc* SignatureReader::md_array() {
    const TypeDesc* element = type();
    return system_.md_array_of(element, blob_.array_rank());
}

const TypeDesc* SignatureReader::function_pointer() {
    Signature target = signature(/*is_outermost=*/false);
    if (keep_modifiers_ && target.is_unmanaged())
        modifiers_.push_back(
            {CustomModifier::Kind::FunctionPointerConvention, target.convention, position_, depth_, nullptr});
    return system_.function_pointer(target);
}

llvm::SmallVector<const TypeDesc*, 4> SignatureReader::type_list() {
    llvm::SmallVector<const TypeDesc*, 4> types(small_number());
    for (const TypeDesc*& each : types) each = type();
    return types;
}

void SignatureReader::read_modifiers() {
    for (;;) {
        bool required = take(ElementType::CModReqd);
        if (!required && !take(ElementType::CModOpt)) return;
        metadata::Token token = blob_.type_token();
        if (keep_modifiers_)
            modifiers_.push_back({required ? CustomModifier::Kind::Required : CustomModifier::Kind::Optional,
                                  CallingConvention::Managed, position_, depth_, assembly_.resolve_type(token)});
    }
}

// A count or an index.
uint32_t SignatureReader::small_number() {
    uint32_t number = blob_.compressed();
    if (number > UINT16_MAX) blob_.fail("holds a count that is too large");
    return number;
}

bool SignatureReader::take(ElementType code) {
    if (ElementType(blob_.peek()) != code) return false;
    blob_.skip(1);
    return true;
}

void SignatureReader::expect_header(uint8_t header) {
    if (blob_.u8() != header) blob_.fail("is of the wrong kind");
}

} // namespace aotc
