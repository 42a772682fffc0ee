// The x64's registers, conditions and instructions, as the machine IR numbers them.
#pragma once

#include "backend/codegen/mir.h"

namespace aotc::x64 {

using mir::bit;
using mir::kNoReg;
using mir::kStackAlignment;
using mir::Reg;
using mir::RegSet;

// The hardware's numbers, which the collector uses too.
enum : Reg {
    rax,
    rcx,
    rdx,
    rbx,
    rsp,
    rbp,
    rsi,
    rdi,
    r8,
    r9,
    r10,
    r11,
    r12,
    r13,
    r14,
    r15,
    xmm0,
    xmm1,
    xmm15 = xmm0 + 15
};

constexpr RegSet kIntegerRegisters = bit(xmm0) - 1;
constexpr RegSet kVectorRegisters = kIntegerRegisters << xmm0;

// By which unwind steps name the registers.
constexpr uint8_t kDwarfNumbers[] = {0,  2,  1,  3,  7,  6,  4,  5,  8,  9,  10, 11, 12, 13, 14, 15,
                                     17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32};

// The hardware's numbers, and then the two tests of floats that take a pair of branches.
enum class Cc : uint8_t { O, No, B, Ae, E, Ne, Be, A, S, Ns, P, Np, L, Ge, Le, G, FloatEqual, FloatUnequal };

constexpr Cc negated(Cc cc) { return Cc(uint8_t(cc) ^ 1); }

enum class Mnemonic : uint8_t {
#define MNEMONIC(name, pattern) name,
#include "backend/x64/mnemonics.def"
    Count
};

// Where a reference is stored. A null pointer must fault.
enum class Destination : uint8_t { Heap, HeapOrNull, Anywhere };

// What takes a choice of instructions, or several, once the registers are known.
enum class Macro : uint8_t {
    Sum,     // add or lea
    Compare, // cmp, or test against 0. `condition` is 1 if only the zero flag is read
    SetCondition,
    MoveIf, // into the tied operand
    Divide, // rax by the operand, signed
    DivideUnsigned,
    CountBits,    // `condition` is the Mnemonic
    LeadingZeros, // these two without LZCNT and BMI
    TrailingZeros,
    FloatUnary, // `condition` is the Mnemonic
    IntToFloat, // for these four, `size` is the float's and `condition` the integer's
    UIntToFloat,
    FloatToInt,
    FloatToUInt,
    ThreadAddress,
    StackAlloc,     // clears if `condition` is not 0
    TryAllocate,    // `address` has the MethodTable and any constant size, and `immediate` the bits of the words
    StoreReference, // with the common case of its barrier. `condition` is the Destination
    FullFence,
    Gather, // into xmm0 under the mask in xmm1. `immediate` is LLVM's opcode, and `size` that of the indices
    Count
};

// A Mnemonic's operands are the instruction's own, in Intel's order, without the tied and the fixed ones.
constexpr mir::Opcode opcode(Mnemonic mnemonic) {
    return mir::Opcode(uint16_t(mir::Opcode::FirstOfTarget) + uint16_t(mnemonic));
}
constexpr mir::Opcode opcode(Macro macro) { return mir::Opcode(uint16_t(opcode(Mnemonic::Count)) + uint16_t(macro)); }

// An instruction that has no Mnemonic, and is found by its name. Its operands are as a Mnemonic's.
struct NamedForm {
    uint32_t opcode; // LLVM's
    bool is_tied;
};
constexpr mir::Opcode opcode(NamedForm form) { return mir::Opcode(uint16_t(opcode(Macro::Count)) + form.opcode); }

constexpr Mnemonic extension_from(Access small) {
    constexpr Mnemonic kExtensions[] = {Mnemonic::SignExtend8, Mnemonic::ZeroExtend8, Mnemonic::SignExtend16,
                                        Mnemonic::ZeroExtend16};
    return kExtensions[uint8_t(small)];
}

constexpr int64_t kQuietRounding = 8; // raises no precision exception

constexpr int32_t kVectorSize = 16;
constexpr int32_t kPageSize = 4096; // the stack grows only if its pages are touched in order

struct Features {
    bool avx = false;
    bool bmi = false; // BMI1, BMI2 and LZCNT
};

} // namespace aotc::x64
