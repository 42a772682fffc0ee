// Proves that one value is at most another plus a constant, by searching from both ends for a chain of relations and
// definitions, as in ABCD (Bodik, Gupta and Sarkar). Claims are about true integers. A claim about a phi is proved on
// each incoming edge, where it may be assumed of the phi's earlier values.
#include "opt/analysis/prover.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {

using enum Condition;

bool Prover::proves(const Claim& claim, Point at, int depth) {
    const auto [a, b, slack] = claim;
    if (a == b) return slack >= 0;
    if (!is_integer(function_[a].type) || !is_integer(function_[b].type)) return false;
    for (const Claim& assumed : assumed_orders_)
        if (assumed.a == a && assumed.b == b) return assumed.slack <= slack;

    const auto is_direct = [&](const Relation& relation) {
        if (relation.other != b || relation.offset != 0) return false;
        const std::optional<int64_t> step = signed_slack(relation.condition, b, at);
        return step && *step <= slack;
    };
    if (llvm::any_of(facts_.relations(a, at), is_direct)) return true;

    const bool has_constant = function_[a].op == Op::Const || function_[b].op == Op::Const;
    const int range_depth = has_constant ? kSideDepth : 1;
    const Range left = bounds(a, at, range_depth);
    const Range right = bounds(b, at, range_depth);
    if (left.high <= right.low + slack) return true;
    if (left.low > right.high + slack || has_constant || depth == 0 || --fuel_ < 0) return false;

    if (follows_from_left(claim, at, depth - 1) || follows_from_right(claim, at, depth - 1)) return true;
    // Induction goes over the later of the two, so that the other is the same value on every edge.
    const Block home_of_a = function_[a].block;
    const Block home_of_b = function_[b].block;
    if (home_of_a != Block::None && home_of_b != Block::None) {
        const Block later = dominators_.dominates(home_of_a, home_of_b) ? home_of_b : home_of_a;
        if (follows_by_induction(claim, later, depth - 1)) return true;
    }
    return follows_from_relations(claim, at, depth - 1);
}

// If the condition between some value and `larger` makes the value at most `larger` plus a constant: that constant.
std::optional<int64_t> Prover::signed_slack(Condition condition, Value larger, Point at) {
    if (condition == Eq || condition == Le) return 0;
    if (condition == Lt) return -1;
    if ((condition != Below && condition != BelowEq) || !bounds(larger, at, 1).is_non_negative()) return std::nullopt;
    return condition == Below ? -1 : 0;
}

bool Prover::can_add(Value value, int64_t amount, Point at) {
    return amount == 0 ||
           !may_overflow(Op::Add, function_[value].type, bounds(value, at, kSideDepth), {amount, amount});
}

bool Prover::keeps_value(Value conversion, Point at) {
    const Op op = function_[conversion].op;
    if (op == Op::SignExtend) return true;
    const Range source = bounds(function_.operand(conversion, 0), at, kSideDepth);
    return op == Op::ZeroExtend ? source.is_non_negative() : source.is_within(Range::all(Type::I32));
}

// Adding a positive amount can only wrap to less than the true sum, and adding a negative one to more.
bool Prover::follows_from_relations(const Claim& claim, Point at, int depth) {
    const auto [a, b, slack] = claim;
    for (const auto [condition, other, offset] : facts_.relations(a, at)) {
        if (function_[other].op == Op::Const) continue;
        const std::optional<int64_t> step = signed_slack(condition, other, at);
        if (!step || (offset > 0 && !can_add(a, offset, at))) continue;
        if (proves({other, b, slack - *step + offset}, at, depth)) return true;
    }
    for (const auto [condition, other, offset] : facts_.relations(b, at)) {
        if (function_[other].op == Op::Const || (offset != 0 && condition >= Below)) continue;
        const std::optional<int64_t> step = signed_slack(mirrored(condition), b, at);
        if (!step || (offset < 0 && !can_add(b, offset, at))) continue;
        if (proves({a, other, slack - *step - offset}, at, std::min(depth, 1))) return true;
    }
    return false;
}

