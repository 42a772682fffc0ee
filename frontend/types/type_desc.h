// A type. Types are interned: handle them as `const TypeDesc*` and compare the pointers. Members are computed on first
// use and are safe to ask for from any thread; those that reach other types may throw ResolveError.
#pragma once

#include "frontend/metadata/tables.h"
#include "frontend/types/layout.h"
#include "frontend/types/lazy.h"
#include "frontend/types/signature.h"

#include <optional>
#include <string>
#include <string_view>

namespace aotc {

struct VirtualTable;

// clang-format off
enum class TypeKind : uint8_t {
    Void, Boolean, Char, I1, U1, I2, U2, I4, U4, I8, U8, IntPtr, UIntPtr, R4, R8,
    Struct, // also every enum: see underlying()
    Class,  // also System.Object, String, Array, ValueType and Enum
    Interface,
    Vector, // T[]
    MdArray, Pointer, ByRef, FunctionPointer,
    TypeParameter, MethodParameter, // !n and !!n, known only by their index
};
// clang-format on

enum class Variance : uint8_t { None, Covariant, Contravariant };

class TypeDesc {
public:
    ~TypeDesc();

    TypeSystem& system() const { return *system_; }
    // Structural: the same in every run, wherever the files are. Sort by this, never by address.
    uint64_t stable_hash() const { return hash_; }
    TypeKind kind() const { return kind_; }

    // As in metadata: "List`1" and "System.Collections.Generic". Both are empty unless is_named().
    std::string_view name() const { return name_; }
    std::string_view name_space() const { return name_space_; }
    std::string full_name() const; // "System.Collections.Generic.List+Enumerator<System.Int32>"
    bool is(std::string_view name_space, std::string_view name) const {
        return name_ == name && name_space_ == name_space;
    }

    // The TypeDef row behind a named type. Other types have no assembly, and the stand-in classes no token.
    const Assembly* assembly() const { return assembly_; }
    metadata::Token token() const { return token_; }
    uint32_t flags() const { return flags_; } // metadata::type_flags
    const TypeDesc* enclosing_type() const;   // a definition, or null
    bool has_attribute(std::string_view name_space, std::string_view name) const;

    bool is_named() const { return kind_ <= TypeKind::Interface; }
    bool is_void() const { return kind_ == TypeKind::Void; }
    bool is_primitive() const { return kind_ > TypeKind::Void && kind_ <= TypeKind::R8; }
    bool is_value_type() const { return kind_ <= TypeKind::Struct; }
    bool is_compound() const { return kind_ == TypeKind::Struct && !is_enum(); } // a value type that is no scalar
    bool is_reference_type() const { return kind_ >= TypeKind::Class && kind_ <= TypeKind::MdArray; }
    bool is_interface() const { return kind_ == TypeKind::Interface; }
    bool is_vector() const { return kind_ == TypeKind::Vector; }
    bool is_array() const { return kind_ == TypeKind::Vector || kind_ == TypeKind::MdArray; }
    bool is_pointer() const { return kind_ == TypeKind::Pointer; }
    bool is_byref() const { return kind_ == TypeKind::ByRef; }
    bool is_function_pointer() const { return kind_ == TypeKind::FunctionPointer; }
    bool is_generic_parameter() const { return kind_ >= TypeKind::TypeParameter; }
    bool is_object() const { return traits_ & kObject; }
    bool is_string() const { return traits_ & kString; }
    bool is_enum() const { return traits_ & kEnum; }
    bool is_nullable() const { return traits_ & kNullable; }
    bool is_delegate() const { return traits_ & kDelegate; } // derives from MulticastDelegate
    bool is_byref_like() const { return traits_ & kByRefLike; }
    // Arrays count as sealed, although covariance lets a T[] variable hold an array of another type.
    bool is_sealed() const { return flags_ & metadata::type_flags::kSealed; }
    bool is_abstract() const { return flags_ & metadata::type_flags::kAbstract; }
    bool is_before_field_init() const { return flags_ & metadata::type_flags::kBeforeFieldInit; }

    // Generics. A generic definition has no arguments, and its members speak of !0, !1...
    const TypeDesc* definition() const { return definition_; } // itself unless it is an instantiation
    TypeList arguments() const { return arguments_; }
    GenericContext context() const { return {arguments_, {}}; }
    bool is_instantiation() const { return definition_ != this; }
    bool is_generic_definition() const { return generic_parameter_count_ != 0 && definition_ == this; }
    unsigned generic_parameter_count() const { return generic_parameter_count_; }
    bool is_open() const { return traits_ & kOpen; }           // mentions a generic parameter
    bool is_canonical() const { return traits_ & kCanonical; } // mentions a placeholder: see canonical.h
    bool is_placeholder() const { return is_canonical() && depth_ == 0; }
    bool has_variance() const { return traits_ & kVariant; }
    Variance variance(unsigned parameter) const;
    unsigned depth() const { return depth_; } // of nested arguments and elements: 0 for int, 2 for List<int[]>
    const TypeDesc* substitute(const GenericContext&) const;

