// Encodes single instructions through LLVM MC.
#pragma once

#include "backend/arm64/machine.h"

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

void disassemble(const MachineCode& code, llvm::raw_ostream& out);

} // namespace aotc::arm64
