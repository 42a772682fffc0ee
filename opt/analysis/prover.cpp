// Decides tests: by a recorded relation between the very same values if there is one, and otherwise by ranges, by
// orders, by where a pointer came from, or by what is known of an object's type.
#include "opt/analysis/prover.h"

#include "frontend/types/casting.h"
#include "opt/analysis/orderings.h"
#include "opt/ir/known.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

using enum Condition;

constexpr int kNullDepth = 4;

std::optional<bool> opposite(std::optional<bool> outcome) { return outcome ? std::optional(!*outcome) : std::nullopt; }

} // namespace

Prover::Prover(Function& function, const Dominators& dominators)
    : function_(function), dominators_(dominators), facts_(function, dominators) {}

Value Prover::constant_equal_to(Value value, Point at) const {
    for (const auto [condition, other, offset] : facts_.relations(value, at)) {
        const Inst& inst = function_[other];
        const bool is_constant = inst.op == Op::Const || inst.op == Op::Address;
        if (condition == Eq && offset == 0 && is_constant && inst.type == function_[value].type) return other;
    }
    return Value::None;
}

std::optional<bool> Prover::truth(Value value, Point at) {
    const Inst& inst = function_[value];
    if (inst.op == Op::Const) return inst.number != 0;
    if (aotc::is_not_null(function_, value)) return true;
    for (const auto [condition, other, offset] : facts_.relations(value, at))
        if (condition <= Ne && offset == 0 && function_.constant_bits(other) == 0) return condition == Ne;

    if (is_gc(inst.type)) return pointer_truth(value, at);
    const auto operand = [&](size_t index) { return function_.operand(value, index); };
    if (inst.op == Op::Compare) return compare(inst.condition(), operand(0), operand(1), at);
    if (inst.op == Op::IsInstance) return is_instance(operand(0), inst.type_desc(), at);
    if (rules_out_overflow(value, at)) return false;
    const Range found = range(value, at);
    if (found.low > 0 || found.high < 0) return true;
    return found.is_single() ? std::optional(false) : std::nullopt;
}

bool Prover::rules_out_overflow(Value test, Point at) {
    const Op op = function_[test].op;
    if (op < Op::AddOverflows || op > Op::UMulOverflows) return false;
    const Value left = function_.operand(test, 0);
    const Range a = range(left, at);
    const Range b = range(function_.operand(test, 1), at);
    if (op == Op::UMulOverflows && (!a.is_non_negative() || !b.is_non_negative())) return false;
    return !may_overflow(op, function_[left].type, a, b);
}

std::optional<bool> Prover::pointer_truth(Value pointer, Point at) {
    refuel();
    return is_not_null(pointer, at, kNullDepth) ? std::optional(true) : std::nullopt;
}

bool Prover::is_not_null(Value pointer, Point at, int depth) {
    const Inst& inst = function_[pointer];
    if (aotc::is_not_null(function_, pointer) || llvm::is_contained(assumed_not_null_, pointer)) return true;
    const auto relations = facts_.relations(pointer, at);
    for (const auto [condition, other, offset] : relations)
        if (condition == Ne && offset == 0 && function_.constant_bits(other) == 0) return true;
    if (depth == 0 || --fuel_ < 0) return false;

    const auto operand_is = [&](size_t index, Point where) {
        return is_not_null(function_.operand(pointer, index), where, depth - 1);
    };
    if (inst.op == Op::Add && inst.type == Type::ByRef && operand_is(0, at)) return true; // it stays inside its object
    if (inst.op == Op::Select && operand_is(1, at) && operand_is(2, at)) return true;
    if (inst.op == Op::Phi && function_[inst.block].predecessors.size() <= kWidestPhi) {
        assumed_not_null_.push_back(pointer);
        const bool holds = llvm::all_of(llvm::enumerate(function_[inst.block].predecessors), [&](const auto& from) {
            return operand_is(from.index(), Point::on_edge(from.value(), inst.block));
        });
        assumed_not_null_.pop_back();
        if (holds) return true;
    }
    return llvm::any_of(relations, [&](const Relation& relation) {
        return relation.condition == Eq && relation.offset == 0 && is_not_null(relation.other, at, 0);
    });
}

