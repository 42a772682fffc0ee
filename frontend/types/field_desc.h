// A field of an exact owner. Interned, lazy and thread-safe, as TypeDesc is.
#pragma once

#include "frontend/types/type_desc.h"

namespace aotc {

class FieldDesc {
public:
    TypeSystem& system() const { return owner_->system(); }
    uint64_t stable_hash() const { return hash_; }
    const TypeDesc* owner() const { return owner_; }
    const FieldDesc* definition() const { return definition_; }
    std::string_view name() const { return name_; }
    std::string full_name() const; // "System.String::_firstChar"
    const TypeDesc* type() const;  // with the owner's arguments substituted

    const Assembly* assembly() const { return owner_->assembly(); }
    metadata::Token token() const { return token_; }
    uint32_t index() const { return index_; } // in owner()->fields()
    bool has_attribute(std::string_view name_space, std::string_view name) const;

    uint16_t flags() const { return flags_; } // metadata::field_flags
    bool is_public() const { return (flags_ & metadata::field_flags::kAccessMask) == metadata::field_flags::kPublic; }
    bool is_static() const { return flags_ & metadata::field_flags::kStatic; }
    bool is_init_only() const { return flags_ & metadata::field_flags::kInitOnly; }
    bool is_literal() const { return flags_ & metadata::field_flags::kLiteral; }
    bool has_rva() const { return flags_ & metadata::field_flags::kHasRva; }
    bool is_thread_static() const { return is_thread_static_; }
    bool is_in_static_area() const { return is_static() && !is_literal() && !has_rva(); }

    // In a class from the MethodTable pointer, in a struct from its start, and for a static from the start of its area.
    uint32_t offset() const;
    StaticArea static_area() const;
    metadata::Bytes rva_data() const; // type()->size() bytes
    std::optional<metadata::ConstantRow> constant() const;

private:
    friend class TypeDesc;

    FieldDesc(const TypeDesc* owner, uint32_t index, const FieldDesc* definition);

    const TypeDesc* owner_;
    const FieldDesc* definition_;
    uint64_t hash_;
    std::string_view name_;
    metadata::Token token_;
    uint32_t index_;
    uint16_t flags_;
    bool is_thread_static_;
    LazyPointer<TypeDesc> type_;
};

} // namespace aotc
