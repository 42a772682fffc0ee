// Tests and their users. A test sets the flags directly before the branch, guard, select or setcc that reads them, once
// for each but Selects in a row; only moves of the allocator come between.
#include "backend/x64/select.h"

#include "backend/x64/select_vectors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace aotc::x64 {
namespace {

using mir::is_equality;

// By Condition.
constexpr Cc kIntegerCodes[] = {Cc::E, Cc::Ne, Cc::L, Cc::Le, Cc::G, Cc::Ge, Cc::B, Cc::Be, Cc::A, Cc::Ae};

// Whether a small load compares with the constant as it would once extended.
bool compares_in_place(Access access, Condition condition, int32_t constant) {
    const uint32_t bits = size_of(access) * 8;
    if (access == Access::I8 || access == Access::I16) return llvm::isIntN(bits, constant);
    return llvm::isUIntN(bits, constant) && (is_equality(condition) || condition >= Condition::Below);
}

} // namespace

// Returns the condition that holds if the I32 is not 0.
Cc Selection::set_flags(Value test) {
    const Op op = ir_[test].op;
    // Testing again costs no more than testing the result, but may keep two values alive in place of one.
    if (is_test(op) && (selector_.is_in_current_loop(test) || immediate(right(test))))
        return select_test(test, is_private(test, op));
    return compare_integers(Condition::Ne, test, ir_.constant(Type::I32, 0), true);
}

// With `may_read`, the test is made only here, so its loads may be folded.
Cc Selection::select_test(Value test, bool may_read) {
    if (ir_[test].op == Op::AnySet) return Vectors(*this, test).set_flags(may_read);
    if (ir_[test].op != Op::Compare) return select_overflow(test, selector_.temporary(ir_[left(test)].type));
    if (is_float(ir_[left(test)].type)) return compare_floats(ir_[test].condition(), left(test), right(test), may_read);
    return compare_integers(ir_[test].condition(), left(test), right(test), may_read);
}

Cc Selection::compare_integers(Condition condition, Value a, Value b, bool may_read) {
    if (!immediate(b) && (immediate(a) || (may_read && can_read_in_place(a)))) {
        std::swap(a, b);
        condition = mirrored(condition);
    }
    const auto constant = immediate(b);
    if (constant == 0 && is_equality(condition) && is_private(a, Op::And)) return test_bits(a, condition, may_read);
    if (constant == 0 && is_equality(condition) && is_private(a, Op::AnySet))
        return condition == Condition::Ne ? select_test(a, may_read) : negated(select_test(a, may_read));

    InstrBuilder instr = emit(Macro::Compare, size(a));
    instr.instr.condition = is_equality(condition);
    if (!constant) {
        instr.use(use(a));
        may_read ? add_source(instr, b) : instr.anywhere(use(b));
    } else if (may_read && selector_.can_fold_load(a) &&
               (!is_small(ir_[a].access()) ||
                (size_of(ir_[a].access()) == 1 && compares_in_place(ir_[a].access(), condition, *constant)))) {
        instr.instr.size = size_of(ir_[a].access());
        instr.memory(address_of(a)).immediate(llvm::SignExtend64(*constant, instr.instr.size * 8));
    } else {
        instr.anywhere(use(a)).immediate(*constant);
    }
    return kIntegerCodes[uint8_t(condition)];
}

Cc Selection::test_bits(Value masked, Condition condition, bool may_read) {
    const Cc if_zero = condition == Condition::Eq ? Cc::E : Cc::Ne;
    for (const auto& [a, b] : {std::pair(left(masked), right(masked)), std::pair(right(masked), left(masked))}) {
        const bool is_one_bit = is_private(b, Op::Shl) && immediate(left(b)) == 1;
        const bool is_low_bit = is_private(a, Op::UShr) && immediate(b) == 1 && !immediate(right(a));
        if (!is_one_bit && !is_low_bit) continue;
        emit(Mnemonic::BitTest, size(masked)).use(use(is_one_bit ? a : left(a))).use(use(right(is_one_bit ? b : a)));
        return condition == Condition::Eq ? Cc::Ae : Cc::B;
    }

    const Value a = left(masked);
    const auto mask = immediate(right(masked));
    const bool is_byte = mask && llvm::isUInt<8>(*mask);
    InstrBuilder instr = emit(Mnemonic::Test, is_byte ? 1 : size(masked));
    if (may_read && (is_byte ? selector_.can_fold_load(a) : can_read_in_place(a)))
        instr.memory(address_of(a));
    else
        instr.anywhere(use(a));
    mask ? instr.immediate(is_byte ? int8_t(*mask) : *mask) : instr.use(use(right(masked)));
    return if_zero;
}