std::optional<bool> Prover::compare(Condition condition, Value a, Value b, Point at) {
    if (is_float(function_[a].type)) return std::nullopt;
    if (function_[a].op == Op::Const) {
        std::swap(a, b);
        condition = mirrored(condition);
    }
    if (condition <= Ne && function_.constant_bits(b) == 0 && function_[a].op != Op::Compare)
        return condition == Ne ? truth(a, at) : opposite(truth(a, at));
    if (const std::optional<bool> outcome = compare_by_relations(condition, a, b, at)) return outcome;
    if (!is_integer(function_[a].type) || !is_integer(function_[b].type)) return std::nullopt;
    return compare_integers(condition, a, b, at);
}

std::optional<bool> Prover::compare_by_relations(Condition condition, Value a, Value b, Point at) const {
    uint8_t possible = orderings_of(Eq) | (a == b ? 0 : orderings_of(Ne));
    for (const Relation& relation : facts_.relations(a, at))
        if (relation.other == b && relation.offset == 0) possible &= orderings_of(relation.condition);
    if ((possible & ~orderings_of(condition)) == 0) return true;
    if ((possible & orderings_of(condition)) == 0) return false;
    return std::nullopt;
}

std::optional<bool> Prover::compare_integers(Condition condition, Value a, Value b, Point at) {
    const Range left = range(a, at);
    const Range right = range(b, at);
    const bool has_constant = left.is_single() || right.is_single();
    if (condition <= Ne) {
        if (left.high < right.low || right.high < left.low) return condition == Ne;
        if (left.is_single() && right.is_single()) return condition == Eq;
        refuel();
        if (!has_constant && (proves({a, b, -1}, at, 1) || proves({b, a, -1}, at, 1))) return condition == Ne;
        return std::nullopt;
    }

    // Every order is `a` less than `b`, perhaps with the operands exchanged and the outcome reversed.
    const bool is_unsigned = condition >= Below;
    const bool exchanges = condition == Le || condition == Gt || condition == BelowEq || condition == Above;
    const bool if_less = condition == Lt || condition == Gt || condition == Below || condition == Above;
    const auto holds = [&](const Claim& claim, Range smaller, Range larger) {
        refuel();
        if (is_unsigned && !smaller.is_non_negative()) return false;
        if (smaller.high <= larger.low + claim.slack || (is_unsigned && larger.high < 0)) return true;
        if (is_unsigned) return is_unsigned_at_most(claim, at);
        return !has_constant && proves(claim, at, kSignedOrderDepth);
    };
    if (exchanges) std::swap(a, b);
    const Range first = exchanges ? right : left;
    const Range second = exchanges ? left : right;
    if (holds({a, b, -1}, first, second)) return if_less;
    if (holds({b, a, 0}, second, first)) return !if_less;
    return std::nullopt;
}

bool Prover::is_below(Value index, Value length, Point at) {
    if (const std::optional<bool> outcome = compare_by_relations(Below, index, length, at)) return *outcome;
    if (function_.constant_bits(index) == 0) return truth(length, at) == true;
    const Range indexes = range(index, at);
    if (!indexes.is_non_negative()) return false;
    return indexes.high < range(length, at).low || is_unsigned_at_most({index, length, -1}, at);
}

std::optional<bool> Prover::is_instance_unless_null(Value object, const TypeDesc* type, Point at) const {
    using enum TypeFact::Kind;
    for (const auto [kind, known] : facts_.types(object, at)) {
        if (known == type) return kind != NotInstance;
        if (kind == Exactly) return decide_cast(known, type);
        if (kind != NotInstance && known->kind() == TypeKind::Class && derives_from(known, type)) return true;
    }
    return std::nullopt;
}

std::optional<bool> Prover::is_instance(Value object, const TypeDesc* type, Point at) {
    const std::optional<bool> outcome = is_instance_unless_null(object, type, at);
    if (outcome == false || function_.constant_bits(object) == 0) return false;
    return outcome && truth(object, at) == true ? outcome : std::nullopt;
}

bool Prover::passes_cast(Value object, const TypeDesc* type, Point at) {
    return is_instance_unless_null(object, type, at) == true || truth(object, at) == false;
}

std::optional<uint32_t> Prover::only_case(const SwitchTable& table, Value selector, Point at) {
    const Range values = range(selector, at);
    const auto size = int64_t(table.cases.size());
    if (values.high < 0 || values.low >= size) return table.otherwise;
    if (values.low < 0 || values.high >= size) return std::nullopt;
    const auto cases = llvm::ArrayRef(table.cases).slice(values.low, values.high - values.low + 1);
    return llvm::all_equal(cases) ? std::optional(cases.front()) : std::nullopt;
}

} // namespace aotc
