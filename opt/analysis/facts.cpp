// One pass files each fact under the values that it names, with the point that establishes it. A question about any
// point is then answered by filtering on dominance, which lets a proof by induction look at a loop's back edge.
#include "opt/analysis/facts.h"

#include "frontend/runtime/object_layout.h"
#include "opt/ir/known.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace aotc {
namespace {

constexpr unsigned kMostLinks = 96; // looked at for one value
constexpr unsigned kLinksPerBlock = 4;
constexpr unsigned kDeepestTest = 3;

using enum Condition;

} // namespace

Facts::Facts(Function& function, const Dominators& dominators) : function_(function), dominators_(dominators) {
    relations_.latest = SideTable<Value, uint32_t>(function.value_limit());
    relations_.links.reserve(dominators.reverse_post_order().size() * kLinksPerBlock);
    for (const Block block : dominators.reverse_post_order()) {
        source_ = {{block}};
        for (const Value value : function[block].insts) {
            read_instruction(value);
            ++source_.point.index;
        }
        read_edges(block);
    }
}

template <typename Fact> void Facts::record(Chains<Fact>& chains, Value value, Fact fact) {
    if (function_[value].has(effect::Floats)) return;
    chains.links.push_back({fact, source_, chains.latest[value]});
    chains.latest[value] = chains.links.size();
}

template <typename List, typename Fact> List Facts::collect(const Chains<Fact>& chains, Value value, Point at) const {
    List found;
    uint32_t number = chains.latest[value];
    for (unsigned seen = 0; number != 0 && seen < kMostLinks; ++seen) {
        const auto& link = chains.links[number - 1];
        if (holds(link.source, at)) found.push_back(link.fact);
        number = link.previous;
    }
    return found;
}

llvm::SmallVector<Relation, 8> Facts::relations(Value value, Point at) const {
    return collect<llvm::SmallVector<Relation, 8>>(relations_, value, at);
}

llvm::SmallVector<TypeFact, 4> Facts::types(Value object, Point at) const {
    return collect<llvm::SmallVector<TypeFact, 4>>(types_, object, at);
}

bool Facts::tells_more(Value value, Point edge) const {
    return relations(value, edge).size() > relations(value, {edge.to}).size() ||
           types(value, edge).size() > types(value, {edge.to}).size();
}

bool Facts::holds(const Source& source, Point at) const {
    const Point& from = source.point;
    if (from.to == Block::None)
        return from.block == at.block ? from.index < at.index : dominators_.dominates(from.block, at.block);
    if (from.block == at.block && from.to == at.to) return true;
    return source.rules_target && dominators_.dominates(from.to, at.block);
}

void Facts::read_instruction(Value value) {
    const Inst& inst = function_[value];
    const auto operand = [&](size_t index) { return function_.operand(value, index); };
    switch (inst.op) {
    case Op::CheckNull: relate_to_zero(operand(0), Ne); break;
    case Op::CheckBounds: assume_comparison(Below, operand(0), operand(1)); break;
    case Op::ThrowIf: assume(operand(0), false); break;
    case Op::CheckCast: record(types_, operand(0), {TypeFact::Kind::InstanceOrNull, inst.type_desc()}); break;
    case Op::NewArray: {
        const Op widening = function_[operand(0)].op;
        const bool is_widened = widening == Op::SignExtend || widening == Op::ZeroExtend;
        relate(is_widened ? function_.operand(operand(0), 0) : operand(0), BelowEq, INT32_MAX);
        break;
    }
    default: break;
    }
}

void Facts::stand_on_edge(Block from, Block to) {
    const auto is_below = [&](Block other) { return other == from || dominators_.dominates(to, other); };
    source_ = {Point::on_edge(from, to), llvm::all_of(function_[to].predecessors, is_below)};
}

