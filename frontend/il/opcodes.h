// The IL instruction set, as a table.
#pragma once

#include <cstdint>
#include <string_view>

namespace aotc::il {

// Named as in ECMA-335, in CamelCase and without dots: LdcI4S, ConvOvfU1Un, Ldarg0, UnboxAny.
enum class Opcode : uint16_t {
#define IL_OPCODE(name, text, code, operand, flow, pops, pushes) name = code,
#include "frontend/il/opcodes.def"
};

inline constexpr uint8_t kTwoByteEscape = 0xFE;
inline constexpr unsigned kOpcodeLimit = 0x11F;

// clang-format off
enum class Operand : uint8_t {
    None, Int8, UInt8, UInt16, Int32, Int64, Float32, Float64, Target8, Target32, Switch,
    Type, Method, Field, Signature, String, Token, // tokens; the last is a type, method or field
};
// clang-format on

enum class Flow : uint8_t { Next, Call, Prefix, Conditional, Switch, Branch, Leave, Return, Throw, EndHandler };

struct OpcodeInfo {
    std::string_view name; // empty for a code that is not assigned
    Operand operand;
    Flow flow;
    int8_t pops, pushes; // -1 if a signature decides

    bool falls_through() const { return flow <= Flow::Switch; }
};

const OpcodeInfo& info(Opcode);

// In bytes. For a switch, that of its count alone.
unsigned operand_size(Operand);

} // namespace aotc::il
