#include "backend/codegen/block_order.h"

#include "backend/codegen/likely_order.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace aotc::mir {
namespace {

constexpr double kJumpCost = 1.5;

// The cost of leaving `block` when `next` follows it. An order's cost is the sum of these, so a move changes only the
// terms at its cuts.
Weight exit_cost(const OrderGraph& graph, BlockId block, BlockId next) {
    const OrderGraph::Node& node = graph.nodes[block];
    if (!node.can_fall_through || node.successors.empty()) return {};
    double taken = 0;
    double rarest = 1;
    bool falls_through = false;
    for (const Successor edge : node.successors) {
        falls_through |= edge.to == next;
        if (edge.to != next) taken += edge.probability;
        rarest = std::min<double>(rarest, edge.probability);
    }
    return node.weight * (falls_through ? taken : taken + rarest * (kJumpCost - 1));
}

// It also covers what the entry does not reach by edges, such as the continuation of a catch.
std::vector<BlockId> greedy_reverse_post_order(const OrderGraph& graph) {
    const auto edges_of = [&](BlockId block) {
        auto edges = graph.nodes[block].successors;
        llvm::sort(edges, [](Successor a, Successor b) {
            return std::pair(Weight(b.probability).rank(), a.to) < std::pair(Weight(a.probability).rank(), b.to);
        });
        return edges;
    };
    std::vector<BlockId> order;
    std::vector<bool> seen(graph.nodes.size());
    for (BlockId root = 0; root < graph.nodes.size(); ++root) append_likely_order(root, edges_of, seen, order);
    return order;
}

// Gathers each loop's blocks at the first of them.
std::vector<BlockId> with_loops_together(const OrderGraph& graph, llvm::ArrayRef<BlockId> order) {
    struct Member {
        uint32_t id;
        bool is_loop;
    };

    const auto outermost = uint32_t(graph.loop_parents.size());
    const auto or_outermost = [&](uint32_t loop) { return loop == kNone ? outermost : loop; };
    std::vector<llvm::SmallVector<Member, 4>> members(outermost + 1);
    for (const BlockId block : order) {
        Member member{block, false};
        for (uint32_t loop = or_outermost(graph.nodes[block].loop);; loop = or_outermost(graph.loop_parents[loop])) {
            members[loop].push_back(member);
            if (loop == outermost || members[loop].size() > 1) break;
            member = {loop, true};
        }
    }

    std::vector<BlockId> together;
    llvm::SmallVector<Member, 32> pending{{outermost, true}};
    while (!pending.empty()) {
        const Member member = pending.pop_back_val();
        if (member.is_loop)
            llvm::append_range(pending, llvm::reverse(members[member.id]));
        else
            together.push_back(member.id);
    }
    return together;
}

// A move cuts the order in three places and exchanges the two inner parts. Only moves that make some edge fall through
// can gain, and the edge fixes two of the cuts.
class ThreeOpt {
public:
    ThreeOpt(const OrderGraph& graph, std::vector<BlockId>& order)
        : graph_(graph), order_(order), places_(graph.nodes.size(), kNone) {
        renumber(0, uint32_t(order.size()));
    }

    void run() {
        constexpr unsigned kMostPasses = 8;
        const std::vector<Jump> jumps = heaviest_first();
        bool improved = true;
        for (unsigned pass = 0; improved && pass < kMostPasses; ++pass) {
            improved = false;
            for (const Jump jump : jumps) improved |= join(places_[jump.from] + 1, places_[jump.to]);
        }
    }

private:
    struct Jump {
        uint32_t rank;
        BlockId from, to;
    };
    // Each is the place of the block just after the cut.
    using Cuts = std::array<uint32_t, 3>;

    [[nodiscard]] std::vector<Jump> heaviest_first() const {
        std::vector<Jump> jumps;
        for (const BlockId from : order_) {
            const OrderGraph::Node& node = graph_.nodes[from];
            for (const Successor edge : node.successors)
                if (node.can_fall_through && edge.to != from && edge.to != order_[0] && places_[edge.to] != kNone)
                    jumps.push_back({(node.weight * edge.probability).rank(), from, edge.to});
        }
        llvm::sort(jumps,
                   [](Jump a, Jump b) { return std::tie(b.rank, a.from, a.to) < std::tie(a.rank, b.from, b.to); });
        return jumps;
    }

    // Makes the best move, if any gains, that puts the block at `target` where the one at `hole` is.
    bool join(uint32_t hole, uint32_t target) {
        constexpr uint32_t kReach = 64; // of the third cut, which keeps a huge method's cost linear

        std::optional<Cuts> best;
        Weight best_before;
        Weight best_after;
        const auto consider = [&](Cuts cuts) {
            const auto [first, second, third] = cuts;
            const Weight before = seam(first, first) + seam(second, second) + seam(third, third);
            const Weight after = seam(first, second) + seam(third, first) + seam(second, third);
            if (!(before + best_after).exceeds(after + best_before)) return;
            best = cuts;
            std::tie(best_before, best_after) = std::pair(before, after);
        };
        const auto end = uint32_t(order_.size());
        if (hole < target) {
            for (uint32_t cut = target + 1; cut <= std::min(end, target + kReach); ++cut) consider({hole, target, cut});
            for (uint32_t cut = hole - 1; cut >= 1 && cut + kReach >= hole; --cut) consider({cut, hole, target});
        } else {
            for (uint32_t cut = target + 1; cut < std::min(hole, target + kReach); ++cut) consider({target, cut, hole});
        }
        if (!best) return false;
        const auto [first, second, third] = *best;
        std::rotate(order_.begin() + first, order_.begin() + second, order_.begin() + third);
        renumber(first, third);
        return true;
    }

    // The cost of the block before one cut, if the block after another follows it.
    [[nodiscard]] Weight seam(uint32_t before, uint32_t after) const {
        return exit_cost(graph_, order_[before - 1], after < order_.size() ? order_[after] : kNone);
    }

    void renumber(uint32_t begin, uint32_t end) {
        for (uint32_t place = begin; place < end; ++place) places_[order_[place]] = place;
    }

    const OrderGraph& graph_;
    std::vector<BlockId>& order_;
    std::vector<uint32_t> places_;
};

} // namespace

std::vector<BlockId> order_blocks(const OrderGraph& graph) {
    const auto is_cold = [&](BlockId block) { return block != 0 && graph.nodes[block].weight.is_cold(); };
    std::vector<BlockId> order = greedy_reverse_post_order(graph);
    std::erase_if(order, is_cold);
    if (!graph.loop_parents.empty()) order = with_loops_together(graph, order);
    if (order.size() > 2) ThreeOpt(graph, order).run();
    for (BlockId block = 0; block < graph.nodes.size(); ++block)
        if (is_cold(block)) order.push_back(block);
    return order;
}

Weight order_cost(const OrderGraph& graph, llvm::ArrayRef<BlockId> order) {
    Weight cost;
    for (size_t place = 0; place < order.size(); ++place)
        cost += exit_cost(graph, order[place], place + 1 < order.size() ? order[place + 1] : kNone);
    return cost;
}

} // namespace aotc::mir
