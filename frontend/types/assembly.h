// One open assembly: finds its types by name, and resolves its tokens to interned types, methods and fields.
// What a token means apart from any generic context is resolved once; a context is then substituted into that.
// A token that names something absent throws ResolveError, and a malformed one InputError. Thread-safe.
#pragma once

#include "frontend/metadata/module.h"
#include "frontend/types/type_desc.h"

namespace aotc {

enum class TokenKind : uint8_t { Type, Method, Field };

struct LocalVariable {
    const TypeDesc* type;
    bool pinned = false;
};

class Assembly {
public:
    Assembly(TypeSystem&, const std::string& path);
    ~Assembly();

    TypeSystem& system() const { return *system_; }
    uint64_t stable_hash() const { return hash_; }
    const metadata::Module& module() const { return module_; }
    const std::string& path() const { return module_.path(); }
    std::string_view name() const { return module_.identity().name; }
    std::string full_name() const; // "Name, Version=1.0.0.0, Culture=neutral, PublicKeyToken=null"
    bool is_in_pack() const;       // the file lies in the runtime pack
    static constexpr metadata::Token token() { return {metadata::Table::Assembly, 1}; }
    bool has_attribute(std::string_view name_space, std::string_view name) const;

    const MethodDesc* entry_point() const;      // null for a library
    const TypeDesc* global_type() const;        // <Module>, whose static constructor is the module initializer
    std::vector<const TypeDesc*> types() const; // every definition, in metadata order

    // A top-level type, following forwarders. `find` returns null where `get` throws ResolveError.
    const TypeDesc* find_type(std::string_view name_space, std::string_view name) const;
    const TypeDesc* get_type(std::string_view name_space, std::string_view name) const;
    const TypeDesc* find_nested_type(const TypeDesc* enclosing, std::string_view name) const; // of one of its own

    const TypeDesc* resolve_type(metadata::Token, const GenericContext& = {}) const;
    const MethodDesc* resolve_method(metadata::Token, const GenericContext& = {}) const;
    const FieldDesc* resolve_field(metadata::Token, const GenericContext& = {}) const;
    Signature resolve_signature(metadata::Token, const GenericContext& = {}) const;
    std::vector<LocalVariable> resolve_locals(metadata::Token, const GenericContext& = {}) const;
    const Assembly* resolve_assembly(metadata::Token assembly_ref) const;
    TokenKind token_kind(metadata::Token) const;
    metadata::Token association_of(metadata::Token accessor) const; // its property or event, if it has one

private:
    struct Caches;
    struct NameIndex;

    const NameIndex& names() const;
    const TypeDesc* type_definition(uint32_t row) const;
    std::unique_ptr<TypeDesc> load_type(uint32_t row) const;
    void classify(TypeDesc&, metadata::Token extends) const;
    const TypeDesc* resolve_type_ref(uint32_t row) const;
    const MethodDesc* resolve_method_ref(uint32_t row) const;
    const MethodDesc* resolve_method_spec(uint32_t row) const;
    const FieldDesc* resolve_field_ref(uint32_t row) const;

    TypeSystem* system_;
    metadata::Module module_;
    uint64_t hash_;
    std::unique_ptr<Caches> caches_;
    Lazy<NameIndex> names_;
};

} // namespace aotc
