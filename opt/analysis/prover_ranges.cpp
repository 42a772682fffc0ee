// The range of a value at a point: what its definition gives, from its operands' ranges at that same point, cut down by
// the relations that hold there.
//
// A loop's phi is bounded by induction. Suppose that it lies in some interval; if everything that the back edges bring
// then lies there too, it always does. The intervals tried keep one end of what enters the loop, which covers counters
// that go up or down without wrapping, whatever their steps.
#include "opt/analysis/prover.h"

#include "opt/ir/known.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr int kLoopPhiDepth = 7;
constexpr int kLoopPhiFuel = 400;

bool is_loop_header(const Function& function, const Dominators& dominators, Block block) {
    return llvm::any_of(function[block].predecessors, [&](Block from) { return dominators.dominates(block, from); });
}

} // namespace

Range Prover::range(Value value, Point at) {
    refuel();
    return bounds(value, at, kRangeDepth);
}

// What holds wherever the value is available.
Range Prover::evident_bounds(Value value) const {
    if (function_[value].op == Op::Phi)
        if (const auto found = loop_phis_.find(value); found != loop_phis_.end()) return found->second;
    if (function_[value].op == Op::Add || function_[value].op == Op::Sub)
        return Range::all(function_[value].type); // seldom worth a search
    return known_range(function_, value);
}

Range Prover::bounds(Value value, Point at, int depth) {
    const Inst& inst = function_[value];
    if (!is_integer(inst.type)) return Range::all(Type::I64);
    if (inst.op == Op::Const) return {inst.number, inst.number};
    if (inst.op == Op::Phi) solve_loop_phis();
    if (depth < 0) return evident_bounds(value);
    Memo& memo = memos_[index_of(value) % memos_.size()];
    if (memo.value == value && memo.at == at && memo.depth >= depth && memo.supposition == supposition_)
        return memo.range;
    if (--fuel_ < 0) return find_bounds(value, at, 0);
    const Range range = find_bounds(value, at, depth);
    // What rests on an assumed order holds only while that is being proved.
    if (assumed_orders_.empty() || depth <= kSideDepth) memo = {value, at, fuel_ < 0 ? 0 : depth, supposition_, range};
    return range;
}

Range Prover::find_bounds(Value value, Point at, int depth) {
    const Inst& inst = function_[value];
    Range range = depth > 0 ? defined_bounds(value, at, depth - 1) : evident_bounds(value);
    const auto relations = facts_.relations(value, at);
    for (const Relation& relation : llvm::reverse(relations)) {
        const Range other = bounds(relation.other, at, std::min(depth, kSideDepth) - 1);
        const Range sum = range.shifted(relation.offset, inst.type).satisfying(relation.condition, other);
        const Range back = sum.shifted(-relation.offset, inst.type);
        range = range.cut_to(back.low, back.high);
    }
    return range;
}

Range Prover::defined_bounds(Value value, Point at, int depth) {
    const Inst& inst = function_[value];
    const auto operand = [&](size_t index) { return function_.operand(value, index); };
    if (inst.op == Op::Phi) return phi_bounds(value, depth);
    if (inst.op == Op::Select) {
        const Range if_true = bounds(operand(1), at, depth);
        return if_true.united(bounds(operand(2), at, depth));
    }
    if (!has_range_rule(inst.op) || !is_integer(function_[operand(0)].type)) return evident_bounds(value);

    const Range b = info(inst.op).operands == 2 ? bounds(operand(1), at, depth) : Range{};
    const Range a = bounds(operand(0), at, depth);
    const Range range = apply(inst, a, b);
    if (inst.op != Op::Sub || !b.is_non_negative() || range.low > 0 || depth < kSideDepth) return range;
    for (const int64_t gap : {1, 0})
        if (proves({operand(1), operand(0), -gap}, at, 0)) return range.cut_to(gap, Exact(a.high) - b.low);
    return range;
}

Range Prover::phi_bounds(Value phi, int depth) {
    const Block block = function_[phi].block;
    if (loop_phis_.contains(phi) || function_[block].predecessors.size() > kWidestPhi) return evident_bounds(phi);
    return is_loop_header(function_, dominators_, block) ? loop_phi_bounds(phi, depth)
                                                         : incoming_bounds(phi, false, depth);
}

Range Prover::incoming_bounds(Value phi, bool over_back_edges, int depth) {
    const Block block = function_[phi].block;
    const Range all = Range::all(function_[phi].type);
    std::optional<Range> range;
    for (const auto [index, from] : llvm::enumerate(function_[block].predecessors)) {
        if (dominators_.dominates(block, from) != over_back_edges) continue;
        const Range incoming = bounds(function_.operand(phi, index), Point::on_edge(from, block), depth);
        range = range ? range->united(incoming) : incoming;
        if (range == all) break;
    }
    return range.value_or(all);
}

void Prover::suppose(Value phi, std::optional<Range> range) {
    ++supposition_;
    if (range)
        loop_phis_[phi] = *range;
    else
        loop_phis_.erase(phi);
}

Range Prover::loop_phi_bounds(Value phi, int depth) {
    suppose(phi, Range::all(function_[phi].type));
    const Range entering = incoming_bounds(phi, false, depth);
    Range range = entering.united(incoming_bounds(phi, true, depth));

    const Range guesses[] = {
        {entering.low, range.high}, {std::min<int64_t>(entering.low, 0), range.high}, {range.low, entering.high}};
    for (size_t i = 0; i < std::size(guesses); ++i) {
        const Range guess = range.cut_to(guesses[i].low, guesses[i].high);
        if (guess == range || (i > 0 && guesses[i] == guesses[i - 1])) continue;
        suppose(phi, guess);
        const Range returning = incoming_bounds(phi, true, depth);
        if (returning.is_within(guess)) range = entering.united(returning);
    }
    suppose(phi, std::nullopt);
    return range;
}

// Outer loops come first, and no assumption about a range is in force, so each result holds for good.
void Prover::solve_loop_phis() {
    if (std::exchange(has_solved_loop_phis_, true)) return;
    const int fuel = fuel_;
    const auto orders = std::exchange(assumed_orders_, {});
    for (const Block block : dominators_.reverse_post_order()) {
        const size_t ways_in = function_[block].predecessors.size();
        if (ways_in < 2 || ways_in > kWidestPhi || !is_loop_header(function_, dominators_, block)) continue;
        for (const Value phi : function_.phis(block)) {
            if (!is_integer(function_[phi].type)) continue;
            fuel_ = kLoopPhiFuel;
            suppose(phi, loop_phi_bounds(phi, kLoopPhiDepth));
        }
    }
    assumed_orders_ = orders;
    fuel_ = fuel;
}

} // namespace aotc
