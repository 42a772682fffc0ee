// Method signatures, and the generic contexts in which types and signatures are read.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <string>

namespace aotc {

class Assembly;
class FieldDesc;
class MethodDesc;
class TypeDesc;
class TypeSystem;

using TypeList = llvm::ArrayRef<const TypeDesc*>;

// What the generic parameters !0, !1... and !!0, !!1... stand for. An empty list leaves its parameters as they are.
struct GenericContext {
    TypeList type_arguments, method_arguments;
};

// The values are those of ECMA-335 II.23.2.3. `Unmanaged` is the platform's default convention.
enum class CallingConvention : uint8_t { Managed, Cdecl, Stdcall, Thiscall, Fastcall, VarArg, Unmanaged = 9 };

// A TypeDesc carries no custom modifiers, but they tell overloads apart, so a signature lists them on the side.
struct CustomModifier {
    enum class Kind : uint8_t { Optional, Required, FunctionPointerConvention };

    Kind kind;
    CallingConvention convention; // of a function pointer among the types
    uint16_t position;            // 0 for the result, 1 for the first parameter
    uint16_t depth;               // how far inside that type
    const TypeDesc* type;         // null for a convention

    bool operator==(const CustomModifier&) const = default;
};

struct Signature {
    const TypeDesc* result = nullptr;                 // System.Void for none
    llvm::SmallVector<const TypeDesc*, 4> parameters; // without `this`, unless `explicit_this`
    bool has_this = false;
    bool explicit_this = false;
    CallingConvention convention = CallingConvention::Managed;
    uint16_t generic_parameter_count = 0;
    llvm::SmallVector<CustomModifier, 0> modifiers;

    bool is_unmanaged() const {
        return convention != CallingConvention::Managed && convention != CallingConvention::VarArg;
    }
    // Whether the result has the modifier System.Runtime.CompilerServices.CallConv`name`.
    bool has_convention_modifier(std::string_view name) const;
    bool suppresses_gc_transition() const { return has_convention_modifier("SuppressGCTransition"); }

    Signature substitute(const GenericContext&) const;
    uint64_t stable_hash() const;
    std::string to_string() const; // "System.Void(System.Int32)"
    bool operator==(const Signature&) const = default;
};

} // namespace aotc
