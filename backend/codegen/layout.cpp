// Orders the blocks. Edges become fall-throughs, most valuable first, which joins blocks into chains (Pettis and
// Hansen). An edge that would otherwise cost a jump of its own is worth more than one of a conditional branch, so a
// loop that is tested at its top is rotated. Chains keep the order of the flow graph, with the cold ones last in their
// funclet.
#include "backend/codegen/stages.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace aotc::mir {
namespace {

// Where control can go on directly: not into a handler.
llvm::ArrayRef<Successor> ordinary_successors(const MachineBlock& block) {
    const llvm::ArrayRef<Successor> all = block.successors;
    return block.instrs.back().opcode == Opcode::EnterTry ? all.take_front() : all;
}

bool only_jumps(const MachineBlock& block) {
    const Opcode last = block.instrs.back().opcode;
    return (last == Opcode::Jump || last == Opcode::EnterTry) &&
           llvm::all_of(llvm::drop_end(block.instrs), [](const Instr& instr) { return instr.is_silent(); });
}

std::vector<bool> find_unreached(const MachineFunction& function) {
    std::vector<bool> unreached(function.blocks.size(), true);
    llvm::SmallVector<BlockId, 32> pending;
    const auto reach = [&](BlockId id) {
        if (unreached[id]) pending.push_back(id);
        unreached[id] = false;
    };
    reach(0);
    while (!pending.empty()) {
        const MachineBlock& block = function.blocks[pending.pop_back_val()];
        for (const Successor edge : block.successors) reach(edge.to);
        for (const Instr& instr : block.instrs)
            if (instr.opcode == Opcode::Guard) reach(BlockId(instr.immediate));
    }
    return unreached;
}

// Leads edges past the blocks that have no code, and returns the blocks to leave out. An empty cycle keeps one block.
std::vector<bool> skip_empty_blocks(MachineFunction& function) {
    std::vector<BlockId> forward(function.blocks.size());
    std::iota(forward.begin(), forward.end(), 0);
    const auto destination = [&](BlockId id) {
        while (forward[id] != id) id = forward[id] = forward[forward[id]];
        return id;
    };
    std::vector<bool> skipped = find_unreached(function);
    for (const auto [id, block] : llvm::enumerate(function.blocks)) {
        if (skipped[id] || !only_jumps(block)) continue;
        forward[id] = destination(block.successors[0].to);
        skipped[id] = forward[id] != id;
    }
    for (MachineBlock& block : function.blocks)
        for (Successor& edge : block.successors) edge.to = destination(edge.to);
    return skipped;
}

class Layout {
public:
    explicit Layout(MachineFunction& function)
        : function_(function), skipped_(skip_empty_blocks(function)), links_(function.blocks.size()) {
        for (BlockId id = 0; id < links_.size(); ++id) links_[id].other_end = id;
    }

    void run() {
        for (const Candidate& edge : candidates()) join(edge.from, edge.to);

        llvm::SmallVector<std::tuple<Region, bool, bool, uint32_t, BlockId>, 16> chains;
        for (BlockId head = 0; head < links_.size(); ++head) {
            if (skipped_[head] || links_[head].has_previous) continue;
            const MachineBlock& block = function_.blocks[head];
            uint32_t earliest = kNone;
            for (BlockId id = head; id != kNone; id = links_[id].next) earliest = std::min(earliest, place(id));
            chains.emplace_back(function_.region_of(block).funclet, !block.is_entry(), block.weight.is_cold(), earliest,
                                head);
        }
        llvm::sort(chains);
        for (const auto& chain : chains)
            for (BlockId id = std::get<4>(chain); id != kNone; id = links_[id].next) function_.layout.push_back(id);
    }

private:
    struct Link {
        BlockId next = kNone;
        bool has_previous = false;
        BlockId other_end = kNone; // of its chain, if it is the first or the last
    };
    struct Candidate {
        uint32_t rank;
        BlockId from;
        BlockId to;
    };

    // In the order of the flow graph, where a block on an edge goes with its predecessor.
    [[nodiscard]] uint32_t place(BlockId id) const {
        const auto& predecessors = function_.blocks[id].predecessors;
        return id < function_.ir_block_count || predecessors.empty() ? id : predecessors[0];
    }