bool Prover::follows_from_left(const Claim& claim, Point at, int depth) {
    const Inst& inst = function_[claim.a];
    const auto operand = [&](size_t index) { return function_.operand(claim.a, index); };
    const auto range_of = [&](size_t index) { return bounds(operand(index), at, kSideDepth); };
    // Goes on from an operand, which the value exceeds by at most `excess`.
    const auto through = [&](size_t index, Exact excess) {
        return proves({operand(index), claim.b, claim.slack - excess}, at, depth);
    };
    switch (inst.op) {
    case Op::Add: {
        const Range amount = range_of(1);
        return can_add(operand(0), std::min<int64_t>(amount.low, 0), at) && through(0, amount.high);
    }
    case Op::Sub: {
        const Range amount = range_of(1);
        return !may_overflow(Op::Sub, inst.type, range_of(0), amount) && through(0, -Exact(amount.low));
    }
    case Op::And:
        return (range_of(1).is_non_negative() && through(1, 0)) || (range_of(0).is_non_negative() && through(0, 0));
    case Op::Rem:
    case Op::URem: return range_of(1).is_non_negative() && through(1, -1);
    case Op::Div:
    case Op::UDiv: return range_of(1).is_non_negative() && range_of(0).is_non_negative() && through(0, 0);
    case Op::Shr:
    case Op::UShr: return range_of(0).is_non_negative() && through(0, 0);
    case Op::Select: return through(1, 0) && through(2, 0);
    case Op::SignExtend:
    case Op::ZeroExtend:
    case Op::Narrow: return keeps_value(claim.a, at) && through(0, 0);
    default: return false;
    }
}

bool Prover::follows_from_right(const Claim& claim, Point at, int depth) {
    const auto operand = [&](size_t index) { return function_.operand(claim.b, index); };
    const auto through = [&](Exact excess) { return proves({claim.a, operand(0), claim.slack + excess}, at, depth); };
    switch (function_[claim.b].op) {
    case Op::Add: {
        const Range amount = bounds(operand(1), at, kSideDepth);
        return can_add(operand(0), std::max<int64_t>(amount.high, 0), at) && through(amount.low);
    }
    case Op::SignExtend:
    case Op::ZeroExtend:
    case Op::Narrow: return keeps_value(claim.b, at) && through(0);
    default: return false;
    }
}

bool Prover::follows_by_induction(const Claim& claim, Block merge, int depth) {
    const auto is_computed_here = [&](Value value) {
        return function_[value].block == merge && function_[value].op != Op::Phi;
    };
    const auto& predecessors = function_[merge].predecessors;
    if (is_computed_here(claim.a) || is_computed_here(claim.b) || predecessors.size() > kWidestPhi) return false;

    assumed_orders_.push_back(claim);
    const bool holds = llvm::all_of(llvm::enumerate(predecessors), [&](const auto& from) {
        const auto incoming = [&](Value value) {
            return function_[value].block == merge ? function_.operand(value, from.index()) : value;
        };
        return proves({incoming(claim.a), incoming(claim.b), claim.slack}, Point::on_edge(from.value(), merge), depth);
    });
    assumed_orders_.pop_back();
    return holds;
}

// The slack is 0 or -1.
bool Prover::is_unsigned_at_most(const Claim& claim, Point at) {
    if (!bounds(claim.a, at, kRangeDepth).is_non_negative()) return false;
    refuel();
    if (proves(claim, at, kOrderDepth)) return true;
    // A span's length may look negative, but whatever has been found below it is a bound too.
    return llvm::any_of(facts_.relations(claim.b, at), [&](const Relation& relation) {
        if (relation.offset != 0 || (relation.condition != Above && relation.condition != AboveEq)) return false;
        return proves({claim.a, relation.other, claim.slack + (relation.condition == Above)}, at, 1);
    });
}

} // namespace aotc
