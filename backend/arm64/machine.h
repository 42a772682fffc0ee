// The arm64's registers, conditions and instructions, as the machine IR numbers them.
#pragma once

#include "backend/codegen/mir.h"

namespace aotc::arm64 {

using mir::bit;
using mir::kNoReg;
using mir::kStackAlignment;
using mir::Reg;
using mir::RegSet;

// The hardware's numbers, which the collector uses too. x16 and x17 are never allocated: any one instruction of the
// machine IR may use them, and so may the linker's veneers.
enum : Reg {
    x0,
    x1,
    x8 = 8,
    x12 = 12,
    x14 = 14,
    x15,
    x16,
    x17,
    x19 = 19,
    x28 = 28,
    fp,
    lr,
    sp,
    v0,
    v8 = v0 + 8,
    zr = 64
};

constexpr bool is_vector(Reg reg) { return reg >= v0 && reg != zr; }

// The hardware's numbers, and then the tests that a branch makes of its own operand.
enum class Cc : uint8_t { Eq, Ne, Hs, Lo, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le, Zero = 16, NotZero, BitClear = 128 };

constexpr Cc negated(Cc cc) { return Cc(uint8_t(cc) ^ 1); }
constexpr Cc bit_test(uint32_t place, bool is_set) { return Cc(uint8_t(Cc::BitClear) + 2 * place + is_set); }

// What a load or a store moves.
enum class Transfer : uint8_t { Byte, Half, Word, Long, Single, Double, Quad, SignedByte, SignedHalf, SignedWord };

constexpr uint32_t bytes_of(Transfer transfer) {
    constexpr uint8_t kBytes[] = {1, 2, 4, 8, 4, 8, 16, 1, 2, 4};
    return kBytes[uint8_t(transfer)];
}

constexpr Transfer transfer_of(Access access) {
    using enum Transfer;
    constexpr Transfer kTransfers[] = {SignedByte, Byte,   SignedHalf, Half, Word, Long,
                                       Single,     Double, Quad,       Quad, Long, Long}; // there is no V256
    return kTransfers[uint8_t(access)];
}

constexpr Transfer integer_transfer(uint32_t bytes) { return Transfer(std::countr_zero(bytes)); }

// How a register is changed on its way into an instruction.
enum class Shift : uint8_t { Lsl, Lsr, Asr, Ror };
enum class Extension : uint8_t { Uxtb, Uxth, Uxtw, None, Sxtb, Sxth, Sxtw };

// Immediates, as LLVM takes them.
constexpr int64_t shifted_by(Shift shift, uint32_t amount) { return uint32_t(shift) << 6 | amount; }
constexpr int64_t extended_by(Extension extension, uint32_t amount) { return uint32_t(extension) << 3 | amount; }
constexpr int64_t fields(int64_t a, uint8_t b) { return a << 8 | b; }

// Both are for the inner shareable domain, which is all of a process's threads.
constexpr int64_t kOrderAll = 0b1011;
constexpr int64_t kOrderLoads = 0b1001;

enum class Mnemonic : uint8_t {
#define MNEMONIC(name, pattern, operands) name,
#include "backend/arm64/mnemonics.def"
    Count
};

// A neighbour in mnemonics.def.
constexpr Mnemonic operator+(Mnemonic mnemonic, int rows) { return Mnemonic(int(mnemonic) + rows); }

// What takes a choice of instructions, or several, once the registers and the frame are known.
enum class Macro : uint8_t {
    // `immediate` is the Transfer and `condition` the index's Extension. The register is zr if none is given.
    Load,
    Store,
    Address,
    Exchange, // these three without LSE
    ExchangeAdd,
    CompareExchange,
    ThreadAddress,
    StackAlloc,  // clears if `condition` is not 0
    TryAllocate, // `address` has the MethodTable and any constant size, and `immediate` the bits of the words
    Count,
};

// Any other instruction, by LLVM's number (opcodes.h). Its immediate is `fields`, if it has two.
enum class Named : uint16_t {};

// A Mnemonic's registers are the instruction's operands, without the tied one.
constexpr mir::Opcode opcode(Mnemonic mnemonic) {
    return mir::Opcode(uint16_t(mir::Opcode::FirstOfTarget) + uint16_t(mnemonic));
}
constexpr mir::Opcode opcode(Macro macro) { return mir::Opcode(uint16_t(opcode(Mnemonic::Count)) + uint16_t(macro)); }
constexpr mir::Opcode opcode(Named named) { return mir::Opcode(uint16_t(opcode(Macro::Count)) + uint16_t(named)); }

constexpr int32_t kPageSize = 4096; // the smallest guard below a stack, and the runtime's bound for a null pointer

struct Features {
    bool lse = false; // atomics in one instruction
};

} // namespace aotc::arm64