    [[nodiscard]] llvm::SmallVector<Candidate, 32> candidates() const {
        constexpr double kSavedJump = 1.5;

        llvm::SmallVector<Candidate, 32> edges;
        for (const auto [from, block] : llvm::enumerate(function_.blocks)) {
            const Opcode last = block.instrs.back().opcode;
            if (skipped_[from] || last == Opcode::Switch || last == Opcode::LeaveCatch) continue;
            for (const Successor edge : ordinary_successors(block)) {
                if (block.weight.is_cold() != function_.blocks[edge.to].weight.is_cold()) continue;
                // A conditional branch back is already the best end of a loop.
                if (last == Opcode::Branch && edge.to <= place(from)) continue;
                const Weight gain = block.weight * (last == Opcode::Branch ? edge.probability : kSavedJump);
                edges.push_back({gain.rank(), BlockId(from), edge.to});
            }
        }
        llvm::sort(edges, [](const Candidate& a, const Candidate& b) {
            return std::tie(b.rank, a.from, a.to) < std::tie(a.rank, b.from, b.to);
        });
        return edges;
    }

    void join(BlockId from, BlockId to) {
        if (links_[from].next != kNone || links_[to].has_previous || links_[from].other_end == to) return;
        const BlockId head = links_[from].other_end;
        const BlockId tail = links_[to].other_end;
        links_[from].next = to;
        links_[to].has_previous = true;
        links_[head].other_end = tail;
        links_[tail].other_end = head;
    }

    MachineFunction& function_;
    std::vector<bool> skipped_;
    std::vector<Link> links_;
};

// Puts a copy of a short block in place of a jump to it. A copy of a Switch also gives the branch predictor an indirect
// jump of its own.
void copy_tails(MachineFunction& function) {
    constexpr size_t kLongestTail = 3;
    constexpr size_t kLongestDispatch = 14;
    constexpr double kLeastShare = 0.01; // of the runs of a Switch

    for (const auto [place, id] : llvm::enumerate(function.layout)) {
        MachineBlock& block = function.blocks[id];
        const BlockId next = place + 1 < function.layout.size() ? function.layout[place + 1] : kNone;
        if (block.instrs.back().opcode != Opcode::Jump || block.weight.is_cold()) continue;
        const BlockId to = block.successors[0].to;
        const MachineBlock& tail = function.blocks[to];
        if (to == next || to == id || tail.region != block.region) continue;

        const Opcode last = tail.instrs.back().opcode;
        const bool falls_through = llvm::any_of(tail.successors, [&](Successor edge) { return edge.to == next; });
        const bool is_dispatch =
            last == Opcode::Switch && tail.loop != kNone && block.weight.exceeds(tail.weight * kLeastShare);
        const bool is_useful = is_dispatch || (last == Opcode::Return && block.weight.exceeds(Weight(0.1))) ||
                               (last == Opcode::Branch && falls_through);
        if (!is_useful || tail.instrs.size() > (is_dispatch ? kLongestDispatch : kLongestTail) ||
            llvm::any_of(tail.instrs, [](const Instr& instr) { return instr.opcode == Opcode::Call; }))
            continue;
        block.instrs.pop_back();
        llvm::append_range(block.instrs, tail.instrs);
        block.successors = tail.successors;
    }
}

// Marks the tops of innermost loops that are jumped back to much more often than their padding would be run through.
void align_loop_tops(MachineFunction& function) {
    constexpr double kLeastTrips = 4;

    const std::vector<BlockId>& layout = function.layout;
    std::vector<size_t> places(function.blocks.size(), SIZE_MAX);
    size_t after_last_loop = 1;
    for (size_t place = 0; place + 1 < layout.size(); ++place) {
        places[layout[place]] = place;
        const MachineBlock& block = function.blocks[layout[place]];
        for (const Successor back : ordinary_successors(block)) {
            if (places[back.to] == SIZE_MAX || places[back.to] < after_last_loop) continue;
            const MachineBlock& previous = function.blocks[layout[places[back.to] - 1]];
            Weight fallen;
            for (const Successor edge : previous.successors)
                if (edge.to == back.to) fallen += previous.weight * edge.probability;
            const Weight repeats = block.weight * back.probability;
            if (!repeats.exceeds(fallen * kLeastTrips) || !repeats.exceeds(Weight(kLeastTrips))) continue;
            function.blocks[back.to].loop_end = layout[place + 1];
            after_last_loop = place + 1;
        }
    }
}

} // namespace

void lay_out_blocks(MachineFunction& function, bool for_speed) {
    Layout(function).run();
    if (!for_speed) return;
    copy_tails(function);
    if (!function.loops.empty()) align_loop_tops(function);
}

} // namespace aotc::mir
