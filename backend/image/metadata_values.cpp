// The part of MetadataWriter that writes values: constants, and custom attributes with their arguments.
#include "backend/image/metadata_writer.h"

#include "frontend/types/attributes.h"
#include "frontend/types/type_name.h"
#include "opt/reflection/reflected.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/MathExtras.h>

namespace aotc {

namespace {

using metadata::ElementType;
using metadata::Token;

struct ScalarForm {
    enum Encoding : uint8_t { Raw, Unsigned, Signed };

    TypeKind type;
    ElementType code;
    RecordKind kind;
    RecordKind array_kind;
    uint8_t size;
    Encoding encoding;
};

constexpr ScalarForm kScalars[] = {
    {TypeKind::Boolean, ElementType::Boolean, RecordKind::Boolean, RecordKind::BooleanArray, 1, ScalarForm::Raw},
    {TypeKind::Char, ElementType::Char, RecordKind::Char, RecordKind::CharArray, 2, ScalarForm::Unsigned},
    {TypeKind::I1, ElementType::I1, RecordKind::SByte, RecordKind::SByteArray, 1, ScalarForm::Raw},
    {TypeKind::U1, ElementType::U1, RecordKind::Byte, RecordKind::ByteArray, 1, ScalarForm::Raw},
    {TypeKind::I2, ElementType::I2, RecordKind::Int16, RecordKind::Int16Array, 2, ScalarForm::Signed},
    {TypeKind::U2, ElementType::U2, RecordKind::UInt16, RecordKind::UInt16Array, 2, ScalarForm::Unsigned},
    {TypeKind::I4, ElementType::I4, RecordKind::Int32, RecordKind::Int32Array, 4, ScalarForm::Signed},
    {TypeKind::U4, ElementType::U4, RecordKind::UInt32, RecordKind::UInt32Array, 4, ScalarForm::Unsigned},
    {TypeKind::I8, ElementType::I8, RecordKind::Int64, RecordKind::Int64Array, 8, ScalarForm::Signed},
    {TypeKind::U8, ElementType::U8, RecordKind::UInt64, RecordKind::UInt64Array, 8, ScalarForm::Unsigned},
    {TypeKind::R4, ElementType::R4, RecordKind::Single, RecordKind::SingleArray, 4, ScalarForm::Raw},
    {TypeKind::R8, ElementType::R8, RecordKind::Double, RecordKind::DoubleArray, 8, ScalarForm::Raw},
};

const ScalarForm& form_of(const TypeDesc* type) {
    const auto* form = std::ranges::find(kScalars, type->underlying()->kind(), &ScalarForm::type);
    if (form == std::end(kScalars)) throw InputError("an attribute cannot have an argument of " + type->full_name());
    return *form;
}

void add_scalar(Fields& fields, const ScalarForm& form, uint64_t bits) {
    if (form.encoding == ScalarForm::Raw) {
        Chunk bytes;
        bytes.integer(bits, form.size);
        fields.raw(bytes.bytes);
    } else if (form.encoding == ScalarForm::Signed) {
        fields.signed_number(llvm::SignExtend64(bits, 8 * form.size));
    } else {
        fields.number(bits);
    }
}

Record scalar(RecordGraph& records, const ScalarForm& form, uint64_t bits) {
    Fields fields;
    add_scalar(fields, form, bits);
    return records.intern(form.kind, fields);
}

Record scalar_array(RecordGraph& records, const AttributeValue& array) {
    const ScalarForm& form = form_of(array.type->element());
    Fields fields = Fields().number(array.elements.size());
    for (const AttributeValue& element : array.elements) add_scalar(fields, form, element.bits);
    return records.intern(form.array_kind, fields);
}

// UTF-8 cannot hold half a surrogate pair, which becomes U+FFFD.
std::string to_utf8(llvm::ArrayRef<llvm::UTF16> units) {
    std::string text;
    if (llvm::convertUTF16ToUTF8String(units, text)) return text;
    llvm::SmallVector<llvm::UTF16> mended(units);
    std::ranges::replace_if(mended, [](llvm::UTF16 unit) { return (unit & 0xF800) == 0xD800; }, 0xFFFD);
    llvm::convertUTF16ToUTF8String(mended, text);
    return text;
}

} // namespace

Record MetadataWriter::constant(const Assembly* assembly, Token owner) {
    const std::optional<metadata::ConstantRow> row = assembly->module().constant_of(owner);
    if (!row) return Record::Nil;
    if (row->type == ElementType::Class) return records_.intern(RecordKind::NullReference, {});
    metadata::BlobReader value = assembly->module().reader(row->value, "a constant");
    if (row->type == ElementType::String) {
        std::vector<llvm::UTF16> units;
        while (!value.at_end()) units.push_back(value.u16());
        return records_.string(to_utf8(units));
    }
    const auto* form = std::ranges::find(kScalars, row->type, &ScalarForm::code);
    if (form == std::end(kScalars)) value.fail("has a type that no constant can have");
    uint64_t bits = 0;
    std::memcpy(&bits, value.bytes(form->size).data(), form->size);
    return scalar(records_, *form, bits);
}

// An attribute mentions its constructor, which may bear that very attribute; so it is only reserved here.
std::vector<Record> MetadataWriter::attributes(const Assembly* assembly, Token owner) {
    std::vector<Record> result;
    if (!reflected_ || reflected_->attributes.empty()) return result;
    for (const uint32_t row : assembly->module().attributes_of(owner)) {
        if (!reflected_->attributes.contains({assembly, row})) continue;
        const metadata::CustomAttributeRow attribute = assembly->module().custom_attribute(row);
        Record& record = attribute_records_[{assembly, attribute.constructor.value, attribute.value.data()}];
        if (record == Record::Nil) {
            record = records_.reserve(RecordKind::CustomAttribute);
            unwritten_attributes_.push_back({assembly, row, record});
        }
        result.push_back(record);
    }
    return result;
}

Fields MetadataWriter::attribute_fields(const Assembly* assembly, const Attribute& attribute) {
    std::vector<Record> fixed, named;
    for (const AttributeValue& argument : attribute.fixed) fixed.push_back(attribute_value(assembly, argument));
    for (const NamedArgument& argument : attribute.named) {
        Fields fields;
        fields.number(argument.is_field).link(records_.string(argument.name)).handle(type_use(argument.declared_type));
        fields.handle(attribute_value(assembly, argument.value));
        named.push_back(records_.intern(RecordKind::NamedArgument, fields));
    }
    return Fields().handle(method_reference(attribute.constructor)).handles(fixed).links(named);
}

Record MetadataWriter::attribute_value(const Assembly* assembly, const AttributeValue& value) {
    const TypeDesc* type = value.type;
    if (value.is_null) return records_.intern(RecordKind::NullReference, {});
    if (type->is_string()) return records_.string(value.text);
    if (type->is_enum())
        return records_.intern(RecordKind::Enum,
                               Fields().handle(scalar(records_, form_of(type), value.bits)).handle(type_use(type)));
    if (type->is_primitive()) return scalar(records_, form_of(type), value.bits);
    if (!type->is_vector()) return type_use(parse_type_name(value.text, assembly));

    const TypeDesc* element = type->element();
    if (element->is_primitive()) return scalar_array(records_, value);
    if (element->is_enum())
        return records_.intern(RecordKind::EnumArray,
                               Fields().handle(type_use(element)).handle(scalar_array(records_, value)));
    std::vector<Record> elements;
    for (const AttributeValue& item : value.elements) elements.push_back(attribute_value(assembly, item));
    return records_.intern(element->is_string() ? RecordKind::StringArray : RecordKind::HandleArray,
                           Fields().handles(elements));
}

} // namespace aotc
