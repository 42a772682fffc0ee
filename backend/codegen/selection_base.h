// The words in which each target writes its selection of one IR instruction.
#pragma once

#include "backend/codegen/selector.h"
#include "opt/ir/vectors.h"

#include <llvm/Support/MathExtras.h>

namespace aotc::mir {

class SelectionBase {
protected:
    using VReg = mir::VReg;
    using InstrBuilder = mir::InstrBuilder;

    explicit SelectionBase(Selector& selector) : selector_(selector), ir_(selector.ir) {}

    static bool is_test(Op op) { return op >= Op::Compare && op <= Op::UMulOverflows; }
    // Leaves room for a frame offset or a symbol's address to be added.
    static bool is_displacement(int64_t value) { return llvm::isInt<28>(value); }

    VReg use(Value value) { return selector_.use(value); }
    VReg result(Value value) { return selector_.result(value); }
    [[nodiscard]] Value left(Value value) const { return ir_.operand(value, 0); }
    [[nodiscard]] Value right(Value value) const { return ir_.operand(value, 1); }
    [[nodiscard]] uint32_t size(Value value) const { return size_of(ir_[value].type); }

    // Whether the value is an `op` that only the instruction being selected needs.
    [[nodiscard]] bool is_private(Value value, Op op) const {
        return ir_[value].op == op && selector_.has_one_use(value) && selector_.is_in_current_block(value);
    }

    // Whether the value is private, and fills the lowest bytes of a vector's register as it would its own.
    [[nodiscard]] bool is_lowest_lane(Value value) const {
        return is_private(value, Op::GetLane) && ir_[value].number == 0 &&
               size_of(Lane(ir_[value].detail)) == size(value);
    }

    // The instruction just after a ThrowIf that computes what its overflow test does.
    [[nodiscard]] Value checked_result(Value test, llvm::ArrayRef<Value> following) const {
        const Op op = ir_[test].op;
        if (op < Op::AddOverflows || op > Op::MulOverflows || following.empty()) return Value::None;
        const Value next = following.front();
        const Op wanted = op == Op::AddOverflows ? Op::Add : op == Op::SubOverflows ? Op::Sub : Op::Mul;
        const bool matches = ir_[next].op == wanted && left(next) == left(test) && right(next) == right(test);
        return matches && is_integer(ir_[next].type) ? next : Value::None;
    }

    [[nodiscard]] bool is_made_by_check(Value value) const {
        const llvm::ArrayRef<Value> earlier = selector_.earlier();
        return !earlier.empty() && ir_[earlier.back()].op == Op::ThrowIf &&
               checked_result(left(earlier.back()), value) == value;
    }

    Selector& selector_;
    Function& ir_;
};

constexpr bool is_equality(Condition condition) { return condition == Condition::Eq || condition == Condition::Ne; }

} // namespace aotc::mir
