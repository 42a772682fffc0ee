// How a managed value lies in native memory, as its type, its [MarshalAs] and the character set dictate. A form is a
// tree that follows the value's fields and elements. The rules are those of the JIT's runtime, without COM.
#pragma once

#include "frontend/runtime/target_facts.h"
#include "frontend/types/type_system.h"

namespace aotc::il {

// The values of UnmanagedType that aotc knows (ECMA-335 II.23.4).
// clang-format off
enum class NativeType : uint8_t {
    Unspecified, Bool = 2, I1, U1, I2, U2, I4, U4, I8, U8, R4, R8, Currency = 0xF, BasicString = 0x13, AnsiString,
    WideString, PlatformString, FixedString, Struct = 0x1B, FixedArray = 0x1E, Int, UInt, AnsiBasicString = 0x23,
    PlatformBasicString, VariantBool, Function, Array = 0x2A, StructPointer, Custom, Error, Utf8String = 0x30,
};
// clang-format on

struct MarshalAs {
    NativeType type = NativeType::Unspecified, element = NativeType::Unspecified;
    std::optional<uint32_t> length;           // SizeConst
    std::optional<uint32_t> length_parameter; // SizeParamIndex
    std::string_view marshaler, cookie;       // of a custom marshaler
    const Assembly* home = nullptr;           // where that name is sought
};

MarshalAs read_marshal_as(const Assembly* assembly, metadata::Token field_or_parameter);

// A conversion of one scalar by CoreLib's helpers, which are named here.
struct Codec {
    WellKnown native;
    std::string_view to_native, from_native, release;
};

struct Form {
    enum class Kind : uint8_t {
        Bits, // the same on both sides
        Boolean,
        Coded,
        Delegate,
        Handle, // a SafeHandle or a CriticalHandle
        HandleRef,
        Custom,
        // These lie inline.
        FixedString,
        FixedArray,
        Record, // a struct, or the fields of a class
        // These are pointers to a copy that native code may change.
        Pointer,
        Array,
        Builder,
    };

    Kind kind;
    const TypeDesc* type;
    uint32_t size = kPointerSize, alignment = kPointerSize;
    uint32_t count = 1;   // of a fixed string's or array's elements, or of an inline array's field
    bool is_wide = false; // the text is UTF-16
    const Codec* codec = nullptr;
    MarshalAs as;
    std::vector<Form> parts; // the fields of a record, even of one that is Bits; or the one element or target

    // Of a record's part.
    const FieldDesc* field = nullptr;
    uint32_t offset = 0;

    // Whether the form is a class's fields, and the object holds exactly those bytes.
    bool mirrors_object = false;

    [[nodiscard]] bool points_to_copy() const { return kind >= Kind::Pointer; }
    [[nodiscard]] bool needs_release() const;
};

// These throw ResolveError with Cause::Unmarshallable, and the reason, for what has no form.
Form parameter_form(const TypeDesc* type, const MarshalAs& as, bool is_wide, const TargetFacts& target);
Form record_form(const TypeDesc* type, const TargetFacts& target);
[[noreturn]] void unmarshallable(const std::string& reason);

// Whether the type declares the order of its fields, as record_form needs.
bool has_layout(const TypeDesc* type);
// SafeHandle or CriticalHandle, whichever the type derives from; else null.
const TypeDesc* handle_base(const TypeDesc* type);

// Blittable types that stand for a form: one that C's convention passes as it does the form, and one that can hold it.
const TypeDesc* passed_type(const Form& form);
const TypeDesc* storage_type(const Form& form);

} // namespace aotc::il
