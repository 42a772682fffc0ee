// Library code throws by calling helpers, so in its IL the error paths seem to rejoin the normal ones. Knowing which
// callees never return takes those edges away, and with them most of what hides facts from the other phases.
#include "opt/phases/program_phases.h"

#include "opt/ir/builder.h"
#include "opt/program/summary.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

// Takes the probability from the edges that lead to `dead_end` and nowhere else.
void make_unlikely(Function& function, Block dead_end) {
    llvm::SmallVector<Block, 4> doomed{dead_end};
    while (!doomed.empty()) {
        const Block block = doomed.pop_back_val();
        for (const Block from : function[block].predecessors) {
            const Op op = function[function.terminator(from)].op;
            if (op == Op::Jump) doomed.push_back(from);
            if (op != Op::Branch && op != Op::Switch) continue;

            auto& edges = function[from].successors;
            const float rest = 1 - llvm::find_if(edges, [&](Edge edge) { return edge.to == block; })->probability;
            if (rest <= 2 * kAlmostNever || rest >= 1 - kAlmostNever) continue;
            for (Edge& edge : edges)
                edge.probability = edge.to == block ? kAlmostNever : edge.probability * (1 - kAlmostNever) / rest;
            // Rounding errors grow when `rest` is small.
            float total = 0;
            for (const Edge edge : edges) total += edge.probability;
            for (Edge& edge : edges) edge.probability /= total;
        }
    }
}

// Returns the call that never returns, if there was anything after it.
const Inst* cut_block(Function& function, Block block, const Surroundings& surroundings) {
    auto& insts = function[block].insts;
    auto* call = llvm::find_if(insts, [&](Value value) {
        return function[value].op == Op::Call && !surroundings.callee(function[value].method()).summary.returns;
    });
    if (call == insts.end() || function[call[1]].op == Op::Unreachable) return nullptr;

    const Inst& inst = function[*call];
    function.remove_successors(block);
    for (const Value value : llvm::make_range(call + 1, insts.end())) function.remove(value);
    Builder builder(function, block);
    builder.attribute_to(inst);
    builder.append({.op = Op::Unreachable});
    return &inst;
}

} // namespace

Changes cut_dead_ends(Function& function, const Surroundings& surroundings) {
    bool changed = false;
    for (const Block block : function.all_blocks()) {
        const Inst* call = cut_block(function, block, surroundings);
        if (!call) continue;
        changed = true;
        // A callee with a loop may be where the program does its work.
        if (function.profiled_calls.value_or(0) == 0 && !surroundings.callee(call->method()).summary.has_loop)
            make_unlikely(function, block);
    }
    if (!changed) return {};
    function.remove_unreachable_blocks();
    function.sweep();
    return change::Flow | change::Uses;
}

} // namespace aotc
