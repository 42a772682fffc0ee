#include "opt/profile/counter_plan.h"

#include "opt/analysis/weights.h"

#include <llvm/ADT/IntEqClasses.h>

#include <algorithm>

namespace aotc {
namespace {

// Heaviest first, and last those from outside.
std::vector<PlannedEdge> edges_by_weight(const Function& function, llvm::ArrayRef<Block> blocks) {
    const bool branches = llvm::any_of(blocks, [&](Block block) { return function[block].successors.size() > 1; });
    const BlockWeights weights = branches ? block_weights(function) : BlockWeights();
    std::vector<std::pair<uint32_t, PlannedEdge>> ranked;
    llvm::SmallVector<Block, 4> entries = {Function::kEntry};
    for (const Block block : blocks) {
        llvm::ArrayRef<Edge> successors = function[block].successors;
        if (function[function.terminator(block)].op == Op::EnterTry) {
            for (const Edge handler : successors.drop_front()) entries.push_back(handler.to);
            successors = successors.take_front();
        }
        if (successors.empty()) ranked.push_back({weights[block].rank(), {block, Block::None}});
        for (const Edge edge : successors)
            ranked.push_back({(weights[block] * edge.probability).rank(), {block, edge.to}});
    }
    llvm::sort(ranked, [](const auto& a, const auto& b) {
        return std::tie(b.first, a.second.from, a.second.to) < std::tie(a.first, b.second.from, b.second.to);
    });

    std::vector<PlannedEdge> edges;
    llvm::append_range(edges, llvm::make_second_range(ranked));
    for (const Block entry : entries) edges.push_back({Block::None, entry});
    return edges;
}

// Takes the leaves off one by one. A leaf's one remaining edge is the exclusive-or of the indexes of those that it has.
void append_from_leaves(std::vector<PlannedEdge>& plan, llvm::ArrayRef<PlannedEdge> tree,
                        llvm::ArrayRef<Block> blocks) {
    struct Node {
        uint32_t degree = 0, edges = 0;
    };
    SideTable<Block, Node> nodes;
    const auto toggle = [&](uint32_t index, int change) {
        for (const Block end : {tree[index].from, tree[index].to}) {
            nodes[end].degree += change;
            nodes[end].edges ^= index;
        }
    };
    for (uint32_t index = 0; index < tree.size(); ++index) toggle(index, 1);

    for (Block leaf : blocks) {
        while (leaf != Block::None && nodes[leaf].degree == 1) {
            PlannedEdge edge = tree[nodes[leaf].edges];
            toggle(nodes[leaf].edges, -1);
            edge.source = edge.from == leaf ? PlannedEdge::Source::BalanceOfFrom : PlannedEdge::Source::BalanceOfTo;
            plan.push_back(edge);
            leaf = edge.from == leaf ? edge.to : edge.from;
        }
    }
}

} // namespace

std::vector<PlannedEdge> plan_counters(const Function& function, llvm::ArrayRef<Block> blocks) {
    std::vector<PlannedEdge> plan, tree;
    llvm::IntEqClasses connected(function.block_limit());
    for (const PlannedEdge& edge : edges_by_weight(function, blocks)) {
        const uint32_t from = index_of(edge.from), to = index_of(edge.to);
        if (edge.from == Block::None || connected.findLeader(from) == connected.findLeader(to)) {
            plan.push_back(edge);
        } else {
            connected.join(from, to);
            tree.push_back(edge);
        }
    }
    append_from_leaves(plan, tree, blocks);
    return plan;
}

} // namespace aotc