    const TypeDesc* element() const { return element_; } // of an array, pointer or byref
    unsigned rank() const { return number_; }            // of an array; 1 for a vector
    unsigned parameter_index() const { return number_; } // of a generic parameter or a placeholder
    // Of a function pointer. As at run time, its convention is only Managed or Unmanaged.
    const Signature& signature() const { return *signature_; }
    const TypeDesc* underlying() const; // an enum's primitive type; any other type itself

    const TypeDesc* vector_type() const;
    const TypeDesc* pointer_type() const;
    const TypeDesc* byref_type() const;

    // Null for Object, interfaces, pointers and byrefs; System.Array for arrays.
    const TypeDesc* base() const;
    // All of them, without repeats: the base's first, then each declared one and its own. T[] has those of Array<T>.
    TypeList interfaces() const;
    llvm::SmallVector<const TypeDesc*, 4> declared_interfaces() const;
    // CoreLib's Array<T> for a T[] whose element can be a generic argument; otherwise null.
    const TypeDesc* array_implementation() const;

    // The members that this type itself declares, in metadata order. The find functions return null for none, and the
    // first of several; the get functions throw ResolveError instead of returning null.
    llvm::ArrayRef<const FieldDesc*> fields() const;
    llvm::SmallVector<const FieldDesc*, 8> instance_fields() const;
    llvm::ArrayRef<const MethodDesc*> methods() const;
    const FieldDesc* find_field(std::string_view name) const;
    const FieldDesc* get_field(std::string_view name) const;
    const MethodDesc* find_method(std::string_view name, std::optional<unsigned> parameter_count = {}) const;
    const MethodDesc* get_method(std::string_view name, std::optional<unsigned> parameter_count = {}) const;
    llvm::SmallVector<const MethodDesc*, 4> overloads(std::string_view name) const;
    // `signature` is uninstantiated: it says !0, not what !0 stands for here.
    const MethodDesc* find_method(std::string_view name, const Signature& signature) const;
    // This type's own copy of a member of its definition, or of another instantiation of it.
    const MethodDesc* member(const MethodDesc*) const;
    const FieldDesc* member(const FieldDesc*) const;
    const MethodDesc* static_constructor() const;
    const MethodDesc* default_constructor() const; // whatever its access
    const MethodDesc* finalizer() const;           // the most derived; null if that is Object's

    // As a value in a local, field or element: a reference type is one GC slot.
    const Layout& value_layout() const;
    uint32_t size() const { return value_layout().size; }
    uint32_t alignment() const { return value_layout().alignment; }
    llvm::ArrayRef<GcSlot> gc_slots() const { return value_layout().gc_slots; }
    bool contains_gc_pointers() const { return !gc_slots().empty(); }
    // The instance fields: of a value type from its start, of a class from its MethodTable pointer.
    const InstanceLayout& layout() const;
    // The MethodTable's base size: the object (boxed, for a value type) with its header and without elements.
    uint32_t instance_size() const;
    uint32_t inline_array_length() const; // 0 without [InlineArray]
    const Layout& statics(StaticArea area) const { return static_layout().areas[size_t(area)]; }
    const StaticLayout& static_layout() const;

private:
    friend class Assembly;
    friend class TypeSystem;
    friend const VirtualTable& virtual_table(const TypeDesc*);

    enum Trait : uint16_t {
        kObject = 1,
        kString = 2,
        kEnum = 4,
        kNullable = 8,
        kDelegate = 16,
        kByRefLike = 32,
        kOpen = 64,
        kVariant = 128,
        kCanonical = 256
    };
    struct Members;

    TypeDesc(TypeSystem&, TypeKind, uint64_t hash);
    const Members& members() const;
    const MethodDesc* method_at(uint32_t index) const;
    const FieldDesc* field_at(uint32_t index) const;
    const TypeDesc* declared_base() const;
    void check_supertype(const TypeDesc*) const;

    TypeSystem* system_;
    uint64_t hash_;
    TypeKind kind_;
    uint16_t traits_ = 0;
    uint16_t depth_ = 0;
    uint16_t generic_parameter_count_ = 0;
    uint16_t number_ = 0;
    uint32_t node_count_ = 1; // of the type written out as a tree
    uint32_t flags_ = 0;
    metadata::Token token_;
    const Assembly* assembly_ = nullptr;
    std::string_view name_, name_space_;
    const TypeDesc* definition_ = this;
    const TypeDesc* element_ = nullptr;
    llvm::SmallVector<const TypeDesc*, 2> arguments_;
    std::unique_ptr<const Signature> signature_;

    LazyPointer<TypeDesc> base_, underlying_, array_implementation_, vector_, pointer_, byref_;
    LazyPointer<MethodDesc> static_constructor_, finalizer_;
    Lazy<Members> members_;
    Lazy<std::vector<const TypeDesc*>> interfaces_;
    Lazy<std::vector<const FieldDesc*>> fields_;
    Lazy<std::vector<const MethodDesc*>> methods_;
    Lazy<InstanceLayout> layout_;
    Lazy<StaticLayout> static_layout_;
    Lazy<VirtualTable> virtual_table_;
};

} // namespace aotc
