// The order of blocks and of methods.
#include "backend/codegen/block_order.h"
#include "backend/image/method_order.h"
#include "frontend/il/emitter.h"
#include "frontend/profile/fit.h"
#include "opt/ir/builder.h"
#include "testsuite/unit/pack.h"

#include <doctest/doctest.h>

#include <map>
#include <numeric>
#include <random>

using namespace aotc;
using namespace aotc::mir;

namespace {

using Edges = std::vector<llvm::SmallVector<Successor, 2>>;

// With the weights that follow from the edges.
OrderGraph graph_of(const Edges& edges) {
    Function function(nullptr, nullptr);
    while (function.block_limit() <= edges.size()) function.add_block(Region::None);
    for (const auto [from, successors] : llvm::enumerate(edges))
        for (const Successor edge : successors)
            function.add_edge(Block(from + 1), Block(edge.to + 1), edge.probability);
    const BlockWeights weights = block_weights(function);
    OrderGraph graph;
    for (const auto [id, successors] : llvm::enumerate(edges))
        graph.nodes.push_back({weights[Block(id + 1)], successors});
    return graph;
}

struct CountedBlock {
    int name;
    double count;
    std::vector<int> successors;
};

// Writes the blocks as IL, and solves their counts as those of a profile.
Edges repaired_edges(const std::vector<CountedBlock>& blocks) {
    il::Emitter il(testing::type_named("System.Object")->get_method("Finalize"));
    std::map<int, il::Label> labels;
    for (const CountedBlock& block : blocks) labels.emplace(block.name, il.label());
    for (const CountedBlock& block : blocks) {
        il.place(labels.at(block.name));
        if (block.successors.size() == 2) il.argument(0).branch(il::Opcode::Brtrue, labels.at(block.successors[1]));
        block.successors.empty() ? il.ret() : il.branch(il::Opcode::Br, labels.at(block.successors[0]));
    }
    const profile::Outline outline(std::move(il).finish());

    // A block with two successors is two blocks of IL.
    std::map<int, BlockId> ids;
    std::vector<uint32_t> offsets;
    profile::MethodCounts counts;
    counts.form = profile::CountForm::JitBlocks;
    for (size_t at = 0; const CountedBlock& block : blocks) {
        ids[block.name] = offsets.size();
        offsets.push_back(outline.blocks[at].offset);
        counts.edges.push_back({offsets.back(), 0, block.count});
        at += block.successors.size() == 2 ? 2 : 1;
    }
    const profile::FittedCounts fitted = profile::fit_jit_counts(counts, outline);

    Edges edges;
    for (const auto [id, block] : llvm::enumerate(blocks)) {
        double total = 0;
        double second = 0;
        for (const profile::EdgeCount& edge : fitted.edges) {
            if (edge.from != offsets[id]) continue;
            total += edge.count;
            if (edge.to == offsets[ids[block.successors.back()]]) second += edge.count;
        }
        const auto taken = float(total > 0 ? second / total : 0.5);
        auto& successors = edges.emplace_back();
        if (block.successors.size() == 1) successors = {{ids[block.successors[0]], 1}};
        if (block.successors.size() == 2)
            successors = {{ids[block.successors[0]], 1 - taken}, {ids[block.successors[1]], taken}};
    }
    return edges;
}

// Each block leads to the next, so all are reached and the last is too. Most have another edge.
Edges random_edges(std::mt19937& random, BlockId size) {
    Edges edges(size);
    for (BlockId from = 0; from + 1 < size; ++from) {
        const BlockId other = 1 + random() % (size - 1);
        const auto probability = float(1 + random() % 7) / 10;
        if (other == from + 1 || random() % 4 == 0)
            edges[from] = {{from + 1, 1}};
        else
            edges[from] = {{from + 1, 1 - probability}, {other, probability}};
    }
    return edges;
}

} // namespace

TEST_CASE("hot blocks are contiguous, and cold ones keep their order, once repair has corrected the returns") {
    const std::vector<CountedBlock> blocks = {
        {1, 1, {3, 6}}, {3, 1, {5, 4}}, {5, .7, {15, 13}}, {15, .7, {12}}, {4, .3, {14, 13}},
        {14, .3, {12}}, {6, 0, {7, 8}}, {7, 0, {16, 13}},  {16, 0, {12}},  {8, 0, {9, 10}},
        {9, 0, {11}},   {10, 0, {11}},  {11, 0, {12, 13}}, {12, 1, {}},    {13, 1, {}},
    };
    const OrderGraph graph = graph_of(repaired_edges(blocks));
    CHECK(graph.nodes[13].weight.per_call() == doctest::Approx(1));
    CHECK(graph.nodes[14].weight.per_call() == doctest::Approx(0));

    std::vector<int> names;
    for (const BlockId id : order_blocks(graph)) names.push_back(blocks[id].name);
    CHECK(names == std::vector{1, 3, 5, 15, 12, 4, 14, 6, 7, 16, 8, 9, 10, 11, 13});
}

TEST_CASE("a loop stays together, and is entered at its test") {
    OrderGraph graph = graph_of({{{1, 1}}, {{2, 0.1F}, {3, 0.9F}}, {}, {{1, 1}}});
    graph.loop_parents = {kNone};
    graph.nodes[1].loop = graph.nodes[3].loop = 0;
    CHECK(order_blocks(graph) == std::vector<BlockId>{0, 3, 1, 2});
}

TEST_CASE("on small random graphs the order is nearly always the best of all") {
    constexpr int kGraphs = 300;
    std::mt19937 random(4);
    int compared = 0;
    int best_found = 0;
    Weight chosen_total;
    Weight best_total;
    for (int i = 0; i < kGraphs; ++i) {
        const OrderGraph graph = graph_of(random_edges(random, 4 + i % 5));
        if (llvm::any_of(graph.nodes, [](const auto& node) { return node.weight.is_cold(); })) continue;
        std::vector<BlockId> order(graph.nodes.size());
        std::iota(order.begin(), order.end(), 0);
        const std::vector<BlockId> chosen = order_blocks(graph);
        REQUIRE((chosen[0] == 0 && std::ranges::is_permutation(chosen, order)));

        Weight best = order_cost(graph, order);
        while (std::next_permutation(order.begin() + 1, order.end()))
            if (const Weight cost = order_cost(graph, order); best.exceeds(cost)) best = cost;
        ++compared;
        best_found += !order_cost(graph, chosen).exceeds(best);
        chosen_total += order_cost(graph, chosen);
        best_total += best;
    }
    CHECK(compared > kGraphs / 2);
    CHECK(best_found >= compared * 98 / 100);
    CHECK(chosen_total / best_total < 1.01);
}

TEST_CASE("a method follows its most frequent caller, and those that never ran come last") {
    const auto methods = testing::type_named("System.String")->methods();
    const auto code = [&](size_t index, double heat, std::vector<ProfiledCall> calls = {}) {
        return MachineCode{
            .method = methods[index], .bytes = std::vector<uint8_t>(100), .heat = heat, .calls = std::move(calls)};
    };
    const MachineCode unused = code(0, 0);
    const MachineCode leaf = code(1, 0.5);
    const MachineCode seldom = code(2, 0.2, {{leaf.method, 1}});
    const MachineCode often = code(3, 0.1, {{leaf.method, 3}});
    const MachineCode also_unused = code(4, 0);
    const std::vector given{&unused, &leaf, &seldom, &often, &also_unused};
    CHECK(order_methods(given) == std::vector{&often, &leaf, &seldom, &unused, &also_unused});
}
