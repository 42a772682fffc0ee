#include "backend/debug/types.h"

#include "backend/debug/variables.h"
#include "frontend/runtime/object_layout.h"
#include "frontend/types/type_system.h"

#include <llvm/Support/MathExtras.h>

#include <cstring>

namespace aotc::debug {
namespace {

struct Primitive {
    std::string_view name;
    uint8_t encoding;
};

// In the order of TypeKind, from Boolean. Debuggers know UTF-16 by the name that C++ has for it.
constexpr Primitive kPrimitives[] = {{"bool", DW_ATE_boolean},   {"char16_t", DW_ATE_UTF},  {"sbyte", DW_ATE_signed},
                                     {"byte", DW_ATE_unsigned},  {"short", DW_ATE_signed},  {"ushort", DW_ATE_unsigned},
                                     {"int", DW_ATE_signed},     {"uint", DW_ATE_unsigned}, {"long", DW_ATE_signed},
                                     {"ulong", DW_ATE_unsigned}, {"nint", DW_ATE_signed},   {"nuint", DW_ATE_unsigned},
                                     {"float", DW_ATE_float},    {"double", DW_ATE_float}};

// From the address of a string variable to that of the characters, or to null.
constexpr uint8_t kToCharacters[] = {
    DW_OP_deref, DW_OP_dup, DW_OP_lit0, DW_OP_ne, DW_OP_lit0 + layout::kStringCharacters, DW_OP_mul, DW_OP_plus};

// Through pointers, a generic struct can lead to ever deeper instantiations.
constexpr unsigned kDeepestPointee = 4;

const Primitive& primitive_of(const TypeDesc* type) {
    return kPrimitives[size_t(type->kind()) - size_t(aotc::TypeKind::Boolean)];
}

bool has_layout(const TypeDesc* type) try {
    if (type->is_array()) type->element()->size();
    if (type->is_named() && !type->is_interface()) type->layout();
    return true;
} catch (const InputError&) {
    return false; // an optional reference of a library is missing
}

} // namespace

TypeUnit::TypeUnit(TypeSystem& types, UnitParts<Label> places, TypeList in_image)
    : types_(types), start_(places.entries), out_(places, Label::None), in_image_(in_image.begin(), in_image.end()) {
    out_.begin_unit("<types>").open();
    write_pointer(DW_TAG_pointer_type, address_, std::nullopt);
    const EntryId characters = out_.new_id();
    const EntryId character = value_type(types.well_known(WellKnown::Char));
    write_pointer(DW_TAG_pointer_type, characters, character);
    out_.begin(DW_TAG_typedef, text_).name("string").reference(DW_AT_type, characters).end();

    Chunk elsewhere;
    elsewhere.u8(DW_OP_push_object_address);
    elsewhere.append(kToCharacters);
    out_.begin(DW_TAG_array_type, text_field_)
        .reference(DW_AT_type, character)
        .expression(DW_AT_data_location, elsewhere)
        .open();
    out_.begin(DW_TAG_subrange_type).end();
    out_.close();
}

UnitParts<Chunk> TypeUnit::finish() {
    while (!wanted_.empty()) {
        const TypeDesc* type = wanted_.back();
        wanted_.pop_back();
        write_value_type(type, ids_.at(type));
    }
    out_.close();
    return out_.finish();
}

void TypeUnit::refer(UnitWriter& entry, const TypeDesc* type) const {
    entry.reference(DW_AT_type, start_, out_.offset_of(ids_.at(type)));
}

void TypeUnit::locate(UnitWriter& entry, const TypeDesc* type, Chunk address) const {
    if (type->is_string()) {
        address.append(kToCharacters);
        address.u8(DW_OP_stack_value);
        entry.reference(DW_AT_type, start_, out_.offset_of(text_));
    } else {
        refer(entry, type);
    }
    entry.expression(DW_AT_location, address);
}

EntryId TypeUnit::value_type(const TypeDesc* type) {
    const auto [entry, is_new] = ids_.try_emplace(type);
    if (is_new) {
        entry->second = out_.new_id();
        wanted_.push_back(type);
    }
    return entry->second;
}

void TypeUnit::write_value_type(const TypeDesc* type, EntryId id) {
    if (type->is_primitive()) {
        const auto [name, encoding] = primitive_of(type);
        out_.begin(DW_TAG_base_type, id)
            .name(name)
            .number(DW_AT_encoding, encoding)
            .number(DW_AT_byte_size, type->size())
            .end();
    } else if (type->is_enum() && has_layout(type)) {
        write_enum(type, id);
    } else if (type->is_value_type()) {
        write_struct(type, id);
    } else if (type->is_reference_type()) {
        const EntryId object = out_.new_id();
        write_pointer(DW_TAG_pointer_type, id, object);
        write_struct(type, object);
    } else if (type->is_byref()) {
        write_pointer(DW_TAG_reference_type, id, value_type(type->element()));
    } else {
        const bool is_typed =
            type->is_pointer() && !type->element()->is_void() && type->element()->depth() <= kDeepestPointee;
        write_pointer(DW_TAG_pointer_type, id, is_typed ? std::optional(value_type(type->element())) : std::nullopt);
    }
}

void TypeUnit::write_pointer(Tag tag, EntryId id, std::optional<EntryId> to) {
    out_.begin(tag, id).number(DW_AT_byte_size, kAddressSize);
    if (to) out_.reference(DW_AT_type, *to);
    out_.end();
}

void TypeUnit::write_enum(const TypeDesc* type, EntryId id) {
    const bool is_signed =
        type->underlying()->is_primitive() && primitive_of(type->underlying()).encoding == DW_ATE_signed;
    out_.begin(DW_TAG_enumeration_type, id).name(type->full_name()).number(DW_AT_byte_size, type->size());
    out_.reference(DW_AT_type, value_type(type->underlying())).open();
    for (const FieldDesc* field : type->fields()) {
        const std::optional<metadata::ConstantRow> constant = field->is_literal() ? field->constant() : std::nullopt;
        if (!constant || constant->value.size() != type->size()) continue;
        uint64_t bits = 0;
        std::memcpy(&bits, constant->value.data(), std::min(sizeof(bits), constant->value.size()));
        out_.begin(DW_TAG_enumerator).name(field->name());
        if (is_signed)
            out_.signed_number(DW_AT_const_value, llvm::SignExtend64(bits, 8 * type->size())).end();
        else
            out_.number(DW_AT_const_value, bits).end();
    }
    out_.close();
}

// Of a value type, or of the object that a reference points to.
void TypeUnit::write_struct(const TypeDesc* type, EntryId id) {
    if (!can_exist(type))
        return out_.begin(DW_TAG_structure_type, id).name(type->full_name()).flag(DW_AT_declaration).end();
    const std::vector<Member> members = members_of(type);
    const uint32_t size = type->is_value_type()  ? type->size()
                          : type->is_interface() ? kAddressSize
                          : type->is_array()     ? members.back().offset
                                                 : type->layout().size;
    out_.begin(DW_TAG_structure_type, id).name(type->full_name()).number(DW_AT_byte_size, size);
    if (members.empty()) return out_.end();
    out_.open();
    for (const auto& [name, member_type, offset] : members)
        out_.begin(DW_TAG_member)
            .name(name)
            .reference(DW_AT_type, member_type)
            .number(DW_AT_data_member_location, offset)
            .end();
    out_.close();
}

// Leaving out the objects that the program cannot make also ends the search where generics recurse without end.
bool TypeUnit::can_exist(const TypeDesc* type) const {
    const bool is_exact = type->is_array()
                              ? type->element()->kind() == aotc::TypeKind::Struct && !type->element()->is_enum()
                              : type->kind() == aotc::TypeKind::Class && !type->has_variance();
    return (!is_exact || in_image_.contains(type)) && !type->is_void() && has_layout(type);
}

std::vector<TypeUnit::Member> TypeUnit::members_of(const TypeDesc* type) {
    std::vector<Member> members;
    if (type->is_reference_type()) members.push_back({"__type", address_, layout::kMethodTable});
    if (type->is_string() || type->is_array())
        members.push_back({"Length", value_type(types_.well_known(WellKnown::Int32)), layout::kLength});

    if (type->is_string())
        members.push_back(
            elements("Text", types_.well_known(WellKnown::Char), layout::kStringCharacters, layout::kLength, 1));
    else if (type->is_vector())
        members.push_back(elements("Items", type->element(), layout::kArrayElements, layout::kLength, 1));
    else if (type->is_array())
        members.push_back(elements("Items", type->element(), layout::md_array_elements(type->rank()),
                                   layout::kMdArrayLengths, type->rank()));
    else
        add_fields(type, members);
    return members;
}

void TypeUnit::add_fields(const TypeDesc* type, std::vector<Member>& members) {
    if (!type || type->is_object() || type->is_interface()) return;
    if (!type->is_value_type()) add_fields(type->base(), members);
    for (const FieldDesc* field : type->fields()) {
        if (field->is_static()) continue;
        // gdb works out such a location once for a whole array, so a struct, which may be an element, cannot have one.
        EntryId id = field->type()->is_string() && !type->is_value_type() ? text_field_ : value_type(field->type());
        if (const uint32_t length = type->inline_array_length()) {
            const EntryId element = std::exchange(id, out_.new_id());
            out_.begin(DW_TAG_array_type, id).reference(DW_AT_type, element).open();
            out_.begin(DW_TAG_subrange_type).number(DW_AT_count, length).end();
            out_.close();
        }
        members.push_back({source_name(field->name()), id, field->offset()});
    }
}

// An array at `offset` in an object, which has an Int32 for the size of each dimension at `lengths`.
TypeUnit::Member TypeUnit::elements(std::string_view name, const TypeDesc* element, int32_t offset, int32_t lengths,
                                    unsigned rank) {
    const EntryId id = out_.new_id();
    out_.begin(DW_TAG_array_type, id).reference(DW_AT_type, value_type(element)).open();
    for (unsigned dimension = 0; dimension < rank; ++dimension) {
        Chunk count;
        count.append(std::array<uint8_t, 2>{DW_OP_push_object_address, DW_OP_constu});
        count.uleb128(offset - lengths - dimension * sizeof(int32_t));
        count.append(std::array<uint8_t, 3>{DW_OP_minus, DW_OP_deref_size, sizeof(int32_t)});
        out_.begin(DW_TAG_subrange_type).expression(DW_AT_count, count).end();
    }
    out_.close();
    return {name, id, uint32_t(offset)};
}

} // namespace aotc::debug
