// Jump threading. Where a small merge block ends in a test whose outcome is known on some of the edges into it, those
// edges get a copy of the block that jumps straight to the known successor. A block that a cycle returns to is never
// copied, so loops keep their one entry.
#include "opt/phases/phases.h"

#include "opt/analysis/prover.h"
#include "opt/analysis/weights.h"
#include "opt/phases/block_copier.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <algorithm>

namespace aotc {
namespace {

constexpr unsigned kLargestBlock = 12;
constexpr unsigned kMostGrowth = 24; // for all the copies of one block
constexpr unsigned kMostPasses = 3;  // a copy's jump may in turn be threaded

// The edges into a block that all go on to one of its successors.
struct Thread {
    Block to;
    llvm::SmallVector<Block, 2> entries;
};

struct Plan {
    Block block;
    llvm::SmallVector<Thread, 2> threads;
};

bool is_candidate(const Function& function, Block block) {
    if (function[block].predecessors.size() < 2) return false;
    const Op op = function[function.terminator(block)].op;
    return (op == Op::Branch || op == Op::Switch) && cost_of_copying(function, block) <= kLargestBlock;
}

class Planner {
public:
    explicit Planner(Function& function) : function_(function), dominators_(function) {}

    // In reverse post-order, so that carrying out one plan leaves the edges of the later ones in place.
    llvm::SmallVector<Plan, 4> run() {
        llvm::SmallVector<Plan, 4> plans;
        for (const Block block : dominators_.reverse_post_order()) {
            const auto is_earlier = [&](Block from) {
                return dominators_.position(from) < dominators_.position(block);
            };
            if (!is_candidate(function_, block) || !llvm::all_of(function_[block].predecessors, is_earlier)) continue;
            if (Plan plan = plan_for(block); !plan.threads.empty()) plans.push_back(std::move(plan));
        }
        return plans;
    }

private:
    Plan plan_for(Block block) {
        if (!prover_) prover_.emplace(function_, dominators_);
        const unsigned most_copies = kMostGrowth / std::max(cost_of_copying(function_, block), 1U);
        Plan plan{block};
        for (size_t way = 0; way < function_[block].predecessors.size(); ++way) {
            const std::optional<uint32_t> successor = known_successor(block, way);
            if (!successor) continue;
            const Block to = function_[block].successors[*successor].to;
            auto* thread = llvm::find_if(plan.threads, [&](const Thread& other) { return other.to == to; });
            if (thread == plan.threads.end()) {
                if (plan.threads.size() == most_copies) continue;
                thread = &plan.threads.emplace_back(Thread{to});
            }
            thread->entries.push_back(function_[block].predecessors[way]);
        }
        return plan;
    }

    // What the value will be when the block is entered by its predecessor number `way`; None if it is yet to be
    // computed.
    Value incoming(Value value, Block block, size_t way) const {
        if (function_[value].block != block) return value;
        return function_[value].op == Op::Phi ? function_.operand(value, way) : Value::None;
    }

    std::optional<uint32_t> known_successor(Block block, size_t way) {
        const Value last = function_.terminator(block);
        const Value tested = function_.operand(last, 0);
        const Point edge = Point::on_edge(function_[block].predecessors[way], block);
        if (function_[last].op == Op::Branch) {
            const std::optional<bool> outcome = outcome_of(tested, edge, way);
            return outcome ? std::optional<uint32_t>(*outcome ? 0 : 1) : std::nullopt;
        }
        const Value selector = incoming(tested, block, way);
        if (selector == Value::None) return std::nullopt;
        return prover_->only_case(function_.switch_tables[function_[last].number], selector, edge);
    }

    std::optional<bool> outcome_of(Value test, Point edge, size_t way) {
        if (const Value known = incoming(test, edge.to, way); known != Value::None) return prover_->truth(known, edge);
        const Inst& inst = function_[test];
        if (inst.op != Op::Compare && inst.op != Op::IsInstance) return std::nullopt;
        const Value a = incoming(function_.operand(test, 0), edge.to, way);
        if (a == Value::None) return std::nullopt;
        if (inst.op == Op::IsInstance) return prover_->is_instance(a, inst.type_desc(), edge);
        const Value b = incoming(function_.operand(test, 1), edge.to, way);
        return b == Value::None ? std::nullopt : prover_->compare(inst.condition(), a, b, edge);
    }

    Function& function_;
    const Dominators dominators_;
    std::optional<Prover> prover_;
};

// Takes the flow that will pass the block by out of its weight and out of its edge to the thread's end.
void divert_flow(Function& function, BlockWeights& weights, Block block, const Thread& thread) {
    // Guessed probabilities need not agree with each other, so they are never let to prove that an edge is unused.
    constexpr double kLeastShareLeft = 1.0 / 16;

    const Weight diverted = flow_into(function, weights, block, thread.entries);
    if (!diverted.exceeds(Weight()) || !weights[block].exceeds(diverted)) return;

    const double share = diverted / weights[block];
    weights[block] = weights[block] * (1 - share);
    double sum = 0;
    for (Edge& edge : function[block].successors) {
        if (edge.to == thread.to)
            edge.probability = float(std::max(edge.probability - share, edge.probability * kLeastShareLeft));
        sum += edge.probability;
    }
    for (Edge& edge : function[block].successors) edge.probability = float(edge.probability / sum);
}

bool thread_once(Function& function) {
    const auto has_candidate = [&](uint32_t index) { return is_candidate(function, Block(index)); };
    if (llvm::none_of(llvm::seq(1U, function.block_limit()), has_candidate)) return false;
    const llvm::SmallVector<Plan, 4> plans = Planner(function).run();
    if (plans.empty()) return false;

    BlockWeights weights = block_weights(function);
    BlockCopier copier(function);
    for (const auto& [block, threads] : plans) {
        for (const Thread& thread : threads) {
            divert_flow(function, weights, block, thread);
            function.keep_only_successor(copier.copy(block, thread.entries), thread.to);
        }
    }
    copier.finish();
    return true;
}

} // namespace

bool thread_jumps(Function& function) {
    unsigned passes = 0;
    while (passes < kMostPasses && thread_once(function)) ++passes;
    return passes != 0;
}

} // namespace aotc
