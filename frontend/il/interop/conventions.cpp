#include "frontend/il/interop/conventions.h"

#include "frontend/types/attributes.h"
#include "frontend/types/type_system.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::il {
namespace {

std::string modifier_name(std::string_view name) { return "CallConv" + std::string(name); }

} // namespace

bool declares_convention(const MethodDesc* method, std::string_view name) {
    for (const char* kind : {"UnmanagedCallConvAttribute", "UnmanagedCallersOnlyAttribute"}) {
        const std::optional<Attribute> attribute = find_attribute(method, kInteropServices, kind);
        const AttributeValue* modifiers = attribute ? attribute->find_named("CallConvs") : nullptr;
        if (modifiers && llvm::any_of(modifiers->elements, [&](const AttributeValue& modifier) {
                return modifier.text.starts_with(std::string(kCompilerServices) + '.' + modifier_name(name));
            }))
            return true;
    }
    return false;
}

bool declares_member_function(const MethodDesc* method) {
    return declares_convention(method, kMemberFunction) || declares_convention(method, "Thiscall");
}

Signature with_convention(Signature signature, std::string_view name) {
    signature.modifiers.push_back(
        {.kind = CustomModifier::Kind::Optional,
         .type = signature.result->system().core_type(kCompilerServices, modifier_name(name))});
    return signature;
}

Signature callback_signature(const MethodDesc* method) {
    if (!method->token() || !declares_member_function(method)) return method->signature();
    return with_convention(method->signature(), kMemberFunction);
}

} // namespace aotc::il
