// A jump table costs six instructions, an indirect jump and four bytes for each case. So a switch with few runs of
// cases becomes tests of those ranges, likeliest first; one that only picks out a set of small numbers becomes a bit
// test; and any other first tests for a run that takes most of its flow.
#include "opt/phases/phases.h"

#include "opt/analysis/frequency.h"
#include "opt/ir/builder.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr size_t kMostTests = 4;
constexpr size_t kBitsInMask = 64;
constexpr Weight kDominant{0.6}; // of the flow that is left

// Neighbouring cases that lead to one successor, other than the table's default.
struct Run {
    uint32_t first;
    uint32_t count;
    uint32_t successor;
    float probability = 0;
};

llvm::SmallVector<Run, 8> find_runs(const SwitchTable& table, llvm::ArrayRef<Edge> edges) {
    llvm::SmallVector<Run, 8> runs;
    llvm::SmallVector<uint32_t, 16> cases(edges.size());
    for (const auto [number, successor] : llvm::enumerate(table.cases)) {
        if (successor == table.otherwise) continue;
        if (number == 0 || table.cases[number - 1] != successor) runs.push_back({uint32_t(number), 0, successor});
        ++runs.back().count;
        ++cases[successor];
    }
    for (Run& run : runs)
        run.probability = edges[run.successor].probability * float(run.count) / float(cases[run.successor]);
    llvm::sort(runs, [](const Run& a, const Run& b) {
        return std::pair(Weight(b.probability).rank(), a.first) < std::pair(Weight(a.probability).rank(), b.first);
    });
    return runs;
}

// Builds tests where the Switch was. That moves to a block of its own, which they may or may not come to.
class TestChain {
public:
    TestChain(Function& function, Block block)
        : function_(function), builder_(function, block), rest_(builder_.new_block()),
          switch_(function[block].insts.pop_back_val()), index_(function.operand(switch_, 0)) {
        Builder(function, rest_).keep(switch_);
        function.move_successors(block, rest_);
        builder_.attribute_to(function[switch_]);
    }

    void test_run(const Run& run) {
        const Value first = builder_.i32(run.first);
        branch(run.count == 1 ? builder_.compare(Condition::Eq, index_, first)
                              : builder_.compare(Condition::Below, builder_.binary(Op::Sub, index_, first),
                                                 builder_.i32(run.count)),
               run.successor, run.probability);
    }

    void test_bits(const SwitchTable& table, uint32_t successor) {
        uint64_t mask = 0;
        for (const auto [number, target] : llvm::enumerate(table.cases))
            mask |= uint64_t(target == successor) << number;
        const auto& edges = function_[rest_].successors;
        branch(builder_.compare(Condition::AboveEq, index_, builder_.i32(int64_t(table.cases.size()))), table.otherwise,
               edges[table.otherwise].probability / 2);
        const Value bit =
            builder_.binary(Op::And, builder_.binary(Op::UShr, builder_.i64(int64_t(mask)), index_), builder_.i64(1));
        branch(builder_.compare(Condition::Ne, bit, builder_.i64(0)), successor, edges[successor].probability);
    }

    void end_at(uint32_t successor) {
        builder_.jump(function_[rest_].successors[successor].to);
        copy_phi_operands(successor);
    }

    void end_at_table() {
        auto& edges = function_[rest_].successors;
        float sum = 0;
        for (const Edge edge : edges) sum += edge.probability;
        for (Edge& edge : edges) edge.probability = sum > kNothing ? edge.probability / sum : 1 / float(edges.size());
        builder_.jump(rest_);
    }

private:
    static constexpr float kNothing = 1e-5F;

    void branch(Value test, uint32_t successor, float probability) {
        Edge& edge = function_[rest_].successors[successor];
        const Block next = builder_.new_block();
        builder_.branch(test, edge.to, next, left_ > kNothing ? std::min(probability / left_, 1.0F) : 0.5F);
        copy_phi_operands(successor);
        edge.probability = std::max(edge.probability - probability, 0.0F);
        left_ -= probability;
        builder_.block = next;
    }

    void copy_phi_operands(uint32_t successor) {
        const Block to = function_[rest_].successors[successor].to;
        for (const Value phi : function_.phis(to))
            function_.add_operand(phi, function_.operand(phi, function_.predecessor_index(to, rest_)));
    }

    Function& function_;
    Builder builder_;
    Block rest_;
    Value switch_;
    Value index_;
    float left_ = 1; // of the flow
};

bool shape(Function& function, Block block) {
    const SwitchTable& table = function.switch_tables[function[function.terminator(block)].number];
    const llvm::SmallVector<Run, 8> runs = find_runs(table, function[block].successors);
    if (runs.empty()) return false;
    const bool is_set = runs.size() > 2 && table.cases.size() <= kBitsInMask &&
                        llvm::all_of(runs, [&](const Run& run) { return run.successor == runs[0].successor; });
    size_t tested = runs.size();
    if (!is_set && tested > kMostTests) {
        if (!function.profiled_calls || !may_have_frequent_code(function)) return false;
        double left = 1;
        for (tested = 0;
             tested < kMostTests && Weight(runs[tested].probability).exceeds(kDominant * std::max(left, 0.1)); ++tested)
            left -= runs[tested].probability;
        if (tested == 0) return false;
    }

    TestChain chain(function, block);
    if (is_set)
        chain.test_bits(table, runs[0].successor);
    else
        for (const Run& run : llvm::ArrayRef(runs).take_front(tested)) chain.test_run(run);
    tested == runs.size() ? chain.end_at(table.otherwise) : chain.end_at_table();
    return true;
}

} // namespace

Changes shape_switches(Function& function) {
    if (function.switch_tables.empty()) return {};
    bool changed = false;
    for (const Block block : function.reverse_post_order())
        if (function[function.terminator(block)].op == Op::Switch) changed |= shape(function, block);
    if (!changed) return {};
    function.remove_unreachable_blocks();
    function.sweep();
    return change::Flow | change::Values;
}

} // namespace aotc
