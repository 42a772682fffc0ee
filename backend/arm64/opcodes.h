// Encodes single instructions through LLVM MC.
#pragma once

#include "backend/arm64/machine.h"

#include <llvm/ADT/StringRef.h>

namespace llvm {
class raw_ostream;
}

namespace aotc {
struct MachineCode;
}

namespace aotc::arm64 {

// For a Mnemonic that goes by the size of its operation, `transfer` is the integer_transfer of that size.
void encode(Mnemonic mnemonic, Transfer transfer, llvm::ArrayRef<Reg> registers, int64_t immediate,
            llvm::SmallVectorImpl<char>& bytes);

// What an instruction asks of one of the registers that it reads.
struct SourceRule {
    bool is_tied = false; // the result takes its place
    bool is_low = false;  // one of v0 to v15
    uint8_t count = 1;    // so many neighbours make up the operand
};

// Stops at a name that LLVM does not have.
Named find_named(llvm::StringRef name);
llvm::SmallVector<SourceRule, 4> source_rules(Named named);
// `registers` has each register of a list, and no tied one.
void encode(Named named, llvm::ArrayRef<Reg> registers, int64_t immediate, llvm::SmallVectorImpl<char>& bytes);

void disassemble(const MachineCode& code, llvm::raw_ostream& out);

} // namespace aotc::arm64
