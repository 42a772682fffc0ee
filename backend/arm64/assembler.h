// Writes instructions into a CodeBuffer, and the short sequences that stand in where a constant or an offset does not
// fit. A load or a store joins the one just before it in a pair, if they are neighbours in memory.
#pragma once

#include "backend/arm64/machine.h"
#include "backend/codegen/code_buffer.h"

namespace aotc::arm64 {

// A base or a symbol, plus an offset; or a base plus an index.
struct Memory {
    Reg base = kNoReg;
    int64_t offset = 0;
    const Symbol* symbol = nullptr; // aligned, with the offset, for the access
    Reg index = kNoReg;
    Extension extension = Extension::None;
    bool is_scaled = false; // by the size of the access
};

class Assembler {
public:
    explicit Assembler(mir::CodeBuffer& code) : code_(code) {}

    uint32_t count = 0; // of the instructions so far

    void emit(Mnemonic mnemonic, uint32_t size = 8, llvm::ArrayRef<Reg> registers = {}, int64_t immediate = 0) {
        emit(mnemonic, integer_transfer(size), registers, immediate);
    }
    void emit(Mnemonic mnemonic, Transfer transfer, llvm::ArrayRef<Reg> registers, int64_t immediate);
    void emit(Named named, llvm::ArrayRef<Reg> registers, int64_t immediate);
    // Of the next instruction.
    void relocate(RelocationKind kind, const Symbol* symbol, int64_t addend = 0);
    void branch(uint32_t form, mir::Label to);
    void bind(mir::Label label);
    // For where a branch may arrive.
    void end_pair() { last_.reset(); }

    void make_integer(Reg into, uint64_t bits);
    // Puts the bits into both halves of a vector register, if one instruction can.
    bool make_pattern(Reg into, uint64_t bits);
    // These two may change x17.
    void make_address(Reg into, const Symbol* symbol, int64_t offset = 0);
    void add(Reg into, Reg from, int64_t amount);
    // These two may change x16.
    void load(Transfer transfer, Reg into, const Memory& from) { access({false, transfer, into, from}); }
    void store(Transfer transfer, Reg from, const Memory& into) { access({true, transfer, from, into}); }

private:
    struct Single {
        bool stores;
        Transfer transfer;
        Reg reg;
        Memory memory;
    };

    void access(Single single);
    void access_near(const Single& single);
    bool join_pair(const Single& second);

    mir::CodeBuffer& code_;
    std::optional<Single> last_; // the last instruction, if it can start a pair
};

} // namespace aotc::arm64
