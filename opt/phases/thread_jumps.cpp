// Jump threading. Where a small merge block ends in a test whose outcome is known on some of the edges into it, those
// edges get a copy of the block that jumps straight to the known successor. A block that a cycle returns to is never
// copied, so loops keep their one entry. An edge that brings the outcome of a test to a block that only branches on it
// gets a copy too, which branches on that test itself.
#include "opt/phases/phases.h"

#include "opt/analysis/prover.h"
#include "opt/analysis/weights.h"
#include "opt/phases/block_copier.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace aotc {
namespace {

constexpr unsigned kLargestBlock = 12;
constexpr unsigned kMostGrowth = 24; // for all the copies of one block
constexpr unsigned kMostPasses = 4;  // a copy's jump may in turn be threaded

// The edges into a block that all go on to one of its successors.
struct Thread {
    Block to; // None if the copy keeps its test
    llvm::SmallVector<Block, 2> entries;
};

struct Plan {
    Block block;
    llvm::SmallVector<Thread, 2> threads;
};

bool is_small_merge(const Function& function, Block block) {
    return function[block].predecessors.size() > 1 && cost_of_copying(function, block) <= kLargestBlock;
}

bool ends_in_test(const Function& function, Block block) {
    const Op op = function[function.terminator(block)].op;
    return op == Op::Branch || op == Op::Switch;
}

class Planner {
public:
    explicit Planner(Function& function) : function_(function), dominators_(function) {}

    // In reverse post-order, so that carrying out one plan leaves the edges of the later ones in place.
    llvm::SmallVector<Plan, 4> run() {
        llvm::SmallVector<Plan, 4> plans;
        for (const Block block : dominators_.reverse_post_order()) {
            if (!is_forward_merge(block)) continue;
            Plan plan = ends_in_test(function_, block) ? plan_for({block}) : plan_for_antechamber(block);
            if (plan.threads.empty()) plan = plan_for_merged_tests(block);
            if (!plan.threads.empty()) plans.push_back(std::move(plan));
        }
        return plans;
    }

private:
    // Blocks in the order in which they run.
    using Path = llvm::ArrayRef<Block>;

    bool is_forward_merge(Block block) const {
        const auto is_earlier = [&](Block from) { return dominators_.position(from) < dominators_.position(block); };
        return is_small_merge(function_, block) && llvm::all_of(function_[block].predecessors, is_earlier);
    }

    // A merge that jumps to the test is split by outcome, for the next pass to thread the parts.
    Plan plan_for_antechamber(Block block) {
        if (function_[function_.terminator(block)].op != Op::Jump) return {};
        const Block next = function_[block].successors.front().to;
        if (!ends_in_test(function_, next) || !is_forward_merge(next) || known_successor({block, next})) return {};
        Plan plan = plan_for({block, next});
        for (Thread& thread : plan.threads) {
            if (thread.entries.size() == function_[block].predecessors.size()) return {};
            thread.to = next;
        }
        return plan;
    }

    Plan plan_for_merged_tests(Block block) const {
        const Value last = function_.terminator(block);
        if (function_[last].op != Op::Branch) return {};
        Value tested = function_.operand(last, 0);
        const bool compares = function_[tested].op == Op::Compare && function_[tested].block == block &&
                              function_.constant_bits(function_.operand(tested, 1)) == 0;
        if (compares) tested = function_.operand(tested, 0);
        if (function_[tested].op != Op::Phi || function_[tested].block != block ||
            cost_of_copying(function_, block) != unsigned(compares))
            return {};
        Plan plan{block};
        for (const auto [index, from] : llvm::enumerate(function_[block].predecessors)) {
            const Inst& input = function_[function_.operand(tested, index)];
            if (input.op == Op::Compare && input.block == from && function_[from].successors.size() == 1)
                plan.threads.push_back({Block::None, {from}});
        }
        return plan;
    }

    // Groups the edges into the path by where the test at its end will send them.
    Plan plan_for(Path path) {
        unsigned cost = 0;
        for (const Block block : path) cost += cost_of_copying(function_, block);
        const unsigned most_copies = kMostGrowth / std::max(cost, 1U);
        llvm::SmallVector<Block, 3> longer{Block::None};
        llvm::append_range(longer, path);

        Plan plan{path.front()};
        for (const Block from : function_[plan.block].predecessors) {
            longer.front() = from;
            const std::optional<uint32_t> successor = known_successor(longer);
            if (!successor) continue;
            const Block to = function_[path.back()].successors[*successor].to;
            auto* thread = llvm::find_if(plan.threads, [&](const Thread& other) { return other.to == to; });
            if (thread == plan.threads.end()) {
                if (plan.threads.size() == most_copies) continue;
                thread = &plan.threads.emplace_back(Thread{to});
            }
            thread->entries.push_back(from);
        }
        return plan;
    }

