// Decodes the arguments of custom attributes (ECMA-335 II.23.3). This needs the type system, because a blob does not
// say how wide an enum is.
#pragma once

#include "frontend/types/type_system.h"

namespace aotc {

struct AttributeValue {
    // A primitive, an enum, String, Type or a vector. A value passed as `object` has its own type here.
    const TypeDesc* type = nullptr;
    bool is_null = false;  // a null string, Type or array
    uint64_t bits = 0;     // an integer, extended by its own signedness, or the bits of a float or double
    std::string_view text; // a string in UTF-8, or a Type's name, for parse_type_name
    std::vector<AttributeValue> elements;
};

struct NamedArgument {
    std::string_view name;
    bool is_field;
    const TypeDesc* declared_type;
    AttributeValue value;
};

struct Attribute {
    const MethodDesc* constructor;
    std::vector<AttributeValue> fixed;
    std::vector<NamedArgument> named;

    const AttributeValue* find_named(std::string_view name) const;
};

Attribute decode_attribute(const Assembly*, uint32_t attribute_row);
std::vector<Attribute> find_attributes(const Assembly*, metadata::Token parent, std::string_view name_space,
                                       std::string_view name);
std::optional<Attribute> find_attribute(const Assembly*, metadata::Token parent, std::string_view name_space,
                                        std::string_view name);

// For a type, method or field.
template <class Desc>
std::optional<Attribute> find_attribute(const Desc* parent, std::string_view name_space, std::string_view name) {
    return find_attribute(parent->assembly(), parent->token(), name_space, name);
}

} // namespace aotc
