#include "opt/phases/loop_trips.h"

#include "opt/analysis/frequency.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace aotc {

LoopTrips::LoopTrips(LoopSurvey& survey, const Loop& loop)
    : survey(survey), loop(loop), function(survey.function), writes_(survey.aliasing.writes_of(loop)) {}

bool LoopTrips::is_invariant(Value value) { return kind_of(value) == Kind::Invariant; }
bool LoopTrips::is_linear(Value value) { return kind_of(value) != Kind::Other; }

LoopTrips::Kind LoopTrips::kind_of(Value value) {
    if (survey.is_outside(loop, value)) return Kind::Invariant;
    // A value that comes back to itself, other than as a plain sum, is met again while it still counts as Other.
    if (const auto [known, is_new] = kinds_.try_emplace(value, Kind::Other); !is_new) return known->second;
    const Kind kind = classify(value);
    return kinds_[value] = kind;
}

LoopTrips::Kind LoopTrips::classify(Value value) {
    const Inst& inst = function[value];
    if (is_header_phi(value))
        return inst.type == Type::I32 && increment_of(value) != Value::None ? Kind::Linear : Kind::Other;
    if (inst.op == Op::Phi) return Kind::Other;
    const llvm::ArrayRef<Value> operands = function.operands(value);
    if (llvm::all_of(operands, [&](Value operand) { return is_invariant(operand); })) {
        const bool can_run_early = inst.op == Op::Load ? function[operands[0]].type == Type::Ref &&
                                                             survey.aliasing.repeats_alike(value, writes_) &&
                                                             survey.can_load_early(loop, value, true)
                                                       : !inst.has(UINT16_MAX & ~effect::Commutes) && !is_call(inst.op);
        return can_run_early ? Kind::Invariant : Kind::Other;
    }
    if (inst.type != Type::I32 || !llvm::all_of(operands, [&](Value operand) { return is_linear(operand); }))
        return Kind::Other;
    const bool is_scaled = (inst.op == Op::Mul && (is_invariant(operands[0]) || is_invariant(operands[1]))) ||
                           (inst.op == Op::Shl && is_invariant(operands[1]));
    return is_scaled || inst.op == Op::Add || inst.op == Op::Sub || inst.op == Op::Neg ? Kind::Linear : Kind::Other;
}

Value LoopTrips::next_of(Value phi) const {
    const auto from = [&](Block latch) {
        return function.operand(phi, function.predecessor_index(loop.header, latch));
    };
    return llvm::all_equal(llvm::map_range(loop.latches, from)) ? from(loop.latches[0]) : Value::None;
}

Value LoopTrips::increment_of(Value phi) const {
    const Value next = next_of(phi);
    if (function[next].op != Op::Add) return Value::None;
    for (const size_t side : {0, 1})
        if (function.operand(next, side) == phi && survey.is_outside(loop, function.operand(next, 1 - side)))
            return function.operand(next, 1 - side);
    return Value::None;
}

std::optional<int64_t> LoopTrips::constant_step(Value value) {
    if (kind_of(value) != Kind::Linear) return is_invariant(value) ? std::optional(0) : std::nullopt;
    if (is_header_phi(value)) return function.constant_bits(increment_of(value));
    if (const auto known = steps_.find(value); known != steps_.end()) return known->second;
    const std::optional<int64_t> step = step_from_operands(value);
    return steps_[value] = step;
}

std::optional<int64_t> LoopTrips::step_from_operands(Value value) {
    const Op op = function[value].op;
    const std::optional<int64_t> a = constant_step(function.operand(value, 0));
    if (!a || op == Op::Neg) return a ? std::optional(int32_t(-*a)) : std::nullopt;
    const Value right = function.operand(value, 1);
    const std::optional<int64_t> b =
        op == Op::Add || op == Op::Sub ? constant_step(right) : function.constant_bits(right);
    if (!b) return std::nullopt;
    return int32_t(op == Op::Add   ? *a + *b
                   : op == Op::Sub ? *a - *b
                                   : *a * (op == Op::Mul ? *b : int64_t(1) << (*b & 31)));
}

std::optional<Element> LoopTrips::element_of(Value access) {
    const Value address = function.operand(access, 0);
    if (function[address].op != Op::Add) return std::nullopt;
    const size_t side = survey.is_outside(loop, function.operand(address, 0)) ? 1 : 0;
    const Value base = function.operand(address, 1 - side);
    Value offset = function.operand(address, side);
    if (const uint32_t size = size_of(function[access].access()); size > 1) {
        if (function[offset].op != Op::Shl ||
            function.constant_bits(function.operand(offset, 1)) != std::countr_zero(size))
            return std::nullopt;
        offset = function.operand(offset, 0);
    }
    const Op extension = function[offset].op;
    if (!survey.is_outside(loop, base) || (extension != Op::ZeroExtend && extension != Op::SignExtend) ||
        !is_linear(function.operand(offset, 0)))
        return std::nullopt;
    return Element{base, function.operand(offset, 0), extension};
}

