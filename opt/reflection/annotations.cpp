#include "opt/reflection/annotations.h"

#include "frontend/types/attributes.h"
#include "frontend/types/canonical.h"

#include <llvm/ADT/STLExtras.h>

#include <mutex>

namespace aotc::reflection {
namespace {

// `sequence` is 0 for the result.
Members row_annotation(const MethodDesc* method, unsigned sequence) {
    const metadata::Module& module = method->assembly()->module();
    for (const uint32_t row : module.params_of(method->token().row()))
        if (module.param(row).sequence == sequence)
            return annotation_of(method->assembly(), {metadata::Table::Param, row});
    return 0;
}

Members property_annotation(const MethodDesc* accessor, std::string_view prefix) {
    if (!(accessor->flags() & metadata::method_flags::kSpecialName) ||
        accessor->name().find(prefix) == std::string::npos)
        return 0;
    return annotation_of(accessor->assembly(), accessor->assembly()->association_of(accessor->token()));
}

bool is_or_lies_in_marked(const MethodDesc* method, std::string_view attribute) {
    if (method->has_attribute(kCodeAnalysis, attribute)) return true;
    for (const TypeDesc* type = method->owner(); type; type = type->enclosing_type())
        if (type->has_attribute(kCodeAnalysis, attribute)) return true;
    return false;
}

bool declares_trimmable(const Assembly* assembly) {
    return llvm::any_of(find_attributes(assembly, Assembly::token(), "System.Reflection", "AssemblyMetadataAttribute"),
                        [](const Attribute& pair) {
                            return pair.fixed.size() == 2 && pair.fixed[0].text == "IsTrimmable" &&
                                   llvm::StringRef(pair.fixed[1].text).equals_insensitive("true");
                        });
}

} // namespace

Members annotation_of(const Assembly* assembly, metadata::Token owner) {
    const auto attribute = find_attribute(assembly, owner, kCodeAnalysis, "DynamicallyAccessedMembersAttribute");
    return attribute && attribute->fixed.size() == 1 ? Members(attribute->fixed[0].bits) : 0;
}

Members parameter_annotation(const MethodDesc* method, unsigned index) {
    if (!method->token()) return 0;
    const unsigned sequence = method->is_static() ? index + 1 : index;
    if (sequence == 0) return annotation_of(method->assembly(), method->token());
    const bool is_last = sequence == method->signature().parameters.size();
    return row_annotation(method, sequence) | (is_last ? property_annotation(method, "set_") : 0);
}

Members result_annotation(const MethodDesc* method) {
    return method->token() ? row_annotation(method, 0) | property_annotation(method, "get_") : 0;
}

Members inherited_annotation(const TypeDesc* type) {
    Members members = 0;
    for (const TypeDesc* base = type; base; base = base->base())
        members |= annotation_of(base->assembly(), base->token());
    for (const TypeDesc* interface : type->interfaces())
        members |= annotation_of(interface->assembly(), interface->token());
    return members;
}

bool requires_unreferenced_code(const MethodDesc* method) {
    return method->has_attribute(kCodeAnalysis, "RequiresUnreferencedCodeAttribute") ||
           (method->is_constructor() &&
            method->owner()->has_attribute(kCodeAnalysis, "RequiresUnreferencedCodeAttribute"));
}

bool suppresses_warnings(const MethodDesc* method) {
    return is_or_lies_in_marked(method, "UnconditionalSuppressMessageAttribute");
}

Provenance Provenances::of(const Assembly* assembly) const {
    if (!assembly) return Provenance::ClassLibrary;
    {
        const std::shared_lock lock(mutex_);
        if (const auto known = known_.find(assembly); known != known_.end()) return known->second;
    }
    const Provenance provenance = judge(assembly);
    const std::lock_guard lock(mutex_);
    return known_[assembly] = provenance;
}

// Without a project's word for it, a strong name is the mark of a published library.
Provenance Provenances::judge(const Assembly* assembly) const {
    if (assembly->name() == kSupportAssembly) return Provenance::ClassLibrary;
    if (assembly == assembly->system().entry_assembly() || llvm::is_contained(options_.projects, assembly->name()))
        return Provenance::Own;
    if (declares_trimmable(assembly)) return assembly->is_in_pack() ? Provenance::ClassLibrary : Provenance::Annotated;
    const bool is_published =
        llvm::is_contained(options_.packages, assembly->name()) || !assembly->module().identity().public_key.empty();
    return is_published ? Provenance::Library : Provenance::Own;
}

} // namespace aotc::reflection
