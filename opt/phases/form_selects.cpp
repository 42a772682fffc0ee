// If-conversion. Where both ways from a Branch meet again after a few cheap, pure instructions, and neither way is much
// the likelier, both are computed and Selects choose between the results.
#include "opt/phases/phases.h"

#include "opt/analysis/weights.h"
#include "opt/ir/builder.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr float kLeastProbability = 0.15F; // a branch more biased than this is predicted well
constexpr size_t kMostInstructions = 5;    // in both arms and the Selects together
constexpr size_t kMostSelects = 3;
constexpr size_t kMoreForData = 2; // of each, where the test is as hard to predict as a sort's

bool is_cheap(const Inst& inst) {
    constexpr Op kOps[] = {Op::Add,    Op::Sub,        Op::And,        Op::Or,    Op::Xor,     Op::Shl,
                           Op::Shr,    Op::UShr,       Op::Neg,        Op::Not,   Op::Compare, Op::Select,
                           Op::Extend, Op::SignExtend, Op::ZeroExtend, Op::Narrow};
    return is_integer(inst.type) && inst.flags == 0 && llvm::is_contained(kOps, inst.op);
}

bool orders_elements(const Function& function, Value test) {
    const auto is_element = [&](Value value) {
        return function[value].op == Op::Load && function[value].place == Place::Element;
    };
    return function[test].op == Op::Compare && function[test].condition() > Condition::Ne &&
           llvm::any_of(function.operands(test), is_element) &&
           !function[function.operand(test, 1)].has(effect::Floats);
}

// One way from the Branch. Without a block of its own, it goes straight to the join.
struct Arm {
    Block last; // the join's predecessor
    Block join;
    llvm::ArrayRef<Value> insts;
};

Arm follow(const Function& function, Block head, size_t side) {
    const Block next = function[head].successors[side].to;
    const BlockData& data = function[next];
    const auto insts = llvm::ArrayRef(data.insts).drop_back();
    const bool is_arm = data.predecessors.size() == 1 && data.region == function[head].region &&
                        function[function.terminator(next)].op == Op::Jump && insts.size() < kMostInstructions &&
                        llvm::all_of(insts, [&](Value value) { return is_cheap(function[value]); });
    return is_arm ? Arm{next, data.successors.front().to, insts} : Arm{head, next, {}};
}

bool convert(Function& function, Block head) {
    const Value branch = function.terminator(head);
    if (function[branch].op != Op::Branch) return false;
    const float probability = function[head].successors.front().probability;
    if (Weight(kLeastProbability).exceeds(Weight(std::min(probability, 1 - probability)))) return false;
    const Arm if_true = follow(function, head, 0);
    const Arm if_false = follow(function, head, 1);
    const Block join = if_true.join;
    if (join != if_false.join) return false;

    const size_t true_way = function.predecessor_index(join, if_true.last);
    const size_t false_way = function.predecessor_index(join, if_false.last);
    auto phis = function.phis(join);
    llvm::erase_if(phis,
                   [&](Value phi) { return function.operand(phi, true_way) == function.operand(phi, false_way); });
    const size_t more = orders_elements(function, function.operand(branch, 0)) ? kMoreForData : 0;
    if (phis.size() > kMostSelects + more ||
        phis.size() + if_true.insts.size() + if_false.insts.size() > kMostInstructions + more ||
        !llvm::all_of(phis, [&](Value phi) { return is_integer(function[phi].type); }))
        return false;

    Builder builder(function, head);
    builder.attribute_to(function[branch]);
    function[head].insts.pop_back();
    for (const Arm& arm : {if_true, if_false}) {
        if (arm.last == head) continue;
        for (const Value value : arm.insts) builder.keep(value);
        function[arm.last].insts.assign(1, function.terminator(arm.last));
    }
    for (const Value phi : phis) {
        const Value chosen = builder.select(function.operand(branch, 0), function.operand(phi, true_way),
                                            function.operand(phi, false_way));
        function.operands(phi)[true_way] = chosen;
    }
    builder.keep(branch);
    function.keep_only_successor(head, function[head].successors.front().to);
    return true;
}

} // namespace

Changes form_selects(Function& function) {
    bool changed = false;
    for (const Block block : function.all_blocks())
        if (!function[block].insts.empty()) changed |= convert(function, block);
    if (changed) function.remove_unreachable_blocks();
    return (change::Flow | change::Values).when(changed);
}

} // namespace aotc
