// Tests and their users. A test sets the flags directly before the branch, guard or select that reads them, once for
// each; a branch on zero or on one bit needs no flags.
#include "backend/arm64/select.h"

#include "backend/arm64/immediates.h"
#include "backend/arm64/select_vectors.h"

namespace aotc::arm64 {
namespace {

using mir::is_equality;

// By Condition. An unordered comparison sets only the carry and overflow flags.
constexpr Cc kIntegerCodes[] = {Cc::Eq, Cc::Ne, Cc::Lt, Cc::Le, Cc::Gt, Cc::Ge, Cc::Lo, Cc::Ls, Cc::Hi, Cc::Hs};
constexpr Cc kFloatCodes[] = {Cc::Eq, Cc::Ne, Cc::Mi, Cc::Ls, Cc::Gt, Cc::Ge, Cc::Lt, Cc::Le, Cc::Hi, Cc::Pl};

} // namespace

// Testing again costs no more than testing the result, but may keep two values alive in place of one.
bool Selection::is_worth_repeating(Value test) const {
    return is_test(ir_[test].op) && (selector_.is_in_current_loop(test) || constant(right(test)));
}

// Returns the condition that holds if the I32 is not 0.
Cc Selection::set_flags(Value test) {
    return is_worth_repeating(test) ? select_test(test)
                                    : compare_integers(Condition::Ne, test, ir_.constant(Type::I32, 0));
}

Cc Selection::select_test(Value test) {
    if (ir_[test].op == Op::AnySet) {
        emit(Mnemonic::CmpImmediate, 8, VReg::None, Vectors(*this, test).any_bits());
        return Cc::Ne;
    }
    if (ir_[test].op != Op::Compare) return select_overflow(test, selector_.temporary(ir_[left(test)].type));
    if (is_float(ir_[left(test)].type)) return compare_floats(ir_[test].condition(), left(test), right(test));
    return compare_integers(ir_[test].condition(), left(test), right(test));
}

bool Selection::tests_vector(Condition condition, Value a, Value b) const {
    return is_equality(condition) && constant(b) == 0 && ir_[a].op == Op::AnySet && selector_.is_in_current_block(a);
}

Cc Selection::compare_integers(Condition condition, Value a, Value b) {
    if (tests_vector(condition, a, b)) return select_test(a), kIntegerCodes[uint8_t(condition)];
    if (is_better_second(a, b)) {
        std::swap(a, b);
        condition = mirrored(condition);
    }
    if (constant(b) == 0 && is_equality(condition) && is_private(a, Op::And))
        emit_logical(Mnemonic::TestImmediate, VReg::None, left(a), right(a));
    else
        emit_arithmetic({Mnemonic::CmpImmediate, Mnemonic::CmnImmediate}, VReg::None, a, b);
    return kIntegerCodes[uint8_t(condition)];
}

Cc Selection::compare_floats(Condition condition, Value a, Value b) {
    if (constant(b) == 0)
        emit(Mnemonic::FloatCmpZero, size(a), VReg::None, use(a));
    else
        emit(Mnemonic::FloatCmp, size(a), VReg::None, {use(a), use(b)});
    return kFloatCodes[uint8_t(condition)];
}

// Leaves the sum, difference or signed product in `into`. A product overflows if its upper half adds anything.
Cc Selection::select_overflow(Value test, VReg into) {
    const Op op = ir_[test].op;
    if (op == Op::AddOverflows || op == Op::SubOverflows) {
        const Arithmetic adding{Mnemonic::AddsImmediate, Mnemonic::SubsImmediate};
        emit_arithmetic(op == Op::AddOverflows ? adding : Arithmetic{adding.with_negated, adding.with_immediate}, into,
                        left(test), right(test));
        return Cc::Vs;
    }
    const VReg factors[] = {use(left(test)), use(right(test))};
    const VReg wide = selector_.temporary(Type::I64);
    const bool is_long = size(left(test)) == 8;
    if (op == Op::UMulOverflows) {
        emit(is_long ? Mnemonic::UMulHigh : Mnemonic::UMulLong, 8, wide, factors);
        is_long ? emit(Mnemonic::CmpImmediate, 8, VReg::None, wide)
                : emit(Mnemonic::TestImmediate, 8, VReg::None, wide, *logical_immediate(~uint64_t(UINT32_MAX), 8));
    } else if (is_long) {
        emit(Mnemonic::MulHigh, 8, wide, factors);
        emit(Mnemonic::Mul, 8, into, factors);
        emit(Mnemonic::Cmp, 8, VReg::None, {wide, into}, shifted_by(Shift::Asr, 63));
    } else {
        emit(Mnemonic::MulLong, 8, wide, factors);
        emit(Mnemonic::Mov, 4, into, wide);
        emit(Mnemonic::CmpExtended, 8, VReg::None, {wide, wide}, extended_by(Extension::Sxtw, 0));
    }
    return Cc::Ne;
}

// Whether the I32 is not 0.
Selection::Test Selection::decide(Value test) {
    if (!is_worth_repeating(test)) return decide(Condition::Ne, test, ir_.constant(Type::I32, 0));
    if (ir_[test].op != Op::Compare || is_float(ir_[left(test)].type)) return {select_test(test)};
    return decide(ir_[test].condition(), left(test), right(test));
}

Selection::Test Selection::decide(Condition condition, Value a, Value b) {
    using enum Condition;
    if (constant(a) && !constant(b)) return decide(mirrored(condition), b, a);
    const auto number = constant(b);
    const uint32_t sign = size(a) * 8 - 1;
    if (number == 0 && (condition == Lt || condition == Ge)) return test_register(bit_test(sign, condition == Lt), a);
    if (number == -1 && (condition == Le || condition == Gt)) return test_register(bit_test(sign, condition == Le), a);
    if (number == 0 && (condition == BelowEq || condition == Above)) condition = condition == Above ? Ne : Eq;
    if (number != 0 || !is_equality(condition)) return {compare_integers(condition, a, b)};

    const uint64_t mask = folds(a, Op::And) ? constant(right(a)).value_or(0) & (UINT64_MAX >> (63 - sign)) : 0;
    if (std::has_single_bit(mask)) return test_register(bit_test(std::countr_zero(mask), condition == Ne), left(a));
    const Cc cc = condition == Eq ? Cc::Zero : Cc::NotZero;
    return tests_vector(condition, a, b) ? Test{cc, Vectors(*this, a).any_bits()} : test_register(cc, a);
}

void Selection::add_test(InstrBuilder branch, Test test) {
    if (test.tested != VReg::None) branch.testing(test.tested).instr.size = uint8_t(test.size);
}

void Selection::guard(Test test, Fault fault) { add_test(selector_.guard(uint8_t(test.cc), fault), test); }

// A test's own value, or a Select.
void Selection::select_choice(Value value) {
    if (ir_[value].op != Op::Select) {
        const Cc cc = select_test(value);
        emit(Mnemonic::ZeroOrOne, 4, result(value), {}, int64_t(negated(cc))).flag(mir::kReadsFlags);
        return;
    }
    struct Arm {
        Mnemonic mnemonic;
        Value operand = Value::None;
    };
    // The instruction can make the value of the arm that is taken when its condition fails.
    const auto second_arm = [&](Value arm) -> Arm {
        if (is_float(ir_[arm].type)) return {Mnemonic::FloatSelect, arm};
        if (constant(arm) == 0) return {Mnemonic::SelectOrZero};
        if (constant(arm) == 1) return {Mnemonic::SelectOrOne};
        if (constant(arm) == -1) return {Mnemonic::SelectOrMinusOne};
        if (is_private(arm, Op::Neg)) return {Mnemonic::SelectOrNeg, left(arm)};
        if (is_private(arm, Op::Not)) return {Mnemonic::SelectOrNot, left(arm)};
        if (is_private(arm, Op::Add) && constant(right(arm)) == 1) return {Mnemonic::SelectOrIncrement, left(arm)};
        return {Mnemonic::Select, arm};
    };
    Cc cc = set_flags(left(value));
    Value first = right(value);
    Arm second = second_arm(ir_.operand(value, 2));
    if (second.mnemonic == Mnemonic::Select) {
        second = second_arm(std::exchange(first, second.operand));
        cc = negated(cc);
    }
    InstrBuilder instr =
        emit(second.mnemonic, size(value), result(value), use(first), int64_t(cc)).flag(mir::kReadsFlags);
    if (second.operand != Value::None) instr.use(use(second.operand));
}

void Selection::select_guard(Value value) {
    const Value operand = left(value);
    if (ir_[value].op == Op::CheckBounds) {
        guard(decide(Condition::AboveEq, operand, right(value)), Fault::IndexOutOfRange);
    } else if (ir_[value].op == Op::ThrowIf) {
        const Value made = checked_result(operand, selector_.later());
        guard(made == Value::None ? decide(operand) : Test{select_overflow(operand, result(made))}, ir_[value].fault());
    } else if (selector_.may_fault()) {
        emit(Macro::Load).memory({.base = use(operand)}).immediate(int64_t(Transfer::Byte));
    } else if (ir_[operand].type == Type::I64) {
        // An element of a null pointer would fault too, and in a try a faulted frame reports no roots.
        guard(decide(Condition::Below, operand, ir_.constant(Type::I64, kPageSize)), Fault::NullReference);
    } else {
        guard(test_register(Cc::Zero, operand), Fault::NullReference);
    }
}

} // namespace aotc::arm64
