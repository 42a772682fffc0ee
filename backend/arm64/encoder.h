// Turns allocated machine IR into arm64 code.
#pragma once

#include "backend/arm64/assembler.h"
#include "backend/arm64/branches.h"
#include "backend/codegen/encoder_base.h"

namespace aotc::arm64 {

// The bytes in which the prologue saves registers.
uint32_t saved_area_size(const mir::Frame& frame);

class Encoder final : public mir::EncoderBase<Memory> {
public:
    Encoder(const mir::MachineFunction& function, mir::CodeBuffer& code) : EncoderBase(function, code), as_(code) {}

    uint32_t encode(const mir::MachineBlock& block, const mir::Instr& instr, bool flags_live) override;
    void begin_block(const mir::MachineBlock& block) override;
    void jump(mir::Label to) override { as_.branch(kJumpForm, to); }
    uint32_t branch(const mir::Instr& instr, uint8_t condition, mir::Label to) override;
    void nop() override { as_.emit(Mnemonic::Nop); }
    void end_part() override { in_funclet_ = true; }

private:
    using Instr = mir::Instr;
    using Label = mir::Label;
    using Registers = llvm::SmallVector<Reg, 5>;

    // encoder.cpp
    [[nodiscard]] Memory address_memory(const Instr& instr) const;
    [[nodiscard]] static Registers registers(const Instr& instr);
    void encode_named(const Instr& instr);
    void jump_if(Cc cc, Label to, Reg tested = kNoReg, uint32_t size = 8) {
        as_.branch(branch_form(cc, tested, size), to);
    }
    bool repeats_comparison(const Instr& instr);
    void encode_shared(const mir::MachineBlock& block, const Instr& instr);
    void move(const mir::Operand& to, const mir::Operand& from);
    void spill(Type type, Reg from, const Memory& into);
    void make_constant(Reg reg, Value value);
    void store_constant(Value value, Memory into);
    void make_float(Reg reg, uint64_t bits, uint32_t size);
    void make_vector(Reg reg, Value constant);
    void call(const Instr& instr);
    void dispatch(const mir::MachineBlock& block, const Instr& instr);

    // macros.cpp
    void expand(Macro macro, const Instr& instr);
    void update_exclusively(Macro macro, uint32_t size, const Registers& operands);
    void thread_address(Reg into, const Symbol* variable);
    void call_thread_descriptor(const Symbol* variable);
    void stack_alloc(Reg into, Reg bytes, bool clears);
    void try_allocate(const Instr& instr, const Registers& operands);

    // frames.cpp
    void describe_cfa(Reg reg, uint32_t offset);
    void describe_saved(bool are_saved);
    void describe_frame(bool has_frame);
    void transfer_saved(bool stores);
    void lower_stack_pointer_to(Reg bottom);
    void prologue();
    void clear_references();
    void epilogue(const mir::Instr& exit);
    void leave(const mir::Instr& exit);
    void push_return_address();
    void enter_funclet();
    void leave_funclet();

    Assembler as_;
    const Instr* comparison_ = nullptr; // what the flags tell of, while its registers are unchanged
    bool in_funclet_ = false;
    bool has_frame_ = false;
    bool has_pushed_ = false; // the return address, for a call that never returns
};

} // namespace aotc::arm64
