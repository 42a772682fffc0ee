// Decodes one instruction, and gives each short form the opcode and operand of its long one.
#include "frontend/il/reader.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/FormatVariadic.h>

namespace aotc::il {
namespace {

using namespace llvm::support::endian;

struct LongForm {
    Opcode opcode;
    int8_t implied_operand = 0;
};

constexpr auto kLongForms = [] {
    using enum Opcode;
    std::array<LongForm, kOpcodeLimit> forms{};
    for (unsigned code = 0; code < kOpcodeLimit; ++code) forms[code] = {Opcode(code)};
    for (int8_t i = 0; i < 4; ++i) {
        forms[size_t(Ldarg0) + i] = {Ldarg, i};
        forms[size_t(Ldloc0) + i] = {Ldloc, i};
        forms[size_t(Stloc0) + i] = {Stloc, i};
    }
    for (int8_t i = -1; i <= 8; ++i) forms[size_t(LdcI40) + i] = {LdcI4, i};
    for (unsigned i = 0; i <= unsigned(StlocS) - unsigned(LdargS); ++i)
        forms[size_t(LdargS) + i] = {Opcode(unsigned(Ldarg) + i)};
    for (unsigned i = 0; i <= unsigned(BltUnS) - unsigned(BrS); ++i)
        forms[size_t(BrS) + i] = {Opcode(unsigned(Br) + i)};
    forms[size_t(LdcI4S)] = {LdcI4};
    forms[size_t(LeaveS)] = {Leave};
    return forms;
}();

int64_t read_operand(Operand kind, const uint8_t* at) {
    switch (kind) {
    case Operand::None: return 0;
    case Operand::Int8:
    case Operand::Target8: return int8_t(*at);
    case Operand::UInt8: return *at;
    case Operand::UInt16: return read16le(at);
    case Operand::Int32:
    case Operand::Target32: return int32_t(read32le(at));
    case Operand::Int64:
    case Operand::Float64: return int64_t(read64le(at));
    default: return read32le(at);
    }
}

[[noreturn]] void fail(const Body& body, uint32_t offset, const char* problem) {
    body.fail(llvm::formatv("{0} at IL_{1:x-4}", problem, offset).str());
}

} // namespace

uint32_t Instruction::case_target(uint32_t index) const { return next + read32le(cases + 4 * size_t(index)); }

Instruction decode(const Body& body, uint32_t offset) {
    metadata::Bytes code = body.code();
    uint64_t position = offset;
    auto take = [&](uint64_t size) {
        if (position + size > code.size()) fail(body, offset, "runs past its end");
        position += size;
        return code.data() + position - size;
    };
    auto check_target = [&](int64_t target) {
        if (uint64_t(target) >= code.size()) fail(body, offset, "branches outside itself");
    };

    unsigned value = *take(1);
    if (value == kTwoByteEscape) value = 0x100 | *take(1);
    if (value >= kOpcodeLimit || info(Opcode(value)).name.empty()) fail(body, offset, "has an unknown opcode");
    Operand kind = info(Opcode(value)).operand;

    Instruction instruction{kLongForms[value].opcode, offset};
    instruction.operand = read_operand(kind, take(operand_size(kind))) + kLongForms[value].implied_operand;
    if (kind == Operand::Switch) instruction.cases = take(4 * uint64_t(instruction.case_count()));
    instruction.next = uint32_t(position);
    if (kind == Operand::Target8 || kind == Operand::Target32) check_target(instruction.operand += instruction.next);
    if (kind == Operand::Switch)
        for (uint32_t i = 0; i < instruction.case_count(); ++i) check_target(instruction.case_target(i));
    return instruction;
}

} // namespace aotc::il
