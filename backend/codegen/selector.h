// Drives instruction selection. Blocks are walked backwards, so a value's users come before the value: one that they
// have all folded into their own instructions, or that has none, is never selected. What is the same on every target
// (calls, phis, exceptions) is selected here, and the rest by the target, through this interface.
#pragma once

#include "backend/codegen/flow_graph.h"
#include "backend/codegen/mir.h"

namespace aotc::mir {

struct MemoryOperand {
    Address address;
    VReg base = VReg::None;
    VReg index = VReg::None;
};

// Adds operands to an instruction, in the order in which it is written. It is stale once another is emitted.
class InstrBuilder {
public:
    explicit InstrBuilder(Instr& instr) : instr(instr) {}

    Instr& instr;

    InstrBuilder def(VReg vreg) { return add({vreg, Role::Def}); }
    InstrBuilder early_def(VReg vreg) { return add({vreg, Role::EarlyDef}); }
    InstrBuilder fixed_def(VReg vreg, Reg reg) { return add({vreg, Role::Def, Demand::Fixed, reg}); }
    InstrBuilder use(VReg vreg) { return add({vreg}); }
    InstrBuilder anywhere(VReg vreg) { return add({vreg, Role::Use, Demand::Anywhere}); }
    InstrBuilder tied(VReg vreg) { return add({vreg, Role::Use, Demand::Tied}); }
    InstrBuilder fixed_use(VReg vreg, Reg reg) { return add({vreg, Role::Use, Demand::Fixed, reg}); }
    InstrBuilder memory(const MemoryOperand& memory);
    InstrBuilder immediate(int64_t value) { return instr.immediate = value, flag(kHasImmediate); }
    InstrBuilder condition(uint8_t code) { return instr.condition = code, flag(kReadsFlags); }
    // Makes the condition one of this register, and not of the flags.
    InstrBuilder testing(VReg vreg) { return instr.flags &= ~kReadsFlags, use(vreg); }
    InstrBuilder clobbers(RegSet set) { return instr.clobbers |= set, *this; }
    InstrBuilder flag(uint16_t flags) { return instr.flags |= flags, *this; }
    InstrBuilder direct(const Symbol* callee) { return instr.address.symbol = callee, flag(kDirect); }

private:
    using Role = Operand::Role;
    using Demand = Operand::Demand;

    InstrBuilder add(const Operand& operand) { return instr.operands.push_back(operand), *this; }
};

class Selector {
public:
    explicit Selector(MachineFunction& function);

    void run();

    MachineFunction& function;
    Function& ir;

    // The register of an operand, which must therefore be computed. Asking emits nothing.
    VReg use(Value value);
    // The same where a constant is not worth a register of its own in a loop.
    VReg use_once(Value value);
    VReg result(Value value);
    VReg temporary(Type type) { return function.add_vreg({.type = type, .block = block_}); }
    InstrBuilder emit(Opcode opcode, uint32_t size = 0);

    [[nodiscard]] bool has_one_use(Value value) const { return facts_[value].uses == 1; }
    [[nodiscard]] bool is_live(Value value) const { return facts_[value].is_live; }
    // Whether something selected so far has asked for it.
    [[nodiscard]] bool is_needed(Value value) const { return facts_[value].is_needed; }
    // Folding such a value would keep an induction variable alive beside its next value.
    [[nodiscard]] bool feeds_phi(Value value) const { return facts_[value].feeds_phi; }
    [[nodiscard]] bool is_in_current_loop(Value value) const {
        return loop_of_[ir[value].block] == function.blocks[block_].loop;
    }
    [[nodiscard]] bool is_in_loop() const { return function.blocks[block_].loop != kNone; }
    // Whether it is a Load that may happen as part of the instruction being selected, which holds its one use.
    [[nodiscard]] bool can_fold_load(Value value) const;
    [[nodiscard]] bool is_in_current_block(Value value) const { return ir[value].block == graph_.ir_blocks[block_]; }
    // Whether the I32's register is known to have zeros in its upper half.
    [[nodiscard]] bool is_zero_extended(Value value) const;
    // The instructions of the block before the one being selected, and those after it.
    [[nodiscard]] llvm::ArrayRef<Value> earlier() const;
    [[nodiscard]] llvm::ArrayRef<Value> later() const;
    // Whether any hardware fault may stand for a null check here: no handler of this frame could need its roots.
    [[nodiscard]] bool may_fault() const { return function.blocks[block_].region == Region::None; }
    [[nodiscard]] bool needs_barrier(Value store) const;
    // Whether the Store is known to go into an object, so that its barrier need not check that.
    [[nodiscard]] bool stores_into_heap(Value store) const;
    // Whether the Load or Store must fault if its pointer is null.
    [[nodiscard]] bool checks_null(Value access) const { return facts_[access].checks_null; }
    [[nodiscard]] bool is_in_frequent_block() const;

    InstrBuilder guard(uint8_t condition, Fault fault);
    const Symbol* external(std::string_view name);

private:
    struct Facts {
        VReg vreg = VReg::None;
        uint32_t uses = 0;
        uint32_t writes_before = 0; // in its block: instructions that a load must not cross
        uint32_t events_before = 0; // the same for a load that is also a null check
        bool is_live = false;
        bool is_needed = false; // in a register, or for its effects
        bool feeds_phi = false;
        bool checks_null = false;
        bool has_dirty_half = false; // a phi
    };

    // selector.cpp
    [[nodiscard]] bool is_in_funclet() const {
        return function.region_of(function.blocks[block_]).funclet != Region::None;
    }
    void count_uses();
    void find_dirty_phis();
    void fold_null_checks(Block block);
    void number_effects(Block block);
    [[nodiscard]] Value register_owner(Value value) const;
    VReg constant(Value value, BlockId scope);
    void select_phis();
    void select_block();
    void select(Value value);
    BlockId throw_block(Fault fault);

    // select_calls.cpp
    void select_entry();
    void select_handler_entry(Value value);
    void select_call(Value value);
    void select_tail_call(Value value);
    void select_return(llvm::ArrayRef<Value> values);
    InstrBuilder begin_call(llvm::ArrayRef<Value> arguments, uint16_t flags);
    void call_runtime(std::string_view name, llvm::ArrayRef<Value> arguments, uint16_t flags);
    void define_results(InstrBuilder call, Value value);
    Value transition_frame();

    FlowGraph graph_;
    SideTable<Value, Facts> facts_;
    llvm::SmallDenseMap<std::pair<uint32_t, BlockId>, VReg, 16> constants_;
    llvm::SmallDenseMap<std::pair<uint32_t, uint32_t>, BlockId, 4> throw_blocks_;
    SideTable<Block, uint32_t> loop_of_;
    std::optional<Slot> transition_frame_;
    BlockId block_ = 0;
    size_t position_ = 0;
    Value current_ = Value::None;
    llvm::SmallVector<Instr, 24> selected_; // of the block, last first
};

} // namespace aotc::mir
