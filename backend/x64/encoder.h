// Turns allocated machine IR into x64 code.
#pragma once

#include "backend/codegen/encoder_base.h"
#include "backend/x64/assembler.h"

#include <functional>

namespace aotc::x64 {

class Encoder final : public mir::EncoderBase<Memory> {
public:
    Encoder(const mir::MachineFunction& function, mir::CodeBuffer& code, const Abi& abi, Features features)
        : EncoderBase(function, code), as_(code, abi, features) {}

    uint32_t encode(const mir::MachineBlock& block, const mir::Instr& instr, bool flags_live) override;
    void begin_block(const mir::MachineBlock& block) override;
    void jump(mir::Label to) override { as_.jump(to); }
    uint32_t branch(const mir::Instr& instr, uint8_t condition, mir::Label to) override;
    void nop() override { as_.emit(Mnemonic::Nop); }
    void end_part() override;

private:
    using Instr = mir::Instr;
    using Label = mir::Label;
    using Arguments = llvm::SmallVector<Argument, 4>;

    // encoder.cpp
    Memory address_memory(const Instr& instr);
    Memory pooled(uint64_t bits) { return {.label = code_.constant(bits)}; }
    Argument argument(const mir::Operand& operand);
    Arguments arguments(const Instr& instr);
    [[nodiscard]] std::vector<bool> find_blocks_after_wide_vectors() const;
    void leave_wide_registers(const mir::MachineBlock& block, const Instr& instr);
    void encode_shared(const mir::MachineBlock& block, const Instr& instr, bool flags_live);
    void move(Type type, const Argument& to, const Argument& from);
    void make_constant(Reg reg, const Inst& constant, bool flags_live);
    void make_integer(Reg reg, int64_t bits, bool flags_live);
    void clear_vector(Reg reg);
    void call(const Instr& instr);
    void dispatch(const mir::MachineBlock& block, const Instr& instr);

    // macros.cpp
    void expand(Macro macro, const Instr& instr);
    // Branches, if the condition holds, to code at the end of the part, which gets the label to come back to:
    // `resume`, or else just after the branch.
    void rarely(Cc cc, std::function<void(Label)> path, std::optional<Label> resume = {});
    void sum(uint32_t size, const Arguments& operands);
    void set_condition(Reg reg, Cc cc);
    void move_if(const Instr& instr, const Arguments& operands);
    void float_unary(Mnemonic mnemonic, uint32_t size, Arguments operands);
    void int_to_float(uint32_t float_size, uint32_t integer_size, Reg to, const Argument& from);
    void uint_to_float(const Instr& instr, Reg to, Reg from, Reg temporary);
    void float_to_int(const Instr& instr, Reg to, Reg from);
    void float_to_uint(const Instr& instr, Reg to, Reg from);
    void stack_alloc(Reg reg, bool clears);
    void try_allocate(const Instr& instr, llvm::ArrayRef<Argument> operands);
    void store_reference(const Memory& field, Destination destination);

    // frames.cpp
    void describe_cfa(Reg reg, uint32_t offset);
    void move_stack_pointer(int32_t by);
    void push_saved(Reg reg);
    [[nodiscard]] bool announces_saves() const;
    void announce_saves();
    void grow_stack(uint32_t bytes);
    void move_saved_vectors(Reg base, uint32_t base_depth, bool saves);
    void assume_frame(bool has_frame);
    void prologue();
    void clear_references();
    void begin_epilogue();
    void epilogue(const mir::Instr& exit);
    void leave(const mir::Instr& exit);
    [[nodiscard]] uint32_t funclet_size() const;
    void enter_funclet();
    void leave_funclet();

    Assembler as_;
    const std::vector<bool> follows_wide_ = find_blocks_after_wide_vectors();
    bool in_funclet_ = false;
    Reg cfa_register_ = rsp;
    bool has_frame_ = false;
    uint32_t depth_ = kPointerSize; // from the canonical frame address down to rsp
    bool is_realigned_ = false;     // for a call that never returns
    std::vector<std::function<void()>> rare_paths_;
};

// From the canonical frame address down to the locals: the return address and the saved registers.
uint32_t saved_area_size(const Abi& abi, const mir::Frame& frame);
RegSet prologue_scratch(const Abi& abi, const mir::Frame& frame);

} // namespace aotc::x64
