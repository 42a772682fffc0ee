// Makes one test of two in a row that share a way out. `a < b || a == b` is what an inlined CompareTo leaves, and
// `x >= 48 && x <= 57` is one unsigned comparison of `x - 48`.
#include "opt/phases/phases.h"

#include "opt/analysis/orderings.h"
#include "opt/ir/builder.h"
#include "opt/ir/range.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

using enum Condition;

struct Test {
    Condition condition;
    Value a;
    Value b;
};

// The comparison of integers that holds when the block goes on to `to`.
std::optional<Test> test_for_edge(const Function& function, Block block, Block to) {
    const Value last = function.terminator(block);
    if (function[last].op != Op::Branch) return std::nullopt;
    const Value test = function.operand(last, 0);
    if (function[test].op != Op::Compare) return std::nullopt;
    const Value a = function.operand(test, 0);
    const Value b = function.operand(test, 1);
    if (!is_integer(function[a].type) || !is_integer(function[b].type)) return std::nullopt;
    const Condition condition = function[test].condition();
    return Test{function[block].successors[0].to == to ? condition : negated(condition, Type::I32), a, b};
}

// Builds the test that both hold, if one comparison can say so.
Value conjoin(Builder& builder, Test first, Test second) {
    if (first.a == second.b) second = {mirrored(second.condition), second.b, second.a};
    if (first.a != second.a) return Value::None;
    if (first.b == second.b) {
        const std::optional<Condition> both =
            condition_for(orderings_of(first.condition) & orderings_of(second.condition));
        return both ? builder.compare(*both, first.a, first.b) : Value::None;
    }

    Function& function = builder.function;
    const Type type = function[first.a].type;
    const auto interval_of = [&](const Test& test) -> std::optional<Range> {
        const std::optional<int64_t> bound = function.constant_bits(test.b);
        if (!bound || test.condition < Lt || test.condition > Ge) return std::nullopt;
        const Range interval = Range::all(type).satisfying(test.condition, {*bound, *bound});
        return interval == Range::all(type) ? std::nullopt : std::optional(interval);
    };
    const std::optional<Range> one = interval_of(first);
    const std::optional<Range> other = interval_of(second);
    if (!one || !other || other->is_within(*one) || one->is_within(*other)) return Value::None;
    const int64_t low = std::max(one->low, other->low);
    const int64_t high = std::min(one->high, other->high);
    if (low > high) return Value::None;
    const Value offset = builder.binary(Op::Sub, first.a, function.constant(type, low));
    return builder.compare(BelowEq, offset, function.constant(type, int64_t(uint64_t(high) - uint64_t(low))));
}

// The block's terminator is all that it does, but perhaps for a comparison.
bool only_tests(const Function& function, Block block) {
    const auto& insts = function[block].insts;
    return function[block].predecessors.size() == 1 && function[block].successors.size() == 2 &&
           (insts.size() == 1 || (insts.size() == 2 && function[insts.front()].op == Op::Compare));
}

// The second block takes the whole test, and the head comes to jump to it.
bool merge(Function& function, Block head, size_t side) {
    const Edge inward = function[head].successors[side];
    const Block second = inward.to;
    const Block shared = function[head].successors[1 - side].to;
    if (!only_tests(function, second) || function[second].region != function[head].region) return false;
    auto& successors = function[second].successors;
    if (successors[0].to != shared && successors[1].to != shared) return false;
    const Edge onward = successors[successors[0].to == shared ? 1 : 0];
    const std::optional<Test> first_test = test_for_edge(function, head, second);
    const std::optional<Test> second_test = test_for_edge(function, second, onward.to);
    const auto tells_apart = [&](Value phi) {
        return function.operand(phi, function.predecessor_index(shared, head)) !=
               function.operand(phi, function.predecessor_index(shared, second));
    };
    if (!first_test || !second_test || llvm::any_of(function.phis(shared), tells_apart)) return false;

    Builder builder(function, second);
    const Value branch = function[second].insts.pop_back_val();
    builder.attribute_to(function[branch]);
    const Value both = conjoin(builder, *first_test, *second_test);
    builder.keep(branch);
    if (both == Value::None) return false;

    const float probability = inward.probability * onward.probability;
    function.set_operands(branch, both);
    successors = {{onward.to, probability}, {shared, 1 - probability}};
    function.keep_only_successor(head, second);
    return true;
}

} // namespace

Changes merge_tests(Function& function) {
    bool changed = false;
    for (const Block head : function.all_blocks())
        if (function[head].successors.size() == 2) changed |= merge(function, head, 0) || merge(function, head, 1);
    return (change::Flow | change::Values | change::Uses).when(changed);
}

} // namespace aotc