    // What a value at the end of the path is on the path's first edge; None if it is yet to be computed there.
    Value at_start(Value value, Path path) const {
        for (size_t i = path.size() - 1; i > 0; --i) {
            if (function_[value].block != path[i]) continue;
            if (function_[value].op != Op::Phi) return evaluate(value, path.take_front(i + 1));
            value = function_.operand(value, function_.predecessor_index(path[i], path[i - 1]));
        }
        return value;
    }

    // The constant that an instruction on the path will give, if a phi's constant is all that it depends on.
    Value evaluate(Value value, Path path) const {
        const Inst& inst = function_[value];
        if (!is_integer(inst.type) || !has_range_rule(inst.op)) return Value::None;
        const llvm::ArrayRef<Value> operands = function_.operands(value);
        const std::optional<int64_t> b = operands.size() == 2 ? function_.constant_bits(operands[1]) : 0;
        const std::optional<int64_t> a = b ? function_.constant_bits(at_start(operands[0], path)) : std::nullopt;
        if (!a) return Value::None;
        const Range result = apply(inst, {*a, *a}, {*b, *b});
        return result.is_single() ? function_.constant(inst.type, result.low) : Value::None;
    }

    Prover& prover() { return prover_ ? *prover_ : prover_.emplace(function_, dominators_); }

    // What is the same on every way in is for `remove_checks` to decide.
    bool depends_on_way(Value value, Path path) {
        return at_start(value, path) != value || prover().facts().tells_more(value, Point::on_edge(path[0], path[1]));
    }

    std::optional<uint32_t> known_successor(Path path) {
        const Value last = function_.terminator(path.back());
        const Value tested = function_.operand(last, 0);
        if (function_[last].op == Op::Branch) {
            const std::optional<bool> outcome = outcome_of(tested, path);
            return outcome ? std::optional<uint32_t>(*outcome ? 0 : 1) : std::nullopt;
        }
        const Value selector = at_start(tested, path);
        if (selector == Value::None) return std::nullopt;
        return prover().only_case(function_.switch_tables[function_[last].number], selector,
                                  Point::on_edge(path[0], path[1]));
    }

    std::optional<bool> outcome_of(Value test, Path path) {
        const Point edge = Point::on_edge(path[0], path[1]);
        if (const Value known = at_start(test, path); known != Value::None) return prover().truth(known, edge);
        const Inst& inst = function_[test];
        if (inst.op != Op::Compare && inst.op != Op::IsInstance) return std::nullopt;
        const llvm::ArrayRef<Value> operands = function_.operands(test);
        const Value a = at_start(operands.front(), path);
        const Value b = at_start(operands.back(), path);
        if (a == Value::None || b == Value::None) return std::nullopt;
        if (llvm::none_of(operands, [&](Value operand) { return depends_on_way(operand, path); })) return std::nullopt;
        return inst.op == Op::Compare ? prover().compare(inst.condition(), a, b, edge)
                                      : prover().is_instance(a, inst.type_desc(), edge);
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
    const auto has_candidate = [&](Block block) {
        return is_small_merge(function, block) && ends_in_test(function, block);
    };
    if (llvm::none_of(function.all_blocks(), has_candidate)) return false;
    const llvm::SmallVector<Plan, 4> plans = Planner(function).run();
    if (plans.empty()) return false;

    BlockWeights weights = block_weights(function);
    BlockCopier copier(function);
    for (const auto& [block, threads] : plans) {
        for (const Thread& thread : threads) {
            if (thread.to != Block::None) divert_flow(function, weights, block, thread);
            const Block copy = copier.copy(block, thread.entries);
            if (thread.to != Block::None) function.keep_only_successor(copy, thread.to);
        }
    }
    copier.finish();
    return true;
}

} // namespace

Changes thread_jumps(Function& function) {
    unsigned passes = 0;
    while (passes < kMostPasses && thread_once(function)) ++passes;
    return (change::Flow | change::Values | change::Constants | change::Types | change::Uses).when(passes != 0);
}

} // namespace aotc
