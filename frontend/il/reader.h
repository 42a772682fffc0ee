// Decodes IL instructions. An unknown opcode, an operand past the end, or a branch out of the body throws InputError.
// Whether a branch lands on the start of an instruction is for the caller to check.
#pragma once

#include "frontend/il/body.h"
#include "frontend/il/opcodes.h"

#include <bit>

namespace aotc::il {

// A prefix is an instruction of its own.
struct Instruction {
    // Short forms are widened: ldarg.1 and ldarg.s are Ldarg, ldc.i4.5 is LdcI4, br.s is Br, and so on.
    Opcode opcode;
    uint32_t offset, next; // where it starts, and where the following one does
    int64_t operand = 0;   // an integer, an index, a token, a target's offset, a float's bits or a count of cases
    const uint8_t* cases = nullptr;

    const OpcodeInfo& info() const { return il::info(opcode); }
    uint32_t token() const { return uint32_t(operand); }
    uint32_t index() const { return uint32_t(operand); } // of an argument or local
    uint32_t target() const { return uint32_t(operand); }
    float float32() const { return std::bit_cast<float>(uint32_t(operand)); }
    double float64() const { return std::bit_cast<double>(operand); }
    uint32_t case_count() const { return uint32_t(operand); }
    uint32_t case_target(uint32_t index) const;
};

Instruction decode(const Body&, uint32_t offset);

class Reader {
public:
    explicit Reader(const Body& body, uint32_t offset = 0) : body_(&body), offset_(offset) {}

    bool at_end() const { return offset_ >= body_->code().size(); }
    uint32_t offset() const { return offset_; }
    void seek(uint32_t offset) { offset_ = offset; }
    Instruction peek() const { return decode(*body_, offset_); }

    Instruction next() {
        Instruction instruction = peek();
        offset_ = instruction.next;
        return instruction;
    }

private:
    const Body* body_;
    uint32_t offset_;
};

} // namespace aotc::il
