// The metadata of one assembly: its heaps and tables, decoded on request straight from the mapped file. A Module never
// changes, so any thread may use it. Every row number, heap offset and coded index is checked, and a bad one throws an
// InputError that names the file.
#pragma once

#include "frontend/metadata/pe_file.h"
#include "frontend/metadata/streams.h"

#include <optional>
#include <string>

namespace aotc::metadata {

class Module : public PeFile, public Streams {
public:
    explicit Module(std::string file);
    explicit Module(std::unique_ptr<llvm::MemoryBuffer> contents);

    using PeFile::fail;

    const AssemblyName& identity() const { return identity_; }
    std::string_view module_name() const;
    Bytes mvid() const; // 16 bytes
    bool is_reference_assembly() const;

    // Decoded rows.
    TypeRefRow type_ref(uint32_t row) const;
    TypeDefRow type_def(uint32_t row) const;
    FieldRow field(uint32_t row) const;
    MethodDefRow method_def(uint32_t row) const;
    ParamRow param(uint32_t row) const;
    InterfaceImplRow interface_impl(uint32_t row) const;
    MemberRefRow member_ref(uint32_t row) const;
    CustomAttributeRow custom_attribute(uint32_t row) const;
    EventRow event(uint32_t row) const;
    PropertyRow property(uint32_t row) const;
    MethodSemanticsRow method_semantics(uint32_t row) const;
    MethodImplRow method_impl(uint32_t row) const;
    AssemblyName assembly_ref(uint32_t row) const;
    ExportedTypeRow exported_type(uint32_t row) const;
    ManifestResourceRow manifest_resource(uint32_t row) const;
    GenericParamRow generic_param(uint32_t row) const;
    GenericParamConstraintRow generic_param_constraint(uint32_t row) const;
    MethodSpecRow method_spec(uint32_t row) const;
    Bytes type_spec(uint32_t row) const;
    Bytes stand_alone_sig(uint32_t row) const;

    // The rows that belong to a TypeDef row.
    RowRange fields_of(uint32_t type_row) const;
    RowRange methods_of(uint32_t type_row) const;
    RowRange properties_of(uint32_t type_row) const;
    RowRange events_of(uint32_t type_row) const;
    RowRange interface_impls_of(uint32_t type_row) const;
    RowRange method_impls_of(uint32_t type_row) const;
    // The rows that belong to other things.
    RowRange params_of(uint32_t method_row) const;
    RowRange generic_params_of(Token type_or_method) const;
    RowRange constraints_of(uint32_t generic_param_row) const;
    RowRange semantics_of(Token property_or_event) const;
    RowRange attributes_of(Token parent) const;

    // TypeDef rows.
    uint32_t owner_of_field(uint32_t field_row) const;
    uint32_t owner_of_method(uint32_t method_row) const;
    uint32_t enclosing_type_of(uint32_t type_row) const; // 0 at the top level

    // Without `this`, and up to the last parameter that has a row. The others' are empty.
    std::vector<std::string_view> parameter_names_of(uint32_t method_row) const;
    std::optional<ClassLayoutRow> class_layout_of(uint32_t type_row) const;
    std::optional<uint32_t> explicit_offset_of(uint32_t field_row) const;
    std::optional<uint32_t> rva_of(uint32_t field_row) const;
    std::optional<ImplMapRow> impl_map_of(uint32_t method_row) const;
    std::optional<ConstantRow> constant_of(Token field_param_or_property) const;
    Bytes marshal_descriptor_of(Token field_or_param) const; // empty if there is none
    Bytes resource_data(const ManifestResourceRow&) const;   // for a row without `implementation`

    // Custom attributes, by name alone, so that no other assembly is opened. frontend/types/attributes.h decodes them.
    QualifiedName attribute_name(uint32_t attribute_row) const;
    uint32_t find_attribute(Token parent, std::string_view name_space, std::string_view name) const; // a row, or 0

private:
    void check_member_lists() const;
    AssemblyName read_identity() const;
    AssemblyName assembly_name(Table, uint32_t row, unsigned version_column) const;
    RowRange mapped_list(Table map, uint32_t type_row, Table members) const;

    AssemblyName identity_ = read_identity();
};

} // namespace aotc::metadata
