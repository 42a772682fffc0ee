// Asking for a type only reserves its record. Describing it, which asks for more types, waits for encode(), and the
// records that hold lists of children are filled last of all; so cycles need no care and nothing recurses deeply.
#include "backend/image/metadata_writer.h"

#include "frontend/types/associations.h"
#include "frontend/types/attributes.h"

#include <llvm/ADT/StringExtras.h>

namespace aotc {

namespace {

using metadata::Table;
using metadata::Token;

constexpr uint8_t kHasThis = 0x20;
constexpr uint8_t kExplicitThis = 0x40;
constexpr uint16_t kSetter = 1, kGetter = 2; // ECMA-335 II.23.1.12
constexpr uint32_t kScopeFlags = 0xF01;      // public key, retargetable and content type

std::vector<Record> in_order(const std::map<uint32_t, Record>& members) {
    auto records = llvm::make_second_range(members);
    return {records.begin(), records.end()};
}

// Libraries mention types of optional assemblies. Such a type cannot be loaded, so its metadata can do without them.
template <class Action> void unless_unresolved(Action action) {
    try {
        action();
    } catch (const ResolveError&) {
    }
}

} // namespace

MetadataWriter::Scope& MetadataWriter::scope_for(const Assembly* assembly) {
    auto [entry, is_new] = scopes_.try_emplace(assembly);
    Scope& scope = entry->second;
    if (is_new) {
        scope.record = records_.reserve(RecordKind::ScopeDefinition);
        scope.root = &add_namespace(scope.record, Record::Nil);
        scope.attributes = attributes(assembly, Assembly::token());
        scope.module_attributes = attributes(assembly, {Table::Module, 1});
    }
    return scope;
}

Record MetadataWriter::scope_reference(const Assembly* assembly) {
    const metadata::AssemblyName& name = assembly->module().identity();
    Fields fields;
    fields.number(/*flags*/ 0).link(records_.string(name.name));
    fields.number(name.major).number(name.minor).number(name.build).number(name.revision);
    fields.counted(/*public key*/ {}).link(records_.string(name.culture));
    return records_.intern(RecordKind::ScopeReference, fields);
}

void MetadataWriter::forwarder(const Assembly* facade, const TypeDesc* top_level_type) {
    Fields fields;
    fields.link(scope_reference(top_level_type->assembly())).link(records_.string(top_level_type->name()));
    namespace_for(facade, top_level_type->name_space())
        .forwarders.push_back(records_.intern(RecordKind::TypeForwarder, fields.links(/*nested*/ {})));
}

MetadataWriter::Namespace& MetadataWriter::add_namespace(Record parent, Record name) {
    return namespaces_.emplace_back(Namespace{records_.reserve(RecordKind::NamespaceDefinition), parent, name});
}

MetadataWriter::Namespace& MetadataWriter::namespace_for(const Assembly* assembly, std::string_view name) {
    Namespace* current = scope_for(assembly).root;
    if (name.empty()) return *current;
    llvm::SmallVector<llvm::StringRef, 4> parts;
    llvm::StringRef(name).split(parts, '.');
    for (llvm::StringRef part : parts) {
        Namespace*& child = current->children[part];
        if (!child) child = &add_namespace(current->record, records_.string(part));
        current = child;
    }
    return *current;
}

MetadataWriter::Definition& MetadataWriter::entry_for(const TypeDesc* type) {
    type = type->definition();
    if (Definition* known = definition_of_.lookup(type)) return *known;
    Definition& entry = definitions_.emplace_back(Definition{type, records_.reserve(RecordKind::TypeDefinition)});
    definition_of_[type] = &entry;

    if (type->enclosing_type()) {
        Definition& enclosing = entry_for(type->enclosing_type());
        enclosing.nested[type->token().row()] = entry.record;
        entry.enclosing = enclosing.record;
        entry.name_space = enclosing.name_space;
        return entry;
    }
    entry.name_space = &namespace_for(type->assembly(), type->name_space());
    if (type == type->assembly()->global_type())
        scope_for(type->assembly()).global_type = entry.record;
    else
        entry.name_space->types.push_back(entry.record);
    return entry;
}

void MetadataWriter::describe(Definition& entry) {
    const TypeDesc* type = entry.type;
    unless_unresolved([&] { entry.base = type->base() ? type_use(type->base()) : Record::Nil; });
    unless_unresolved([&] { entry.interfaces = type_uses(type->declared_interfaces()); });
    entry.generic_parameters = generic_parameters(type->assembly(), type->token());
    if (const MethodDesc* invoke = type->is_delegate() ? type->find_method("Invoke") : nullptr)
        unless_unresolved([&] { method(invoke); });
    entry.attributes = attributes(type->assembly(), type->token());
    if (reflected_ && !entry.methods.empty()) describe_associations(entry);
    if (!type->is_enum()) return;
    for (const FieldDesc* member : type->fields()) field(member);
    // Enum.ToString reads this one even in a program that reads no others.
    if (entry.attributes.empty())
        if (const std::optional<Attribute> flags = find_attribute(type, "System", "FlagsAttribute"))
            entry.attributes.push_back(
                records_.intern(RecordKind::CustomAttribute, attribute_fields(type->assembly(), *flags)));
}

void MetadataWriter::describe_associations(Definition& entry) {
    const Assembly* assembly = entry.type->assembly();
    for (Association& association : associations_of(entry.type)) {
        llvm::erase_if(association.accessors, [&](const Accessor& accessor) {
            return !entry.methods.contains(accessor.method->token().row());
        });
        if (association.accessors.empty()) continue;
        std::vector<Record> accessors;
        for (const Accessor& accessor : association.accessors)
            accessors.push_back(records_.intern(RecordKind::MethodSemantics,
                                                Fields().number(accessor.semantics).link(method(accessor.method))));
        if (association.is_property()) {
            entry.properties.push_back(property(association, accessors));
            continue;
        }
        const metadata::EventRow event = assembly->module().event(association.token.row());
        Fields fields;
        fields.number(event.flags)
            .link(records_.string(event.name))
            .handle(type_use(assembly->resolve_type(event.type)));
        fields.links(accessors).links(attributes(assembly, association.token));
        entry.events.push_back(records_.intern(RecordKind::Event, fields));
    }
}

// Its signature is that of its getter, which its setter implies.
Record MetadataWriter::property(const Association& property, RecordList accessors) {
    const auto* accessor =
        llvm::find_if(property.accessors, [](const Accessor& one) { return one.semantics & (kGetter | kSetter); });
    if (accessor == property.accessors.end()) accessor = property.accessors.begin();
    Signature getter = accessor->method->signature();
    if (accessor->semantics == kSetter && !getter.parameters.empty()) getter.result = getter.parameters.pop_back_val();
    Fields signature;
    signature.number(getter.has_this ? kHasThis : 0)
        .handle(type_use(getter.result))
        .handles(type_uses(getter.parameters));

    const Assembly* assembly = accessor->method->assembly();
    Fields fields;
    fields.number(assembly->module().property(property.token.row()).flags).link(records_.string(property.name));
    fields.link(records_.intern(RecordKind::PropertySignature, signature)).links(accessors);
    fields.handle(constant(assembly, property.token)).links(attributes(assembly, property.token));
    return records_.intern(RecordKind::Property, fields);
}

Record MetadataWriter::method(const MethodDesc* method) {
    method = method->definition();
    Members& members = entry_for(method->owner()).methods;
    if (auto known = members.find(method->token().row()); known != members.end()) return known->second;
    Fields fields;
    fields.number(method->flags()).number(method->impl_flags()).link(records_.string(method->name()));
    fields.link(method_signature(method->signature())).links(parameters(method));
    fields.links(generic_parameters(method->assembly(), method->token()));
    fields.links(attributes(method->assembly(), method->token()));
    return members[method->token().row()] = records_.intern(RecordKind::Method, fields);
}

Record MetadataWriter::field(const FieldDesc* field) {
    field = field->definition();
    Members& members = entry_for(field->owner()).fields;
    if (auto known = members.find(field->token().row()); known != members.end()) return known->second;
    Fields fields;
    fields.number(field->flags()).link(records_.string(field->name()));
    fields.link(records_.intern(RecordKind::FieldSignature, Fields().handle(type_use(field->type()))));
    fields.handle(constant(field->assembly(), field->token()));
    fields.number(field->assembly()->module().explicit_offset_of(field->token().row()).value_or(0));
    fields.links(attributes(field->assembly(), field->token()));
    return members[field->token().row()] = records_.intern(RecordKind::Field, fields);
}

std::vector<Record> MetadataWriter::generic_parameters(const Assembly* assembly, Token owner) {
    const metadata::Module& module = assembly->module();
    std::vector<Record> result;
    for (uint32_t row : module.generic_params_of(owner)) {
        std::vector<Record> constraints;
        for (uint32_t constraint : module.constraints_of(row)) {
            Token token = module.generic_param_constraint(constraint).constraint;
            unless_unresolved([&] { constraints.push_back(type_use(assembly->resolve_type(token))); });
        }
        metadata::GenericParamRow parameter = module.generic_param(row);
        Fields fields;
        fields.number(parameter.number).number(parameter.flags).number(owner.table() == Table::MethodDef);
        fields.link(records_.string(parameter.name)).handles(constraints);
        fields.links(attributes(assembly, {Table::GenericParam, row}));
        result.push_back(records_.intern(RecordKind::GenericParameter, fields));
    }
    return result;
}

std::vector<Record> MetadataWriter::parameters(const MethodDesc* method) {
    const metadata::Module& module = method->assembly()->module();
    std::vector<Record> result;
    for (uint32_t row : module.params_of(method->token().row())) {
        metadata::ParamRow parameter = module.param(row);
        Fields fields;
        fields.number(parameter.flags).number(parameter.sequence).link(records_.string(parameter.name));
        const Token token(Table::Param, row);
        fields.handle(constant(method->assembly(), token)).links(attributes(method->assembly(), token));
        result.push_back(records_.intern(RecordKind::Parameter, fields));
    }
    return result;
}

Record MetadataWriter::method_reference(const MethodDesc* target) {
    const TypeDesc* owner = target->owner();
    const Record definition = method(target);
    if (!owner->is_instantiation())
        return records_.intern(RecordKind::QualifiedMethod, Fields().link(definition).link(type_definition(owner)));
    Fields fields;
    fields.handle(type_use(owner)).link(records_.string(target->name()));
    return records_.intern(RecordKind::MemberReference,
                           fields.handle(method_signature(target->definition()->signature())));
}

// A type where a signature, a base or a constraint mentions it.
Record MetadataWriter::type_use(const TypeDesc* type) {
    if (type->is_named() && !type->is_instantiation()) return type_definition(type);
    return records_.intern(RecordKind::TypeSpecification, Fields().handle(type_signature(type)));
}

std::vector<Record> MetadataWriter::type_uses(TypeList types) {
    std::vector<Record> result;
    for (const TypeDesc* type : types) result.push_back(type_use(type));
    return result;
}

Record MetadataWriter::type_signature(const TypeDesc* type) {
    Fields fields;
    if (type->is_generic_parameter()) fields.signed_number(type->parameter_index());
    if (type->is_array() || type->is_pointer() || type->is_byref()) fields.handle(type_use(type->element()));
    switch (type->kind()) {
    case TypeKind::TypeParameter: return records_.intern(RecordKind::TypeVariableSignature, fields);
    case TypeKind::MethodParameter: return records_.intern(RecordKind::MethodTypeVariableSignature, fields);
    case TypeKind::Pointer: return records_.intern(RecordKind::PointerSignature, fields);
    case TypeKind::ByRef: return records_.intern(RecordKind::ByReferenceSignature, fields);
    case TypeKind::Vector: return records_.intern(RecordKind::SzArraySignature, fields);
    case TypeKind::MdArray:
        fields.signed_number(type->rank()).counted(/*sizes*/ {}).counted(/*lower bounds*/ {});
        return records_.intern(RecordKind::ArraySignature, fields);
    case TypeKind::FunctionPointer:
        return records_.intern(RecordKind::FunctionPointerSignature, fields.link(method_signature(type->signature())));
    default:
        fields.handle(type_definition(type)).handles(type_uses(type->arguments()));
        return records_.intern(RecordKind::TypeInstantiationSignature, fields);
    }
}

Record MetadataWriter::method_signature(const Signature& signature) {
    Fields fields;
    fields.number(uint8_t(signature.convention) | (signature.has_this ? kHasThis : 0) |
                  (signature.explicit_this ? kExplicitThis : 0));
    std::vector<Record> types = type_uses(signature.parameters);
    types.insert(types.begin(), type_use(signature.result));
    for (const CustomModifier& modifier : llvm::reverse(signature.modifiers)) {
        if (!modifier.type || modifier.depth != 0 || modifier.position >= types.size()) continue;
        Fields modified;
        modified.raw({{modifier.kind == CustomModifier::Kind::Optional}});
        modified.handle(type_use(modifier.type)).handle(types[modifier.position]);
        types[modifier.position] = records_.intern(RecordKind::ModifiedType, modified);
    }
    fields.signed_number(signature.generic_parameter_count).handle(types.front());
    fields.handles(RecordList(types).drop_front()).handles(/*varargs*/ {});
    return records_.intern(RecordKind::MethodSignature, fields);
}

void MetadataWriter::fill(const Definition& entry) {
    const TypeDesc* type = entry.type;
    auto layout = type->assembly()->module().class_layout_of(type->token().row()).value_or(metadata::ClassLayoutRow{});
    Fields fields;
    fields.number(type->flags()).handle(entry.base).link(entry.name_space->record).link(records_.string(type->name()));
    fields.number(layout.size).number(layout.packing).link(entry.enclosing).links(in_order(entry.nested));
    fields.links(in_order(entry.methods)).links(in_order(entry.fields)).links(entry.properties).links(entry.events);
    fields.links(entry.generic_parameters).handles(entry.interfaces).links(entry.attributes);
    records_.fill(entry.record, fields);
}

void MetadataWriter::fill(const Namespace& name_space) {
    std::vector<Record> children;
    for (const Namespace* child : llvm::make_second_range(name_space.children)) children.push_back(child->record);
    Fields fields;
    fields.handle(name_space.parent).link(name_space.name);
    fields.links(name_space.types).links(name_space.forwarders).links(children);
    records_.fill(name_space.record, fields);
}

void MetadataWriter::fill(const Assembly* assembly, const Scope& scope) {
    const metadata::Module& module = assembly->module();
    const metadata::AssemblyName& name = module.identity();
    const MethodDesc* main = assembly == assembly->system().entry_assembly() ? assembly->entry_point() : nullptr;
    const Definition* main_class = main ? definition_of_.lookup(main->owner()) : nullptr;
    const bool has_main = main_class && main_class->methods.contains(main->token().row());
    uint32_t hash_algorithm = module.cell(Table::Assembly, 1, 0);
    Fields fields;
    fields.number(name.flags & kScopeFlags).link(records_.string(name.name)).number(hash_algorithm);
    fields.number(name.major).number(name.minor).number(name.build).number(name.revision);
    fields.counted(name.public_key).link(records_.string(name.culture));
    fields.link(scope.root->record).link(has_main ? method_reference(main) : Record::Nil);
    fields.link(scope.global_type).links(scope.attributes);
    fields.link(records_.string(module.module_name())).counted(module.mvid()).links(scope.module_attributes);
    records_.fill(scope.record, fields);
}

Chunk MetadataWriter::encode() {
    for (size_t next = 0; next < definitions_.size() || !unwritten_attributes_.empty();) {
        for (; next < definitions_.size(); ++next) describe(definitions_[next]);
        for (const auto& [assembly, row, record] : std::exchange(unwritten_attributes_, {}))
            records_.fill(record, attribute_fields(assembly, decode_attribute(assembly, row)));
    }
    for (const Definition& entry : definitions_) fill(entry);
    for (const Namespace& name_space : namespaces_) fill(name_space);
    std::vector<Record> scopes;
    for (const auto& [assembly, scope] : scopes_) {
        fill(assembly, scope);
        scopes.push_back(scope.record);
    }
    return records_.encode(scopes);
}

} // namespace aotc
