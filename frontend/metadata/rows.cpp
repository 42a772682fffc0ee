// The logical side of metadata (ECMA-335 II.22): what each column means, and which rows belong to which.
#include "frontend/metadata/module.h"

namespace aotc::metadata {
namespace {

using enum Table;

struct Cells {
    const metadata::Module& module;
    Table table;
    uint32_t row;

    uint32_t u32(unsigned column) const { return module.cell(table, row, column); }
    uint16_t u16(unsigned column) const { return uint16_t(u32(column)); }
    Token token(unsigned column) const { return module.token_cell(table, row, column); }
    std::string_view string(unsigned column) const { return module.string(u32(column)); }
    Bytes blob(unsigned column) const { return module.blob(u32(column)); }
};

// The TypeDef or TypeRef that a TypeSpec instantiates, if it instantiates one.
Token generic_definition(BlobReader signature) {
    if (ElementType(signature.u8()) != ElementType::GenericInst) return {};
    signature.skip(1);
    return signature.type_token();
}

} // namespace

TypeRefRow Module::type_ref(uint32_t row) const {
    Cells at{*this, TypeRef, row};
    return {at.token(0), at.string(1), at.string(2)};
}

TypeDefRow Module::type_def(uint32_t row) const {
    Cells at{*this, TypeDef, row};
    return {at.u32(0), at.string(1), at.string(2), at.token(3)};
}

FieldRow Module::field(uint32_t row) const {
    Cells at{*this, Field, row};
    return {at.u16(0), at.string(1), at.blob(2)};
}

MethodDefRow Module::method_def(uint32_t row) const {
    Cells at{*this, MethodDef, row};
    return {at.u32(0), at.u16(1), at.u16(2), at.string(3), at.blob(4)};
}

ParamRow Module::param(uint32_t row) const {
    Cells at{*this, Param, row};
    return {at.u16(0), at.u16(1), at.string(2)};
}

InterfaceImplRow Module::interface_impl(uint32_t row) const {
    Cells at{*this, InterfaceImpl, row};
    return {at.token(0), at.token(1)};
}

MemberRefRow Module::member_ref(uint32_t row) const {
    Cells at{*this, MemberRef, row};
    return {at.token(0), at.string(1), at.blob(2)};
}

CustomAttributeRow Module::custom_attribute(uint32_t row) const {
    Cells at{*this, CustomAttribute, row};
    return {at.token(0), at.token(1), at.blob(2)};
}

EventRow Module::event(uint32_t row) const {
    Cells at{*this, Event, row};
    return {at.u16(0), at.string(1), at.token(2)};
}

PropertyRow Module::property(uint32_t row) const {
    Cells at{*this, Property, row};
    return {at.u16(0), at.string(1), at.blob(2)};
}

MethodSemanticsRow Module::method_semantics(uint32_t row) const {
    Cells at{*this, MethodSemantics, row};
    return {at.u16(0), at.token(1), at.token(2)};
}

MethodImplRow Module::method_impl(uint32_t row) const {
    Cells at{*this, MethodImpl, row};
    return {at.token(0), at.token(1), at.token(2)};
}

ExportedTypeRow Module::exported_type(uint32_t row) const {
    Cells at{*this, ExportedType, row};
    return {at.u32(0), at.string(2), at.string(3), at.token(4)};
}

ManifestResourceRow Module::manifest_resource(uint32_t row) const {
    Cells at{*this, ManifestResource, row};
    return {at.u32(0), at.u32(1), at.string(2), at.token(3)};
}

GenericParamRow Module::generic_param(uint32_t row) const {
    Cells at{*this, GenericParam, row};
    return {at.u16(0), at.u16(1), at.token(2), at.string(3)};
}

GenericParamConstraintRow Module::generic_param_constraint(uint32_t row) const {
    Cells at{*this, GenericParamConstraint, row};
    return {at.token(0), at.token(1)};
}

MethodSpecRow Module::method_spec(uint32_t row) const {
    Cells at{*this, MethodSpec, row};
    return {at.token(0), at.blob(1)};
}

AssemblyName Module::assembly_name(Table table, uint32_t row, unsigned version) const {
    Cells at{*this, table, row};
    return {.name = at.string(version + 6),
            .culture = at.string(version + 7),
            .major = at.u16(version),
            .minor = at.u16(version + 1),
            .build = at.u16(version + 2),
            .revision = at.u16(version + 3),
            .flags = at.u32(version + 4),
            .public_key = at.blob(version + 5)};
}

AssemblyName Module::assembly_ref(uint32_t row) const { return assembly_name(AssemblyRef, row, 0); }
Bytes Module::type_spec(uint32_t row) const { return blob(cell(TypeSpec, row, 0)); }
Bytes Module::stand_alone_sig(uint32_t row) const { return blob(cell(StandAloneSig, row, 0)); }
std::string_view Module::module_name() const { return string(cell(Table::Module, 1, 1)); }

RowRange Module::fields_of(uint32_t type_row) const { return list(TypeDef, type_row, 4, Field); }
RowRange Module::methods_of(uint32_t type_row) const { return list(TypeDef, type_row, 5, MethodDef); }
RowRange Module::params_of(uint32_t method_row) const { return list(MethodDef, method_row, 5, Param); }
RowRange Module::properties_of(uint32_t type_row) const { return mapped_list(PropertyMap, type_row, Property); }
RowRange Module::events_of(uint32_t type_row) const { return mapped_list(EventMap, type_row, Event); }
RowRange Module::interface_impls_of(uint32_t row) const { return rows_with(InterfaceImpl, 0, {TypeDef, row}); }
RowRange Module::method_impls_of(uint32_t type_row) const { return rows_with(MethodImpl, 0, {TypeDef, type_row}); }
RowRange Module::generic_params_of(Token owner) const { return rows_with(GenericParam, 2, owner); }
RowRange Module::semantics_of(Token association) const { return rows_with(MethodSemantics, 2, association); }
RowRange Module::attributes_of(Token parent) const { return rows_with(CustomAttribute, 0, parent); }

RowRange Module::constraints_of(uint32_t generic_param_row) const {
    return rows_with(GenericParamConstraint, 0, {GenericParam, generic_param_row});
}

uint32_t Module::owner_of_field(uint32_t field_row) const { return first_row_above(TypeDef, 4, field_row) - 1; }
uint32_t Module::owner_of_method(uint32_t method_row) const { return first_row_above(TypeDef, 5, method_row) - 1; }

uint32_t Module::enclosing_type_of(uint32_t type_row) const {
    RowRange found = rows_with(NestedClass, 0, {TypeDef, type_row});
    return found.empty() ? 0 : cell(NestedClass, *found.begin(), 1);
}

std::vector<std::string_view> Module::parameter_names_of(uint32_t method_row) const {
    std::vector<std::string_view> names;
    for (uint32_t row : params_of(method_row)) {
        ParamRow parameter = param(row);
        if (parameter.sequence == 0) continue;
        names.resize(std::max<size_t>(names.size(), parameter.sequence));
        names[parameter.sequence - 1] = parameter.name;
    }
    return names;
}

std::optional<ClassLayoutRow> Module::class_layout_of(uint32_t type_row) const {
    RowRange found = rows_with(ClassLayout, 2, {TypeDef, type_row});
    if (found.empty()) return std::nullopt;
    Cells at{*this, ClassLayout, *found.begin()};
    return ClassLayoutRow{at.u16(0), at.u32(1)};
}

std::optional<uint32_t> Module::explicit_offset_of(uint32_t field_row) const {
    RowRange found = rows_with(FieldLayout, 1, {Field, field_row});
    if (found.empty()) return std::nullopt;
    return cell(FieldLayout, *found.begin(), 0);
}

std::optional<uint32_t> Module::rva_of(uint32_t field_row) const {
    RowRange found = rows_with(FieldRva, 1, {Field, field_row});
    if (found.empty()) return std::nullopt;
    return cell(FieldRva, *found.begin(), 0);
}

std::optional<ImplMapRow> Module::impl_map_of(uint32_t method_row) const {
    RowRange found = rows_with(ImplMap, 1, {MethodDef, method_row});
    if (found.empty()) return std::nullopt;
    Cells at{*this, ImplMap, *found.begin()};
    return ImplMapRow{at.u16(0), at.string(2), string(cell(ModuleRef, at.u32(3), 0))};
}

std::optional<ConstantRow> Module::constant_of(Token parent) const {
    RowRange found = rows_with(Constant, 1, parent);
    if (found.empty()) return std::nullopt;
    Cells at{*this, Constant, *found.begin()};
    return ConstantRow{ElementType(at.u16(0) & 0xFF), at.blob(2)};
}

Bytes Module::marshal_descriptor_of(Token parent) const {
    RowRange found = rows_with(FieldMarshal, 0, parent);
    return found.empty() ? Bytes() : blob(cell(FieldMarshal, *found.begin(), 1));
}

Bytes Module::resource_data(const ManifestResourceRow& resource) const {
    BlobReader resources = reader(resource_bytes(), "a resource");
    resources.skip(resource.offset);
    return resources.bytes(resources.u32());
}

QualifiedName Module::attribute_name(uint32_t attribute_row) const {
    Token constructor = token_cell(CustomAttribute, attribute_row, 1);
    Token type = constructor.table() == MethodDef ? Token(TypeDef, owner_of_method(constructor.row()))
                                                  : token_cell(MemberRef, constructor.row(), 0);
    if (type.table() == TypeSpec) type = generic_definition(reader(type_spec(type.row()), "a signature"));
    if (type.table() != TypeDef && type.table() != TypeRef) fail("a custom attribute has no type");
    Cells at{*this, type.table(), type.row()}; // both tables keep the name in the same columns
    return {at.string(2), at.string(1)};
}

uint32_t Module::find_attribute(Token parent, std::string_view name_space, std::string_view name) const {
    for (uint32_t row : attributes_of(parent))
        if (attribute_name(row) == QualifiedName{name_space, name}) return row;
    return 0;
}

bool Module::is_reference_assembly() const {
    return find_attribute({Assembly, 1}, "System.Runtime.CompilerServices", "ReferenceAssemblyAttribute") != 0;
}

} // namespace aotc::metadata
