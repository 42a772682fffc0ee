#include "opt/phases/loop_prologue.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {

LoopPrologue::LoopPrologue(LoopTrips& trips, Block preheader)
    : fallback(trips.function.split_edge(preheader, trips.loop.header)), builder(trips.function, preheader),
      trips_(trips), function_(trips.function) {
    const Inst& start = function_[function_.terminator(trips.loop.header)];
    builder.attribute_to(start);
    function_.remove_successors(preheader);
    function_.remove(function_[preheader].insts.pop_back_val());
}

void LoopPrologue::require(Value test, float probability) {
    if (function_.constant_bits(test) == 1) return;
    const Block next = builder.new_block();
    builder.branch(test, next, fallback, probability);
    tests.push_back(std::exchange(builder.block, next));
}

Value LoopPrologue::first(Value value) {
    if (trips_.survey.is_outside(trips_.loop, value)) return value;
    if (trips_.is_header_phi(value))
        return function_.operand(value, function_.predecessor_index(trips_.loop.header, fallback));
    if (const Value known = firsts_.lookup(value); known != Value::None) return known;
    llvm::SmallVector<Value, 3> operands;
    for (const Value operand : function_.operands(value)) operands.push_back(first(operand));
    Inst inst = function_[value];
    if (inst.op == Op::Load) require(builder.compare(Condition::Ne, operands[0], builder.null()));
    forget_claims(inst);
    const Value made = builder.emit(inst, operands);
    if (inst.op == Op::Load) early_loads.emplace_back(value, made);
    return firsts_[value] = made;
}

Value LoopPrologue::step(Value value) {
    if (const std::optional<int64_t> constant = trips_.constant_step(value)) return builder.i32(*constant);
    if (trips_.is_header_phi(value)) return trips_.increment_of(value);
    if (const Value known = steps_.lookup(value); known != Value::None) return known;
    const Op op = function_[value].op;
    llvm::SmallVector<Value, 2> operands;
    for (const Value operand : function_.operands(value))
        operands.push_back((op == Op::Mul || op == Op::Shl) && trips_.is_invariant(operand) ? first(operand)
                                                                                            : step(operand));
    const Value made = builder.emit({.op = op, .type = Type::I32}, operands);
    return steps_[value] = made;
}

Value LoopPrologue::widen(Value value, bool is_signed) {
    return builder.unary(is_signed ? Op::SignExtend : Op::ZeroExtend, Type::I64, value);
}

// There are at most 2^32 steps, so nothing overflows.
Value LoopPrologue::after(Value value, Value steps, bool is_signed) {
    const Value start = widen(first(value), is_signed);
    const Value each = widen(step(value), true);
    return builder.binary(Op::Add, start, builder.binary(Op::Mul, steps, each));
}

void LoopPrologue::require_narrow(Value wide, bool is_signed) {
    require(builder.compare(Condition::Eq, wide, widen(builder.unary(Op::Narrow, Type::I32, wide), is_signed)));
}

Value LoopPrologue::count_passes(const Counter& counter) {
    using enum Condition;
    const bool is_signed = counter.condition < Below;
    const bool is_inclusive = llvm::is_contained({Le, Ge, BelowEq, AboveEq}, counter.condition);
    Value from = first(counter.value);
    Value to = first(counter.limit);
    if (counter.step < 0) std::swap(from, to);
    if (counter.condition == Ne) return widen(builder.binary(Op::Sub, to, from), false);

    const int64_t stride = std::abs(counter.step);
    from = widen(from, is_signed);
    to = widen(to, is_signed);
    const Value distance = builder.offset(builder.binary(Op::Sub, to, from), is_inclusive + stride - 1);
    require(builder.compare(Ge, distance, builder.i64(0)));
    const Value passes = builder.binary(Op::UDiv, distance, builder.i64(stride));
    // A counter that steps over its limit may wrap round, and go on.
    if (is_inclusive || stride > 1) require_narrow(after(counter.value, passes, is_signed), is_signed);
    return passes;
}

} // namespace aotc
