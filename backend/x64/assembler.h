// Encodes single instructions into a CodeBuffer through LLVM MC, choosing the form from the operands.
#pragma once

#include "backend/codegen/code_buffer.h"
#include "backend/x64/abi.h"

#include <variant>

namespace llvm {
class raw_ostream;
}

namespace aotc::x64 {

struct Memory {
    Reg base = kNoReg;
    int32_t displacement = 0;
    Reg index = kNoReg;
    uint8_t scale = 1;
    bool has_wide_index = false;       // a gather's, which is a vector register
    bool in_thread = false;            // from the thread pointer
    std::optional<mir::Label> label{}; // relative to rip, as is a symbol that is not in the thread
    const Symbol* symbol = nullptr;
    RelocationKind relocation = RelocationKind::Relative32;
};

struct Immediate {
    int64_t value;
};

using Argument = std::variant<Reg, Memory, Immediate>;

extern const mir::BranchFormat kBranchFormat;

// `name` is LLVM's, without the V and the Y of AVX or the letters for its operands. `size` is that of its widest
// vector. `shape` has r, m or i for the result and each source: a register, memory or an immediate.
std::optional<NamedForm> find_named_form(const std::string& name, uint32_t size, Features features,
                                         std::string_view shape);

class Assembler {
public:
    Assembler(mir::CodeBuffer& code, const Abi& abi, Features features);

    mir::CodeBuffer& code;
    const Abi& abi;
    const Features features;
    uint32_t count = 0; // of the instructions so far

    void emit(Mnemonic mnemonic, uint32_t size = 0, llvm::ArrayRef<Argument> arguments = {});
    void emit(NamedForm form, llvm::ArrayRef<Argument> arguments);
    // Whether the last instruction has left the zero flag as a test of the register would.
    [[nodiscard]] bool has_tested(Reg reg, uint32_t size) const { return tested_ == std::tuple(count, reg, size); }
    // For where a branch may arrive.
    void forget_flags() { tested_ = {}; }
    void call(const Symbol* callee);
    void jump(const Symbol* callee);
    void jump(mir::Label to);
    void jump_if(Cc cc, mir::Label to);

private:
    void transfer(uint8_t opcode, const Symbol* callee);
    void refer(const Memory& memory, size_t start);

    std::tuple<uint32_t, Reg, uint32_t> tested_;
};

void disassemble(const MachineCode& code, llvm::raw_ostream& out);

} // namespace aotc::x64
