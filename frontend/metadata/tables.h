// The vocabulary of ECMA-335 metadata (partition II, sections 22 and 23): tables, tokens, flags and decoded rows.
// Rows are numbered from 1. The strings and blobs in a row point into the mapped file.
#pragma once

#include <llvm/ADT/Sequence.h>

#include <compare>
#include <cstdint>
#include <span>
#include <string_view>

namespace aotc::metadata {

using Bytes = std::span<const uint8_t>;
using RowRange = llvm::iota_range<uint32_t>;

inline std::string_view as_text(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

inline constexpr unsigned kMaxRank = 32; // of an array

// clang-format off
enum class Table : uint8_t {
    Module, TypeRef, TypeDef, FieldPtr, Field, MethodPtr, MethodDef, ParamPtr, Param, InterfaceImpl, MemberRef,
    Constant, CustomAttribute, FieldMarshal, DeclSecurity, ClassLayout, FieldLayout, StandAloneSig, EventMap, EventPtr,
    Event, PropertyMap, PropertyPtr, Property, MethodSemantics, MethodImpl, ModuleRef, TypeSpec, ImplMap, FieldRva,
    EncLog, EncMap, Assembly, AssemblyProcessor, AssemblyOs, AssemblyRef, AssemblyRefProcessor, AssemblyRefOs, File,
    ExportedType, ManifestResource, NestedClass, GenericParam, MethodSpec, GenericParamConstraint,
    // Those of a portable PDB.
    Document = 0x30, MethodDebugInformation, LocalScope, LocalVariable, LocalConstant, ImportScope, StateMachineMethod,
    CustomDebugInformation,
    UserString = 0x70, // not a table: such a token's row is an offset into the #US heap
};

// The codes of signatures, constants and attribute blobs.
enum class ElementType : uint8_t {
    End, Void, Boolean, Char, I1, U1, I2, U2, I4, U4, I8, U8, R4, R8, String, Ptr, ByRef, ValueType, Class, Var, Array,
    GenericInst, TypedByRef, I = 0x18, U, FnPtr = 0x1B, Object, SzArray, MVar, CModReqd, CModOpt,
    Sentinel = 0x41, Pinned = 0x45, SystemType = 0x50, Boxed, Enum = 0x55,
};
// clang-format on

inline constexpr unsigned kTableCount = unsigned(Table::GenericParamConstraint) + 1; // of an assembly

// A row of a table. False when it names no row.
struct Token {
    uint32_t value = 0;

    constexpr Token() = default;
    constexpr explicit Token(uint32_t value) : value(value) {}
    constexpr Token(Table table, uint32_t row) : value(uint32_t(table) << 24 | row) {}

    constexpr Table table() const { return Table(value >> 24); }
    constexpr uint32_t row() const { return value & 0xFFFFFF; }
    constexpr explicit operator bool() const { return row() != 0; }
    constexpr auto operator<=>(const Token&) const = default;
};

namespace type_flags {
inline constexpr uint32_t kVisibilityMask = 7, kPublic = 1, kNestedPublic = 2, kSequentialLayout = 8,
                          kExplicitLayout = 0x10, kInterface = 0x20, kAbstract = 0x80, kSealed = 0x100,
                          kUnicodeClass = 0x10000, kAutoClass = 0x20000, kBeforeFieldInit = 0x100000;
}

namespace field_flags {
inline constexpr uint16_t kAccessMask = 7, kPrivate = 1, kPublic = 6, kStatic = 0x10, kInitOnly = 0x20, kLiteral = 0x40,
                          kHasRva = 0x100, kHasMarshal = 0x1000, kHasDefault = 0x8000;
}

namespace method_flags {
inline constexpr uint16_t kAccessMask = 7, kPrivate = 1, kPublic = 6, kStatic = 0x10, kFinal = 0x20, kVirtual = 0x40,
                          kNewSlot = 0x100, kAbstract = 0x400, kSpecialName = 0x800, kPInvoke = 0x2000;
}

namespace impl_flags {
inline constexpr uint16_t kCodeTypeMask = 3, kRuntime = 3, kNoInlining = 8, kSynchronized = 0x20,
                          kNoOptimization = 0x40, kPreserveSig = 0x80, kAggressiveInlining = 0x100,
                          kInternalCall = 0x1000;
}

namespace param_flags {
inline constexpr uint16_t kIn = 1, kOut = 2, kHasDefault = 0x1000, kHasMarshal = 0x2000;
}

namespace pinvoke_flags {
inline constexpr uint16_t kExactSpelling = 1, kCharSetMask = 6, kAnsi = 2, kUnicode = 4, kAutoCharSet = 6,
                          kSetLastError = 0x40, kConventionMask = 0x700;
}

namespace generic_flags {
inline constexpr uint16_t kVarianceMask = 3, kReferenceType = 4, kValueType = 8, kDefaultConstructor = 0x10,
                          kAllowByRefLike = 0x20;
}

struct AssemblyName {
    std::string_view name, culture;
    uint16_t major = 0, minor = 0, build = 0, revision = 0;
    uint32_t flags = 0;
    Bytes public_key; // in a reference, the key's token unless bit 0 of `flags` is set
};

// clang-format off
struct TypeRefRow { Token scope; std::string_view name, name_space; };
struct TypeDefRow { uint32_t flags; std::string_view name, name_space; Token extends; };
struct FieldRow { uint16_t flags; std::string_view name; Bytes signature; };
struct MethodDefRow { uint32_t rva; uint16_t impl_flags, flags; std::string_view name; Bytes signature; };
struct ParamRow { uint16_t flags, sequence; std::string_view name; }; // sequence 0 is the result
struct InterfaceImplRow { Token type, interface; };
struct MemberRefRow { Token parent; std::string_view name; Bytes signature; };
struct ConstantRow { ElementType type; Bytes value; }; // a null reference has type Class; a string is UTF-16
struct CustomAttributeRow { Token parent, constructor; Bytes value; };
struct ClassLayoutRow { uint16_t packing; uint32_t size; };
struct EventRow { uint16_t flags; std::string_view name; Token type; };
struct PropertyRow { uint16_t flags; std::string_view name; Bytes signature; };
struct MethodSemanticsRow { uint16_t semantics; Token method, association; };
struct MethodImplRow { Token type, body, declaration; };
struct ImplMapRow { uint16_t flags; std::string_view name, library; };
struct ExportedTypeRow { uint32_t flags; std::string_view name, name_space; Token implementation; };
struct ManifestResourceRow { uint32_t offset, flags; std::string_view name; Token implementation; };
struct GenericParamRow { uint16_t number, flags; Token owner; std::string_view name; };
struct GenericParamConstraintRow { Token parameter, constraint; };
struct MethodSpecRow { Token method; Bytes instantiation; };
// clang-format on

// A type's name as a TypeDef or TypeRef row has it.
struct QualifiedName {
    std::string_view name_space, name;
    bool operator==(const QualifiedName&) const = default;
};

} // namespace aotc::metadata
