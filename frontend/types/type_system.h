// The program's assemblies, and the one copy of each type, method and field in them. Assemblies are opened when
// something first reaches them. Everything here is thread-safe, and lives as long as the TypeSystem.
// This header brings in the whole of the type system's vocabulary.
#pragma once

#include "frontend/errors.h"
#include "frontend/types/assembly.h"
#include "frontend/types/field_desc.h"
#include "frontend/types/method_desc.h"
#include "frontend/types/type_desc.h"

namespace aotc {

inline constexpr std::string_view kCompilerServices = "System.Runtime.CompilerServices";
inline constexpr std::string_view kInteropServices = "System.Runtime.InteropServices";

// CoreLib's types that the compiler often names. The primitives are in the order of TypeKind.
// clang-format off
enum class WellKnown : uint8_t {
    Void, Boolean, Char, SByte, Byte, Int16, UInt16, Int32, UInt32, Int64, UInt64, IntPtr, UIntPtr, Single, Double,
    Object, String, ValueType, Enum, Array, ArrayOfT, Nullable, Delegate, MulticastDelegate, Exception, Type,
    RuntimeType, RuntimeTypeHandle, RuntimeMethodHandle, RuntimeFieldHandle, TypedReference, Span, ReadOnlySpan,
    IDynamicInterfaceCastable,
    Canon, // System.__Canon, a class without members
};
// clang-format on

class TypeSystem {
public:
    // Types that nest deeper, or would be larger written out as a tree, throw ResolveError with Cause::TooDeep.
    static constexpr unsigned kMaxTypeDepth = 24;
    static constexpr unsigned kMaxTypeNodes = 1024;

    // An assembly's simple name is its file's, without the extension and ignoring case. Of several with one name, the
    // entry assembly wins, and then the first. Opens the entry assembly and System.Private.CoreLib.
    TypeSystem(const std::string& entry_path, llvm::ArrayRef<std::string> reference_paths);
    ~TypeSystem();

    // TargetFacts::widest_vector, which is also the size of Vector<T>. It must not change once a type is laid out.
    uint32_t widest_vector = 0;
    uint32_t narrowest_vector = 16; // likewise TargetFacts'

    const Assembly* entry_assembly() const { return entry_; }
    const Assembly* core_library() const { return core_library_; }
    // In each pair, `find` returns null where `get` throws ResolveError.
    const Assembly* find_assembly(std::string_view simple_name);
    const Assembly* get_assembly(std::string_view simple_name);
    const TypeDesc* find_type(std::string_view assembly, std::string_view name_space, std::string_view name);
    const TypeDesc* get_type(std::string_view assembly, std::string_view name_space, std::string_view name);
    const TypeDesc* core_type(std::string_view name_space, std::string_view name); // throws
    const TypeDesc* well_known(WellKnown);
    const TypeDesc* primitive(TypeKind kind) { return well_known(WellKnown(kind)); } // or Void

    // Those opened so far, sorted by name. Which they are depends on what has been asked.
    std::vector<const Assembly*> open_assemblies() const;

    const TypeDesc* instantiate(const TypeDesc* definition, TypeList arguments);
    const MethodDesc* instantiate(const MethodDesc* method, TypeList arguments);
    const TypeDesc* md_array_of(const TypeDesc* element, unsigned rank);
    const TypeDesc* function_pointer(const Signature&);
    const TypeDesc* type_parameter(unsigned index);
    const TypeDesc* method_parameter(unsigned index);
    const TypeDesc* placeholder(unsigned index); // see canonical.h

    // A method whose body the compiler supplies, interned by owner, name, signature and tag. It is not among its
    // owner's methods(). `flags` are metadata::method_flags; kStatic follows the signature.
    const MethodDesc* synthetic_method(const TypeDesc* owner, std::string_view name, const Signature&, uint16_t flags,
                                       uint8_t kind, const void* subject = nullptr, uint64_t subject_hash = 0,
                                       uint16_t impl_flags = 0);
    // A constructor takes `constructor_arity` Int32s; by default, one for each dimension.
    const MethodDesc* array_method(const TypeDesc* array, ArrayMethod, unsigned constructor_arity = 0);

private:
    friend class TypeDesc;
    struct State;

    const TypeDesc* derived_type(TypeKind, const TypeDesc* element, unsigned number);
    static void add_component(TypeDesc&, const TypeDesc* component);
    const TypeDesc* make_stand_in(std::string_view name, std::optional<unsigned> placeholder = {});

    std::unique_ptr<State> state_;
    const Assembly* entry_ = nullptr;
    const Assembly* core_library_ = nullptr;
};

// Folds `value` into a stable hash. The order of the values matters.
constexpr uint64_t combine_hashes(uint64_t hash, uint64_t value) {
    uint64_t mixed = (hash ^ (hash >> 29)) * 0xBF58476D1CE4E5B9 + value + 0x9E3779B97F4A7C15;
    mixed = (mixed ^ (mixed >> 32)) * 0x94D049BB133111EB;
    return mixed ^ (mixed >> 31);
}

// Orders types, methods, fields or assemblies the same way in every run.
struct ByStableHash {
    template <class T> bool operator()(const T* a, const T* b) const { return a->stable_hash() < b->stable_hash(); }
};

} // namespace aotc
