// Solves the JIT's counts. It counts either every block or the edges outside a spanning tree, and the rest follows from
// what enters a block leaving it. Where that leaves a branch open, its count is split by those of its targets.
#include "frontend/profile/fit.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace aotc::profile {
namespace {

using il::Opcode;

constexpr uint32_t kMadeByJit = 0x8000'0000; // in place of an offset

class Flow {
public:
    explicit Flow(const Outline& outline) : outline_(outline), nodes_(outline.blocks.size()) {
        for (const uint32_t entry : outline.entries) add_edge(kOutside, entry);
        for (const auto [block, successors] : llvm::zip_equal(outline.blocks, outline.successors)) {
            for (const uint32_t target : successors) add_edge(block.offset, target);
            if (successors.empty()) add_edge(block.offset, kOutside);
        }
    }

    // Each of these returns whether the counts suit the IL.
    bool take_blocks(llvm::ArrayRef<EdgeCount> counts) {
        double exits = 0;
        for (const EdgeCount& count : counts) {
            if (count.from & kMadeByJit) continue;
            if (!outline_.starts_block(count.from)) return false;
            // What leaves the method follows from what enters it, so an exit's own count is only a hint.
            Node& block = node(count.from);
            const bool is_exit =
                arcs_[block.out[0]].to == kOutside && !llvm::is_contained(outline_.entries, count.from);
            std::optional<double>& known = is_exit ? block.hint : block.count;
            known = known.value_or(0) + count.count;
            if (is_exit) exits += count.count;
        }
        // Where a back edge reaches the first block, only the exits tell the number of calls.
        if (nodes_.front().in.size() > 1 && exits > 0) arcs_.front().count = exits;
        return true;
    }

    bool take_edges(llvm::ArrayRef<EdgeCount> counts) {
        // The JIT leads each way out back to a start, and always counts it.
        for (Arc& arc : arcs_)
            if (arc.to == kOutside) arc.count = 0;
        double calls = 0;
        for (const EdgeCount& count : counts) {
            if ((count.from | count.to) & kMadeByJit) continue;
            if (!outline_.starts_block(count.from) || !outline_.starts_block(count.to)) return false;
            const auto ending = Opcode(outline_.blocks[block_containing(outline_.blocks, count.from)].ending);
            const Arcs& ways = node(count.from).out;
            const auto* way = llvm::find_if(ways, [&](size_t arc) {
                return arcs_[arc].to == count.to || arcs_[arc].to == kOutside || ending == Opcode::Leave;
            });
            if (way == ways.end()) return false;
            arcs_[*way].count = arcs_[*way].count.value_or(0) + count.count;
            if (arcs_[*way].to == kOutside && count.to == 0) calls += count.count;
        }
        arcs_.front().count = calls;
        return true;
    }

    std::vector<EdgeCount> solve() {
        for (Node& node : nodes_) pending_.push_back(&node);
        propagate();
        for (Node& node : nodes_) {
            split_rest(node);
            propagate();
        }
        std::vector<EdgeCount> edges;
        for (const Arc& arc : arcs_)
            if (arc.to != kOutside && arc.count > 0) edges.push_back({arc.from, arc.to, *arc.count});
        return edges;
    }

private:
    using Arcs = llvm::SmallVector<size_t, 2>;

    struct Arc {
        uint32_t from, to;
        std::optional<double> count;
    };
    struct Node {
        std::optional<double> count, hint;
        Arcs in, out;
    };
    struct Side {
        double known = 0;
        Arcs unknown;
    };

    Node& node(uint32_t offset) { return nodes_[block_containing(outline_.blocks, offset)]; }

    void add_edge(uint32_t from, uint32_t to) {
        if (from != kOutside) node(from).out.push_back(arcs_.size());
        if (to != kOutside) node(to).in.push_back(arcs_.size());
        arcs_.push_back({from, to});
    }

    Side examine(const Arcs& arcs) const {
        Side side;
        for (const size_t arc : arcs) {
            side.known += arcs_[arc].count.value_or(0);
            if (!arcs_[arc].count) side.unknown.push_back(arc);
        }
        return side;
    }

    void settle(size_t arc, double count) {
        arcs_[arc].count = count;
        for (const uint32_t end : {arcs_[arc].from, arcs_[arc].to})
            if (end != kOutside) pending_.push_back(&node(end));
    }

    void propagate() {
        while (!pending_.empty()) {
            Node& node = *pending_.pop_back_val();
            for (const Arcs* arcs : {&node.out, &node.in})
                if (const Side side = examine(*arcs); !node.count && side.unknown.empty()) node.count = side.known;
            if (!node.count) continue;
            for (const Arcs* arcs : {&node.out, &node.in}) {
                const Side side = examine(*arcs);
                const double rest = std::max(*node.count - side.known, 0.0);
                if (side.unknown.size() == 1 || rest == 0)
                    for (const size_t arc : side.unknown) settle(arc, rest);
            }
        }
    }

    void split_rest(Node& source) {
        const Side side = examine(source.out);
        const double rest = std::max(source.count.value_or(examine(source.in).known) - side.known, 0.0);
        llvm::SmallVector<double, 2> rooms;
        for (const size_t arc : side.unknown) {
            const Node* target = arcs_[arc].to == kOutside ? nullptr : &node(arcs_[arc].to);
            const std::optional<double> count = !target ? std::nullopt : target->count ? target->count : target->hint;
            rooms.push_back(count ? std::max(*count - examine(target->in).known, 0.0) : rest);
        }
        const double total = std::accumulate(rooms.begin(), rooms.end(), 0.0);
        for (const auto [arc, room] : llvm::zip_equal(side.unknown, rooms))
            settle(arc, total > 0 ? rest * (room / total) : 0);
    }

    const Outline& outline_;
    std::vector<Node> nodes_;
    std::vector<Arc> arcs_; // the call is the first
    llvm::SmallVector<Node*, 16> pending_;
};

} // namespace

FittedCounts fit_jit_counts(const MethodCounts& counts, const Outline& outline) {
    if (outline.blocks.empty()) return {};
    Flow flow(outline);
    if (!(counts.form == CountForm::JitBlocks ? flow.take_blocks(counts.edges) : flow.take_edges(counts.edges)))
        return {};
    FittedCounts fitted{.edges = flow.solve(), .share = 1};
    for (SiteCounts site : counts.sites) {
        const Outline::Call* call = outline.call_at(site.offset);
        if (!call) continue;
        if (site.kind == SiteKind::Receiver && call->opcode != Opcode::Callvirt) site.kind = SiteKind::Cast;
        fitted.sites.push_back(std::move(site));
    }
    return fitted;
}

} // namespace aotc::profile
