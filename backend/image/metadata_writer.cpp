// Asking for a type only reserves its record. Describing it, which asks for more types, waits for encode(), and the
// records that hold lists of children are filled last of all; so cycles need no care and nothing recurses deeply.
#include "backend/image/metadata_writer.h"

#include "frontend/types/type_system.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace aotc {

namespace {

using metadata::ElementType;
using metadata::Table;
using metadata::Token;

constexpr uint8_t kHasThis = 0x20;
constexpr uint8_t kExplicitThis = 0x40;
constexpr uint32_t kScopeFlags = 0xF01; // public key, retargetable and content type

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
    }
    return scope;
}

MetadataWriter::Namespace& MetadataWriter::add_namespace(Record parent, Record name) {
    return namespaces_.emplace_back(Namespace{records_.reserve(RecordKind::NamespaceDefinition), parent, name});
}

MetadataWriter::Namespace& MetadataWriter::namespace_for(const TypeDesc* top_level_type) {
    Namespace* current = scope_for(top_level_type->assembly()).root;
    if (top_level_type->name_space().empty()) return *current;
    llvm::SmallVector<llvm::StringRef, 4> parts;
    llvm::StringRef(top_level_type->name_space()).split(parts, '.');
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
    entry.name_space = &namespace_for(type);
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
    if (!type->is_enum()) return;
    for (const FieldDesc* member : type->fields()) field(member);
    if (type->has_attribute("System", "FlagsAttribute"))
        entry.attributes.push_back(marker_attribute(type->system().core_type("System", "FlagsAttribute")));
}

Record MetadataWriter::method(const MethodDesc* method) {
    method = method->definition();
    Members& members = entry_for(method->owner()).methods;
    if (auto known = members.find(method->token().row()); known != members.end()) return known->second;
    Fields fields;
    fields.number(method->flags()).number(method->impl_flags()).link(records_.string(method->name()));
    fields.link(method_signature(method->signature())).links(parameters(method));
    fields.links(generic_parameters(method->assembly(), method->token())).links(/*attributes*/ {});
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
    fields.links(/*attributes*/ {});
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
        fields.link(records_.string(parameter.name)).handles(constraints).links(/*attributes*/ {});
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
        fields.handle(constant(method->assembly(), {Table::Param, row})).links(/*attributes*/ {});
        result.push_back(records_.intern(RecordKind::Parameter, fields));
    }
    return result;
}

// An attribute without arguments.
Record MetadataWriter::marker_attribute(const TypeDesc* attribute) {
    Fields constructor;
    constructor.link(method(attribute->default_constructor())).link(type_definition(attribute));
    Record qualified = records_.intern(RecordKind::QualifiedMethod, constructor);
    return records_.intern(RecordKind::CustomAttribute, Fields().handle(qualified).handles({}).links({}));
}

Record MetadataWriter::constant(const Assembly* assembly, Token owner) {
    std::optional<metadata::ConstantRow> row = assembly->module().constant_of(owner);
    if (!row) return Record::Nil;
    metadata::BlobReader value = assembly->module().reader(row->value, "a constant");
    auto raw = [&](RecordKind kind, size_t size) { return records_.intern(kind, Fields().raw(value.bytes(size))); };
    auto natural = [&](RecordKind kind, uint64_t number) { return records_.intern(kind, Fields().number(number)); };
    auto integer = [&](RecordKind kind, int64_t number) {
        return records_.intern(kind, Fields().signed_number(number));
    };
    switch (row->type) {
    case ElementType::Boolean: return raw(RecordKind::Boolean, 1);
    case ElementType::I1: return raw(RecordKind::SByte, 1);
    case ElementType::U1: return raw(RecordKind::Byte, 1);
    case ElementType::R4: return raw(RecordKind::Single, 4);
    case ElementType::R8: return raw(RecordKind::Double, 8);
    case ElementType::Class: return raw(RecordKind::NullReference, 0);
    case ElementType::Char: return natural(RecordKind::Char, value.u16());
    case ElementType::U2: return natural(RecordKind::UInt16, value.u16());
    case ElementType::U4: return natural(RecordKind::UInt32, value.u32());
    case ElementType::U8: return natural(RecordKind::UInt64, value.u64());
    case ElementType::I2: return integer(RecordKind::Int16, value.read<int16_t>());
    case ElementType::I4: return integer(RecordKind::Int32, value.read<int32_t>());
    case ElementType::I8: return integer(RecordKind::Int64, value.read<int64_t>());
    case ElementType::String: {
        std::vector<llvm::UTF16> units;
        while (!value.at_end()) units.push_back(value.u16());
        std::string text;
        if (!llvm::convertUTF16ToUTF8String(units, text)) value.fail("is not valid UTF-16");
        return records_.string(text);
    }
    default: value.fail("has a type that no constant can have");
    }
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
    fields.signed_number(signature.generic_parameter_count).handle(type_use(signature.result));
    fields.handles(type_uses(signature.parameters)).handles(/*varargs*/ {});
    return records_.intern(RecordKind::MethodSignature, fields);
}

void MetadataWriter::fill(const Definition& entry) {
    const TypeDesc* type = entry.type;
    auto layout = type->assembly()->module().class_layout_of(type->token().row()).value_or(metadata::ClassLayoutRow{});
    Fields fields;
    fields.number(type->flags()).handle(entry.base).link(entry.name_space->record).link(records_.string(type->name()));
    fields.number(layout.size).number(layout.packing).link(entry.enclosing).links(in_order(entry.nested));
    fields.links(in_order(entry.methods)).links(in_order(entry.fields)).links(/*properties*/ {}).links(/*events*/ {});
    fields.links(entry.generic_parameters).handles(entry.interfaces).links(entry.attributes);
    records_.fill(entry.record, fields);
}

void MetadataWriter::fill(const Namespace& name_space) {
    std::vector<Record> children;
    for (const Namespace* child : llvm::make_second_range(name_space.children)) children.push_back(child->record);
    Fields fields;
    fields.handle(name_space.parent).link(name_space.name);
    fields.links(name_space.types).links(/*forwarders*/ {}).links(children);
    records_.fill(name_space.record, fields);
}

void MetadataWriter::fill(const Assembly* assembly, const Scope& scope) {
    const metadata::Module& module = assembly->module();
    const metadata::AssemblyName& name = module.identity();
    uint32_t hash_algorithm = module.cell(Table::Assembly, 1, 0);
    Fields fields;
    fields.number(name.flags & kScopeFlags).link(records_.string(name.name)).number(hash_algorithm);
    fields.number(name.major).number(name.minor).number(name.build).number(name.revision);
    fields.counted(name.public_key).link(records_.string(name.culture));
    fields.link(scope.root->record).link(/*entry point*/ Record::Nil).link(scope.global_type).links(/*attributes*/ {});
    fields.link(records_.string(module.module_name())).counted(module.mvid()).links(/*module attributes*/ {});
    records_.fill(scope.record, fields);
}

Chunk MetadataWriter::encode() {
    for (size_t next = 0; next < definitions_.size(); ++next) describe(definitions_[next]);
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
