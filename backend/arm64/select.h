// Selects arm64 instructions for one IR instruction, folding into it what its operands allow.
#pragma once

#include "backend/arm64/machine.h"
#include "backend/codegen/selection_base.h"

namespace aotc::arm64 {

class Selection : mir::SelectionBase {
public:
    Selection(mir::Selector& selector, Features features) : SelectionBase(selector), features_(features) {}

    void select(Value value);

private:
    class Vectors;

    // A second operand: a register, and how the instruction changes it on the way.
    struct Source {
        Value value;
        Extension extension = Extension::None;
        Shift shift = Shift::Lsl;
        uint32_t amount = 0;

        [[nodiscard]] bool is_extended() const { return extension != Extension::None; }
        [[nodiscard]] int64_t immediate() const {
            return is_extended() ? extended_by(extension, amount) : shifted_by(shift, amount);
        }
    };
    struct Addressing {
        mir::MemoryOperand memory;
        Extension extension = Extension::None; // of the index
    };
    // What a branch decides by: the flags, or a register of its own.
    struct Test {
        Cc cc;
        VReg tested = VReg::None;
        uint32_t size = 8;
    };
    // The rows of one operation in mnemonics.def, and that for an immediate of the other sign.
    struct Arithmetic {
        Mnemonic with_immediate;
        Mnemonic with_negated;
    };

    InstrBuilder emit(Mnemonic mnemonic, uint32_t size = 8) { return selector_.emit(opcode(mnemonic), size); }
    InstrBuilder emit(Macro macro, uint32_t size = 8) { return selector_.emit(opcode(macro), size); }
    // An instruction whose result, unless that is VReg::None, comes first.
    InstrBuilder emit(Mnemonic mnemonic, uint32_t size, VReg into, llvm::ArrayRef<VReg> sources, int64_t immediate = 0);
    [[nodiscard]] std::optional<int64_t> constant(Value value) const { return ir_.constant_bits(value); }

    // select_operands.cpp
    [[nodiscard]] bool folds(Value value, Op op) const;
    [[nodiscard]] Source shifted(Value value, bool may_rotate = false) const;
    [[nodiscard]] Source shifted_or_extended(Value value) const;
    [[nodiscard]] bool is_better_second(Value a, Value b) const;
    [[nodiscard]] Value narrow_factor(Value factor, bool is_signed);
    void emit_arithmetic(Arithmetic forms, VReg into, Value a, Value b);
    void emit_logical(Mnemonic with_immediate, VReg into, Value a, Value b);
    void emit_product(VReg into, Value product, Value addend = Value::None, bool subtracts = false);
    void emit_field(VReg into, uint32_t size, Value from, uint32_t width, bool is_signed);

    // select.cpp
    bool select_direct(Value value);
    void select_sum(Value value);
    void select_product(Value value);
    void select_remainder(Value value);
    void select_and(Value value);
    void select_shift(Value value);
    void select_left_shift(Value value, uint32_t amount);
    void select_count(Value value);
    void select_conversion(Value value);

    // select_memory.cpp
    mir::MemoryOperand base_and_offset(Value access, uint32_t size);
    Addressing address_of(Value access, uint32_t size);
    VReg address_in_register(Value access);
    void emit_access(Value access, Transfer transfer, VReg data);
    [[nodiscard]] bool can_order_itself(Value access) const;
    void with_sign(Value value, llvm::function_ref<void(VReg)> emit_unsigned);
    void select_load(Value value);
    void select_store(Value store);
    void select_barrier(Value store);
    void select_atomic(Value value);
    void emit_thread_address(VReg into, const Symbol* variable);
    void select_allocation(Value value);

    // select_conditions.cpp
    [[nodiscard]] bool is_worth_repeating(Value test) const;
    Cc set_flags(Value test);
    Cc select_test(Value test);
    Cc compare_integers(Condition condition, Value a, Value b);
    Cc compare_floats(Condition condition, Value a, Value b);
    Cc select_overflow(Value test, VReg into);
    [[nodiscard]] bool tests_vector(Condition condition, Value a, Value b) const;
    Test test_register(Cc cc, Value value) { return {cc, use(value), size(value)}; }
    Test decide(Value test);
    Test decide(Condition condition, Value a, Value b);
    void add_test(InstrBuilder branch, Test test);
    void guard(Test test, Fault fault);
    void select_choice(Value value);
    void select_guard(Value value);

    Features features_;
};

} // namespace aotc::arm64