std::optional<int64_t> LoopTrips::distance(const Element& from, const Element& to) const {
    constexpr size_t kMostTerms = 8;
    // The terms of the sum, in order, and its constant.
    const auto split = [&](Value index) {
        llvm::SmallVector<Value, kMostTerms> terms;
        int64_t constant = 0;
        for (llvm::SmallVector<Value, kMostTerms> pending{index}; !pending.empty();) {
            const Value term = pending.pop_back_val();
            if (function[term].op == Op::Const)
                constant += function[term].number;
            else if (function[term].op == Op::Add && terms.size() + pending.size() < kMostTerms)
                pending.append({function.operand(term, 0), function.operand(term, 1)});
            else
                terms.push_back(term);
        }
        llvm::sort(terms);
        return std::pair(terms, constant);
    };
    if (from.base != to.base || from.extension != to.extension) return std::nullopt;
    const auto [from_terms, from_constant] = split(from.index);
    const auto [to_terms, to_constant] = split(to.index);
    return from_terms == to_terms ? std::optional(int32_t(to_constant - from_constant)) : std::nullopt;
}

std::optional<Counter> LoopTrips::counter_in(Block block) {
    using enum Condition;
    const std::optional<LoopExit> exit = exit_of(function, survey.loops, loop, block);
    if (!exit || is_dead_end(function, exit->outside) || !is_on_every_trip(survey.dominators, loop, block))
        return std::nullopt;
    const Value test = function.operand(function.terminator(block), 0);
    Counter counter{block, *exit, test, 0, Ne, function.constant(Type::I32, 0)};
    if (function[test].op == Op::Compare)
        counter = {block, *exit, function.operand(test, 0), 0, function[test].condition(), function.operand(test, 1)};
    if (function[counter.value].type != Type::I32) return std::nullopt;
    if (function[block].successors[0].to != exit->inside) counter.condition = negated(counter.condition, Type::I32);
    if (is_invariant(counter.value)) {
        std::swap(counter.value, counter.limit);
        counter.condition = mirrored(counter.condition);
    }
    counter.step = constant_step(counter.value).value_or(0);
    const bool nears_limit = counter.condition == Ne ? std::abs(counter.step) == 1
                             : counter.step > 0      ? llvm::is_contained({Lt, Le, Below, BelowEq}, counter.condition)
                                                     : llvm::is_contained({Gt, Ge, Above, AboveEq}, counter.condition);
    if (!nears_limit || counter.step == 0 || !llvm::isInt<16>(counter.step) || !is_invariant(counter.limit))
        return std::nullopt;
    return counter;
}

std::optional<Counter> LoopTrips::find_counter() {
    for (const Block block : llvm::reverse(loop.blocks))
        if (const std::optional<Counter> counter = counter_in(block)) return counter;
    return std::nullopt;
}

bool is_plain_inner_loop(const LoopSurvey& survey, const Loop& loop) {
    const Function& function = survey.function;
    const auto goes_back = [&](Block from, Edge edge) {
        return edge.to != loop.header && survey.loops.contains(loop, edge.to) &&
               survey.dominators.position(edge.to) <= survey.dominators.position(from);
    };
    return llvm::all_of(loop.blocks, [&](Block block) {
        return function[block].region == function[loop.header].region &&
               function[function.terminator(block)].op != Op::EnterTry &&
               llvm::none_of(function[block].successors, [&](Edge edge) { return goes_back(block, edge); });
    });
}

bool change_hot_loops(Function& function, llvm::function_ref<bool(LoopSurvey&, const Loop&)> change) {
    constexpr unsigned kMostChanges = 16;
    if (!may_have_frequent_code(function) || !may_have_loops(function)) return false;
    SideTable<Block, bool> is_tried(function.block_limit());
    unsigned changes = 0;
    for (; changes < kMostChanges; ++changes) {
        LoopSurvey survey(function);
        const auto is_changed = [&](const Loop& loop) {
            return !std::exchange(is_tried[loop.header], true) && is_frequent(function, survey.weights[loop.header]) &&
                   is_plain_inner_loop(survey, loop) && change(survey, loop);
        };
        if (llvm::none_of(survey.loops.all(), is_changed)) break;
    }
    return changes != 0;
}

} // namespace aotc