void Facts::read_edges(Block block) {
    const Value last = function_.terminator(block);
    if (function_[last].op == Op::Switch) read_switch(block);
    if (function_[last].op != Op::Branch) return;
    for (const size_t side : {0, 1}) {
        stand_on_edge(block, function_[block].successors[side].to);
        assume(function_.operand(last, 0), side == 0);
    }
}

void Facts::read_switch(Block block) {
    const Value last = function_.terminator(block);
    const Value selector = function_.operand(last, 0);
    const SwitchTable& table = function_.switch_tables[function_[last].number];
    const auto& successors = function_[block].successors;
    llvm::SmallVector<std::pair<int64_t, int64_t>, 16> spans(successors.size(), {-1, -1}); // first and last case
    for (const auto [value, successor] : llvm::enumerate(table.cases)) {
        if (spans[successor].first < 0) spans[successor].first = int64_t(value);
        spans[successor].second = int64_t(value);
    }
    for (const auto [successor, span] : llvm::enumerate(spans)) {
        stand_on_edge(block, successors[successor].to);
        if (successor == table.otherwise) {
            if (span.first < 0) relate(selector, AboveEq, int64_t(table.cases.size()));
        } else if (span.first == span.second) {
            relate(selector, Eq, span.first);
        } else {
            relate(selector, Ge, span.first);
            relate(selector, Le, span.second);
        }
    }
}

void Facts::assume(Value test, bool outcome, unsigned depth) {
    relate_to_zero(test, outcome ? Ne : Eq);
    if (depth == kDeepestTest) return;
    const Inst& inst = function_[test];
    const auto operand = [&](size_t index) { return function_.operand(test, index); };
    if (inst.op == (outcome ? Op::And : Op::Or)) {
        assume(operand(0), outcome, depth + 1);
        assume(operand(1), outcome, depth + 1);
    } else if (inst.op == Op::IsInstance) {
        record(types_, operand(0),
               {outcome ? TypeFact::Kind::Instance : TypeFact::Kind::NotInstance, inst.type_desc()});
        if (outcome) relate_to_zero(operand(0), Ne);
    } else if (inst.op == Op::Compare && !is_float(function_[operand(0)].type)) {
        const Condition condition = outcome ? inst.condition() : negated(inst.condition(), Type::I32);
        if (condition <= Ne && function_.constant_bits(operand(1)) == 0)
            assume(operand(0), condition == Ne, depth + 1);
        else
            assume_comparison(condition, operand(0), operand(1));
    }
}

void Facts::assume_comparison(Condition condition, Value a, Value b) {
    const Inst& left = function_[a];
    const Inst& right = function_[b];
    // The collector may reorder objects, and move one away from an address that was written down.
    const bool may_move = is_gc(left.type) || is_gc(right.type);
    if (may_move && (condition > Ne || !is_gc(left.type) || !is_gc(right.type))) return;
    relate(a, condition, b);
    relate(b, mirrored(condition), a);

    if (condition != Eq || left.op != Op::Load || left.place != Place::Immutable) return;
    const TypeDesc* type = method_table_type(function_, b);
    const Value object = function_.operand(a, 0);
    if (type && left.number == layout::kMethodTable && function_[object].type == Type::Ref)
        record(types_, object, {TypeFact::Kind::Exactly, type});
}

void Facts::relate(Value value, Condition condition, Value other) {
    record(relations_, value, {condition, other});
    if (function_[value].op != Op::Add || !is_integer(function_[value].type)) return;
    const std::optional<int64_t> offset = function_.constant_bits(function_.operand(value, 1));
    if (offset && llvm::isInt<32>(*offset))
        record(relations_, function_.operand(value, 0), {condition, other, *offset});
}

void Facts::relate(Value value, Condition condition, int64_t constant) {
    relate(value, condition, function_.constant(function_[value].type, constant));
}

void Facts::relate_to_zero(Value value, Condition condition) {
    Value& zero = zeros_[size_t(function_[value].type)];
    if (zero == Value::None) zero = function_.constant(function_[value].type, 0);
    relate(value, condition, zero);
}

} // namespace aotc
