// The part of Keeper that keeps custom attributes. Reflection makes one by calling its constructor and its setters.
#include "frontend/types/attributes.h"
#include "frontend/types/type_name.h"
#include "opt/reflection/keeper.h"

namespace aotc::reflection {
namespace {

// .NET's attributes for compilers, debuggers and designers, by how their names start. Libraries are full of them.
constexpr std::string_view kForTools[] = {
    "AsyncIteratorStateMachine",
    "AsyncStateMachine",
    "IteratorStateMachine",
    "CLSCompliant",
    "Debugg",
    "Designer",
    "DynamicDependency",
    "Editor",
    "InternalsVisibleTo",
    "Intrinsic",
    "NonVersionable",
    "ObsoletedOSPlatform",
    "RequiresAssemblyFiles",
    "RequiresDynamicCode",
    "RequiresUnreferencedCode",
    "SupportedOSPlatform",
    "ToolboxItem",
    "UnconditionalSuppressMessage",
    "UnsupportedOSPlatform",
};

bool is_for_tools(metadata::QualifiedName attribute) {
    return attribute.name_space.starts_with("System") &&
           llvm::any_of(kForTools, [&](std::string_view start) { return attribute.name.starts_with(start); });
}

bool names_type(const AttributeValue& value) {
    return !value.is_null && value.type == value.type->system().well_known(WellKnown::Type);
}

// Throws what the metadata's writer would.
void check(const Assembly* assembly, const AttributeValue& value) {
    if (names_type(value)) parse_type_name(value.text, assembly);
    for (const AttributeValue& element : value.elements) check(assembly, element);
}

Members named_annotation(const TypeDesc* attribute, const NamedArgument& argument) {
    for (const TypeDesc* type = attribute; type; type = type->base()) {
        if (const FieldDesc* field = argument.is_field ? type->find_field(argument.name) : nullptr)
            return annotation_of(field->assembly(), field->token());
        if (const MethodDesc* setter = type->find_method("set_" + std::string(argument.name), 1))
            return parameter_annotation(setter, 1);
    }
    return 0;
}

} // namespace

void Keeper::attributes(const Assembly* assembly, metadata::Token parent) {
    waiting_for_attributes_.push_back({{assembly, parent}, reason});
}

void Keeper::supply_attributes() {
    while (!waiting_for_attributes_.empty())
        for (const auto [parent, its_reason] : std::exchange(waiting_for_attributes_, {})) {
            reason = its_reason;
            const metadata::Module& module = parent.assembly->module();
            for (const uint32_t row : module.attributes_of(parent.token))
                if (provenances_.is_own(parent.assembly) || !is_for_tools(module.attribute_name(row)))
                    if_loadable([&] { attribute(parent.assembly, row); });
        }
}

void Keeper::attribute(const Assembly* assembly, uint32_t row) {
    if (reflected_.attributes.contains({assembly, row})) return;
    const Attribute attribute = decode_attribute(assembly, row);
    const TypeDesc* owner = attribute.constructor->owner();
    for (const AttributeValue& value : attribute.fixed) check(assembly, value);
    for (const NamedArgument& argument : attribute.named) check(assembly, argument.value);
    if (!name(owner)) return;

    reflected_.attributes.insert({assembly, row});
    method(attribute.constructor);
    for (const auto [index, value] : llvm::enumerate(attribute.fixed))
        attribute_value(assembly, value, parameter_annotation(attribute.constructor, index + 1));
    for (const NamedArgument& argument : attribute.named) {
        members(owner, argument.is_field ? kPublicFields : kPublicProperties, argument.name);
        attribute_value(assembly, argument.value, named_annotation(owner, argument));
    }
}

void Keeper::attribute_value(const Assembly* assembly, const AttributeValue& value, Members annotation) {
    if (value.type->is_value_type() || value.type->is_array()) type(value.type);
    for (const AttributeValue& element : value.elements) attribute_value(assembly, element, annotation);
    if (!names_type(value) && !(annotation != 0 && value.type->is_string() && !value.is_null)) return;
    if_loadable([&] {
        const TypeDesc* named = parse_type_name(value.text, assembly);
        if (value.type->is_string())
            type_by_name(named, value.text);
        else
            name(named);
        members(named, annotation);
        if (!provenances_.is_annotated(assembly) && !named->name().starts_with('<')) attribute_arguments_.insert(named);
    });
}

} // namespace aotc::reflection
