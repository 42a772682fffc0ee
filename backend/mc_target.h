// LLVM MC's description of one machine and object format, for the assemblers and the object writers.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class MCAsmInfo;
class MCContext;
class MCInst;
class MCInstrInfo;
class MCRegisterInfo;
class MCSubtargetInfo;
class Target;
class raw_ostream;
} // namespace llvm

namespace aotc {

struct MachineCode;

struct Listing {
    unsigned syntax = 0;            // LLVM's number
    bool branches_from_end = false; // of the instruction
};

class McTarget {
public:
    explicit McTarget(llvm::StringRef triple, llvm::StringRef cpu = "", llvm::StringRef features = "");
    ~McTarget();

    const llvm::Target* target;
    std::unique_ptr<llvm::MCRegisterInfo> registers;
    std::unique_ptr<llvm::MCAsmInfo> syntax;
    std::unique_ptr<llvm::MCInstrInfo> instructions;
    std::unique_ptr<llvm::MCSubtargetInfo> subtarget;

    [[nodiscard]] std::unique_ptr<llvm::MCContext> make_context() const;
    // LLVM does not install its opcode enums.
    [[nodiscard]] llvm::DenseMap<llvm::StringRef, uint32_t> opcodes_by_name() const;
    // Appends an instruction whose operands are all known. Safe on any thread, of an McTarget that is never destroyed
    // before it.
    void encode(const llvm::MCInst& inst, llvm::SmallVectorImpl<char>& bytes) const;
    void disassemble(const MachineCode& code, Listing listing, llvm::raw_ostream& out) const;
};

} // namespace aotc