// An unordered comparison sets the flags as "below" and "equal" do, so the operands go in the order that needs no test
// of parity.
Cc Selection::compare_floats(Condition condition, Value a, Value b, bool may_read) {
    using enum Condition;
    if (condition == Lt || condition == Le || condition == Above || condition == AboveEq) {
        std::swap(a, b);
        condition = mirrored(condition);
    }
    InstrBuilder instr = emit(Mnemonic::Ucomi, size(a)).use(use(a));
    may_read ? add_source(instr, b) : instr.anywhere(use(b));
    switch (condition) {
    case Eq: return a == b ? Cc::Np : Cc::FloatEqual;
    case Ne: return a == b ? Cc::P : Cc::FloatUnequal;
    case Gt: return Cc::A;
    case Ge: return Cc::Ae;
    case Below: return Cc::B;
    default: return Cc::Be;
    }
}

// Leaves the sum, difference or signed product in `into`.
Cc Selection::select_overflow(Value test, VReg into) {
    const Op op = ir_[test].op;
    const Value a = left(test);
    const Value b = right(test);
    const auto constant = immediate(b);
    if (op == Op::UMulOverflows) {
        select_wide_multiply(Mnemonic::Mul, test, into);
    } else if (op == Op::MulOverflows && constant) {
        emit(Mnemonic::Imul, size(a)).def(into).anywhere(use(a)).immediate(*constant);
    } else {
        const Mnemonic mnemonic = op == Op::AddOverflows   ? Mnemonic::Add
                                  : op == Op::SubOverflows ? Mnemonic::Sub
                                                           : Mnemonic::Imul;
        InstrBuilder instr = emit(mnemonic, size(a)).def(into).tied(use(a));
        constant ? instr.immediate(*constant)
                 : instr.anywhere(use(b)).flag(op == Op::SubOverflows ? 0 : mir::kCommutes);
    }
    return Cc::O;
}

void Selection::select_outcome(Value test) {
    const Cc cc = select_test(test, true);
    emit(Macro::SetCondition).def(result(test)).condition(uint8_t(cc));
}

// Selects in a row share the flags of their one test, so the last of them selects them all.
void Selection::select_choices(Value last) {
    const auto is_alike = [&](Value other) {
        return ir_[other].op == Op::Select && left(other) == left(last) && selector_.is_live(other);
    };
    if (const Value next = selector_.later().front(); is_alike(next) && selector_.is_needed(next)) return;
    const llvm::ArrayRef<Value> earlier = selector_.earlier();
    const Cc cc = set_flags(left(last));
    for (const Value value : earlier.take_back(llvm::find_if_not(llvm::reverse(earlier), is_alike) - earlier.rbegin()))
        select_choice(value, cc);
    select_choice(last, cc);
}

void Selection::select_choice(Value value, Cc cc) {
    Value if_true = right(value);
    Value if_false = ir_.operand(value, 2);
    // A constant is made in the result's register for nothing, and only "unequal" takes two plain moves.
    if (cc == Cc::FloatEqual || (cc != Cc::FloatUnequal && ir_[if_true].has(effect::Floats))) {
        std::swap(if_true, if_false);
        cc = negated(cc);
    }
    emit(Macro::MoveIf, size(value))
        .def(result(value))
        .tied(use(if_false))
        .anywhere(use(if_true))
        .condition(uint8_t(cc))
        .flag(cc == Cc::FloatUnequal ? 0 : mir::kCommutes);
}

void Selection::select_guard(Value value) {
    const Value operand = left(value);
    if (ir_[value].op == Op::CheckBounds) {
        const Cc cc = compare_integers(Condition::AboveEq, operand, right(value), true);
        selector_.guard(uint8_t(cc), Fault::IndexOutOfRange);
    } else if (ir_[value].op == Op::ThrowIf) {
        const Value made = checked_result(operand, selector_.later());
        const Cc cc = made == Value::None ? set_flags(operand) : select_overflow(operand, result(made));
        selector_.guard(uint8_t(cc), ir_[value].fault());
    } else if (selector_.may_fault()) {
        emit(Mnemonic::Cmp, 1).memory({.base = use(operand)}).immediate(0);
    } else if (ir_[operand].type == Type::I64) {
        // An element of a null pointer would fault too, and in a try a faulted frame reports no roots.
        emit(Macro::Compare, kPointerSize).anywhere(use(operand)).immediate(kPageSize);
        selector_.guard(uint8_t(Cc::B), Fault::NullReference);
    } else {
        emit(Macro::Compare, kPointerSize).anywhere(use(operand)).immediate(0);
        selector_.guard(uint8_t(Cc::E), Fault::NullReference);
    }
}

} // namespace aotc::x64
