// The opcode table, indexed by code.
#include "frontend/il/opcodes.h"

#include <array>

namespace aotc::il {
namespace {

constexpr auto kOpcodes = [] {
    std::array<OpcodeInfo, kOpcodeLimit> table{};
#define IL_OPCODE(name, text, code, operand, flow, pops, pushes)                                                       \
    table[code] = {text, Operand::operand, Flow::flow, pops, pushes};
#include "frontend/il/opcodes.def"
    return table;
}();

} // namespace

const OpcodeInfo& info(Opcode opcode) { return kOpcodes[size_t(opcode)]; }

unsigned operand_size(Operand operand) {
    switch (operand) {
    case Operand::None: return 0;
    case Operand::Int8:
    case Operand::UInt8:
    case Operand::Target8: return 1;
    case Operand::UInt16: return 2;
    case Operand::Int64:
    case Operand::Float64: return 8;
    default: return 4;
    }
}

} // namespace aotc::il
