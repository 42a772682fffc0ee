// The constructor's signature gives the types of an attribute's fixed arguments; the blob spells out the others.
#include "frontend/types/attributes.h"

#include "frontend/types/recursion_guard.h"
#include "frontend/types/type_name.h"

#include <llvm/Support/MathExtras.h>

namespace aotc {
namespace {

using metadata::ElementType;

constexpr uint16_t kProlog = 1;
constexpr uint8_t kNamedField = 0x53, kNamedProperty = 0x54;
constexpr uint32_t kNullArray = 0xFFFFFFFF;

class AttributeReader {
public:
    AttributeReader(const Assembly* assembly, metadata::Bytes blob)
        : assembly_(assembly), system_(assembly->system()),
          blob_(assembly->module().reader(blob, "a custom attribute")) {}

    Attribute read(const MethodDesc* constructor) {
        Attribute attribute{constructor};
        if (blob_.at_end() && constructor->signature().parameters.empty()) return attribute;
        if (blob_.u16() != kProlog) blob_.fail("is damaged");
        for (const TypeDesc* parameter : constructor->signature().parameters)
            attribute.fixed.push_back(value(parameter));
        for (unsigned count = blob_.u16(); count > 0; --count) attribute.named.push_back(named_argument());
        return attribute;
    }

private:
    NamedArgument named_argument() {
        uint8_t kind = blob_.u8();
        if (kind != kNamedField && kind != kNamedProperty) blob_.fail("names neither a field nor a property");
        const TypeDesc* declared = type();
        std::string_view name = blob_.counted_string().value_or("");
        return {name, kind == kNamedField, declared, value(declared)};
    }

    const TypeDesc* type() {
        RecursionGuard guard(assembly_->module(), "a custom attribute");
        auto code = ElementType(blob_.u8());
        if (code >= ElementType::Boolean && code <= ElementType::U8)
            return system_.primitive(TypeKind(uint8_t(code) - uint8_t(ElementType::Void)));
        switch (code) {
        case ElementType::R4: return system_.primitive(TypeKind::R4);
        case ElementType::R8: return system_.primitive(TypeKind::R8);
        case ElementType::String: return system_.well_known(WellKnown::String);
        case ElementType::SystemType: return system_.well_known(WellKnown::Type);
        case ElementType::Boxed: return system_.well_known(WellKnown::Object);
        case ElementType::SzArray: return type()->vector_type();
        case ElementType::Enum: return parse_type_name(blob_.counted_string().value_or(""), assembly_);
        default: blob_.fail("has an argument of an unknown type");
        }
    }

    AttributeValue value(const TypeDesc* declared) {
        RecursionGuard guard(assembly_->module(), "a custom attribute");
        if (declared->is_object()) return value(type());
        AttributeValue result{declared};
        if (declared->is_vector()) {
            uint32_t count = blob_.u32();
            result.is_null = count == kNullArray;
            for (uint32_t i = 0; !result.is_null && i < count; ++i)
                result.elements.push_back(value(declared->element()));
        } else if (declared->is_string() || declared == system_.well_known(WellKnown::Type)) {
            std::optional<std::string_view> text = blob_.counted_string();
            result.is_null = !text;
            result.text = text.value_or("");
        } else {
            result.bits = scalar(declared->underlying());
        }
        return result;
    }

    uint64_t scalar(const TypeDesc* type) {
        if (!type->is_primitive()) blob_.fail("has an argument of the type " + type->full_name());
        uint64_t bits = 0;
        std::memcpy(&bits, blob_.bytes(type->size()).data(), type->size());
        bool is_signed = llvm::is_contained({TypeKind::I1, TypeKind::I2, TypeKind::I4}, type->kind());
        return is_signed ? uint64_t(llvm::SignExtend64(bits, 8 * type->size())) : bits;
    }

    const Assembly* assembly_;
    TypeSystem& system_;
    metadata::BlobReader blob_;
};

} // namespace

const AttributeValue* Attribute::find_named(std::string_view name) const {
    for (const NamedArgument& argument : named)
        if (argument.name == name) return &argument.value;
    return nullptr;
}

Attribute decode_attribute(const Assembly* assembly, uint32_t attribute_row) {
    metadata::CustomAttributeRow row = assembly->module().custom_attribute(attribute_row);
    return AttributeReader(assembly, row.value).read(assembly->resolve_method(row.constructor));
}

std::vector<Attribute> find_attributes(const Assembly* assembly, metadata::Token parent, std::string_view name_space,
                                       std::string_view name) {
    std::vector<Attribute> found;
    if (!parent) return found;
    for (uint32_t row : assembly->module().attributes_of(parent))
        if (assembly->module().attribute_name(row) == metadata::QualifiedName{name_space, name})
            found.push_back(decode_attribute(assembly, row));
    return found;
}

std::optional<Attribute> find_attribute(const Assembly* assembly, metadata::Token parent, std::string_view name_space,
                                        std::string_view name) {
    uint32_t row = parent ? assembly->module().find_attribute(parent, name_space, name) : 0;
    if (!row) return std::nullopt;
    return decode_attribute(assembly, row);
}

} // namespace aotc
