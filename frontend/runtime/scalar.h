// The values that machine code handles one at a time: what a register holds, and how it lies in memory.
#pragma once

#include <cstdint>

namespace aotc {

// Ref points at an object or is null; ByRef may point anywhere, and keeps alive any object that it points into. The
// collector updates both. A Ref or an I64 may be used wherever a ByRef is wanted, but never the reverse.
enum class Type : uint8_t { Void, I32, I64, F32, F64, V128, V256, Ref, ByRef };

// In registers, small integers are I32s, extended according to their sign.
enum class Access : uint8_t { I8, U8, I16, U16, I32, I64, F32, F64, V128, V256, Ref, ByRef };

constexpr uint32_t kPointerSize = 8;

constexpr bool is_gc(Type type) { return type == Type::Ref || type == Type::ByRef; }
constexpr bool is_float(Type type) { return type == Type::F32 || type == Type::F64; }
constexpr bool is_integer(Type type) { return type == Type::I32 || type == Type::I64; }
constexpr bool is_vector(Type type) { return type == Type::V128 || type == Type::V256; }
constexpr bool uses_float_register(Type type) { return is_float(type) || is_vector(type); }
constexpr bool is_small(Access access) { return access < Access::I32; }

constexpr Type type_of(Access access) {
    return is_small(access) ? Type::I32 : Type(uint8_t(access) - uint8_t(Access::I32) + uint8_t(Type::I32));
}

constexpr Access access_of(Type type) { return Access(uint8_t(type) - uint8_t(Type::I32) + uint8_t(Access::I32)); }

constexpr uint32_t size_of(Access access) {
    constexpr uint8_t kSizes[] = {1, 1, 2, 2, 4, 8, 4, 8, 16, 32, kPointerSize, kPointerSize};
    return kSizes[uint8_t(access)];
}

constexpr uint32_t size_of(Type type) { return size_of(access_of(type)); }

static_assert(type_of(Access::ByRef) == Type::ByRef && access_of(Type::F32) == Access::F32);

} // namespace aotc
