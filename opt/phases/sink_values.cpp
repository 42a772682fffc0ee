// Moves a pure instruction down to the rarest block that still dominates its uses, so that what only an exit or a rare
// path needs is made there. It has one operand at most that needs a register, which takes the place of its value's.
#include "opt/phases/phases.h"

#include "opt/analysis/dominators.h"
#include "opt/analysis/frequency.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr double kMostShare = 0.6; // of the times that it was made

bool can_sink(Function& function, Value value) {
    const Inst& inst = function[value];
    const auto takes_register = [&](Value operand) { return !function[operand].has(effect::Floats); };
    return (info(inst.op).effects & ~effect::Commutes) == 0 &&
           llvm::count_if(function.operands(value), takes_register) <= 1;
}

// A phi's operand needs a block on its edge to sink to. Simplify removes those that stay empty.
bool split_rare_edges(Function& function) {
    bool has_split = false;
    for (const Block from : function.reverse_post_order()) {
        if (function[function.terminator(from)].op != Op::Branch) continue;
        for (const Edge edge : function[from].successors) {
            const auto may_gain = [&](Value phi) {
                const Value input = function.operand(phi, function.predecessor_index(edge.to, from));
                return function[input].block == from && can_sink(function, input);
            };
            if (!Weight(kMostShare).exceeds(Weight(edge.probability)) ||
                llvm::none_of(function.phis(edge.to), may_gain))
                continue;
            function.split_edge(from, edge.to);
            has_split = true;
        }
    }
    return has_split;
}

// A loop's step goes down to its first use, past the uses of the phi, so that the two can have one register.
bool delay_steps(Function& function, Block header) {
    bool has_moved = false;
    for (const Value phi : function.phis(header)) {
        for (const Value step : function.operands(phi)) {
            if (function[step].op != Op::Add || function.operand(step, 0) != phi ||
                !function[function.operand(step, 1)].has(effect::Floats))
                continue;
            auto& insts = function[function[step].block].insts;
            const auto uses = [&](Value value) {
                return [&function, value](Value user) { return llvm::is_contained(function.operands(user), value); };
            };
            Value* place = llvm::find(insts, step);
            Value* first_use = std::find_if(place, insts.end() - 1, uses(step));
            if (std::none_of(place + 1, first_use, uses(phi))) continue;
            std::rotate(place, place + 1, first_use);
            has_moved = true;
        }
    }
    return has_moved;
}

class Sinker {
public:
    explicit Sinker(Function& function)
        : function_(function), dominators_(function), weights_(block_weights(function)),
          latest_(function.value_limit()) {}

    bool run() {
        for (const Block block : dominators_.reverse_post_order())
            for (const Value phi : function_.phis(block))
                for (const auto [input, from] : llvm::zip(function_.operands(phi), function_[block].predecessors))
                    note_use(input, from);
        bool has_moved = false;
        for (const Block block : llvm::reverse(dominators_.reverse_post_order())) {
            auto& insts = function_[block].insts;
            for (const Value value : llvm::reverse(insts)) {
                if (function_[value].op == Op::Phi) break;
                has_moved |= sink(value);
                for (const Value operand : function_.operands(value)) note_use(operand, function_[value].block);
            }
            llvm::erase_if(insts, [&](Value value) { return function_[value].block != block; });
        }
        for (const Block block : dominators_.reverse_post_order()) has_moved |= delay_steps(function_, block);
        return has_moved;
    }

private:
    void note_use(Value value, Block block) {
        if (function_[value].has(effect::Floats)) return;
        Block& latest = latest_[value];
        if (latest == Block::None) latest = block;
        while (!dominators_.dominates(latest, block)) latest = dominators_.parent(latest);
    }

    bool sink(Value value) {
        const Block home = function_[value].block;
        if (latest_[value] == Block::None || latest_[value] == home || !can_sink(function_, value)) return false;
        Block best = home;
        Weight least = weights_[home] * kMostShare;
        for (Block block = latest_[value]; block != home; block = dominators_.parent(block))
            if (function_[block].region == function_[home].region && least.exceeds(weights_[block]))
                std::tie(best, least) = std::pair(block, weights_[block]);
        if (best == home) return false;
        auto& insts = function_[best].insts;
        insts.insert(llvm::find_if(insts, [&](Value other) { return function_[other].op != Op::Phi; }), value);
        function_[value].block = best;
        return true;
    }

    Function& function_;
    const Dominators dominators_;
    const BlockWeights weights_;
    SideTable<Value, Block> latest_; // the lowest that dominates all its uses
};

} // namespace

Changes sink_values(Function& function) {
    if (!may_have_frequent_code(function) || function[Function::kEntry].successors.empty()) return {};
    const bool has_split = split_rare_edges(function);
    return change::Flow.when(Sinker(function).run() || has_split);
}

} // namespace aotc
