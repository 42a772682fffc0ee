// Selects x64 instructions for one IR instruction, folding into it what its operands allow.
#pragma once

#include "backend/codegen/selection_base.h"
#include "backend/x64/abi.h"

namespace aotc::x64 {

class Selection : mir::SelectionBase {
public:
    Selection(mir::Selector& selector, const Abi& abi, Features features)
        : SelectionBase(selector), abi_(abi), features_(features) {}

    void select(Value value);
    void select_callee(mir::InstrBuilder call, Value code);

private:
    class Vectors;

    // base + index * scale + displacement, in the IR's values.
    struct Terms {
        Value base = Value::None;
        Value index = Value::None;
        uint8_t scale = 1;
        int64_t displacement = 0;
    };

    InstrBuilder emit(Mnemonic mnemonic, uint32_t size = 0) { return selector_.emit(opcode(mnemonic), size); }
    InstrBuilder emit(Macro macro, uint32_t size = 0) { return selector_.emit(opcode(macro), size); }
    [[nodiscard]] std::optional<int32_t> immediate(Value value) const;

    // select.cpp
    InstrBuilder add_source(InstrBuilder instr, Value value);
    void select_binary(Mnemonic mnemonic, VReg into, Value a, Value b, bool commutes, bool is_tied = true);
    void select_add(Value value);
    void select_and(Value value);
    void select_multiply(VReg into, Value a, Value b);
    void select_wide_multiply(Mnemonic mnemonic, Value value, VReg high);
    void select_divide(Value value);
    void select_shift(Value value);
    void select_count(Value value);
    void select_float_unary(Value value);
    void select_conversion(Value value);
    void extend(Access access, VReg into, Value from);

    // select_memory.cpp
    bool take_constant(Value& value, int64_t factor, Terms& terms, bool for_access) const;
    [[nodiscard]] Terms match_terms(Value value, int64_t displacement, bool for_access) const;
    mir::MemoryOperand operand_for(Terms terms);
    mir::MemoryOperand address_of(Value access);
    [[nodiscard]] bool can_read_in_place(Value value) const;
    void select_load(Value value);
    void select_store(Value store);
    bool select_update(Value store, Value stored);
    void select_barrier(Value store);
    void select_atomic(Value value);
    void select_thread_address(Value value);
    void select_allocation(Value value);

    // select_conditions.cpp
    Cc set_flags(Value test);
    Cc compare_integers(Condition condition, Value a, Value b, bool may_read);
    Cc compare_floats(Condition condition, Value a, Value b, bool may_read);
    Cc test_bits(Value masked, Condition condition, bool may_read);
    Cc select_test(Value test, bool may_read);
    Cc select_overflow(Value test, VReg into);
    void select_outcome(Value test);
    void select_choices(Value last);
    void select_choice(Value value, Cc cc);
    void select_guard(Value value);

    const Abi& abi_;
    Features features_;
};

} // namespace aotc::x64
