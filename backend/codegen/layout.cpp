// Puts the blocks in their final order (block_order.h), one funclet after another, and then trades size for speed where
// that order leaves a hot jump or a loop's top, and speed for size elsewhere.
#include "backend/codegen/block_order.h"
#include "backend/codegen/stages.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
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

// Leads edges past the blocks that have no code, and adds those to the blocks to leave out. An empty cycle keeps one.
std::vector<bool> skip_empty_blocks(MachineFunction& function, std::vector<bool> skipped) {
    std::vector<BlockId> forward(function.blocks.size());
    std::iota(forward.begin(), forward.end(), 0);
    const auto destination = [&](BlockId id) {
        while (forward[id] != id) id = forward[id] = forward[forward[id]];
        return id;
    };
    for (const auto [id, block] : llvm::enumerate(function.blocks)) {
        if (skipped[id] || !only_jumps(block)) continue;
        forward[id] = destination(block.successors[0].to);
        skipped[id] = forward[id] != id;
    }
    for (MachineBlock& block : function.blocks) {
        for (Successor& edge : block.successors) edge.to = destination(edge.to);
        for (Instr& instr : block.instrs)
            if (instr.opcode == Opcode::Guard) instr.immediate = destination(BlockId(instr.immediate));
    }
    return skipped;
}

// In the order of the flow graph, where a block on an edge goes with its predecessor.
uint32_t original_place(const MachineFunction& function, BlockId id) {
    const auto& predecessors = function.blocks[id].predecessors;
    return id < function.ir_block_count || predecessors.empty() ? id : predecessors[0];
}

// A block on an edge is in the outer of the loops at the edge's ends.
uint32_t loop_of(const MachineFunction& function, BlockId id) {
    const MachineBlock& block = function.blocks[id];
    if (id < function.ir_block_count || block.predecessors.empty() || block.successors.empty()) return block.loop;
    const uint32_t from = function.blocks[block.predecessors[0]].loop;
    const uint32_t to = function.blocks[block.successors[0].to].loop;
    if (from == kNone || to == kNone) return kNone;
    return function.loops[from].depth < function.loops[to].depth ? from : to;
}

// `blocks` are those of the body or of one funclet, in their original order. `nodes` has each one's place among them.
OrderGraph graph_of(const MachineFunction& function, llvm::ArrayRef<BlockId> blocks, llvm::ArrayRef<BlockId> nodes) {
    OrderGraph graph;
    graph.nodes.reserve(blocks.size());
    for (const MachineLoop& loop : function.loops) graph.loop_parents.push_back(loop.parent);
    for (const BlockId id : blocks) {
        const MachineBlock& block = function.blocks[id];
        const Opcode last = block.instrs.back().opcode;
        OrderGraph::Node node{block.weight, {}, last != Opcode::Switch, loop_of(function, id)};
        if (last != Opcode::LeaveCatch)
            for (const Successor edge : ordinary_successors(block))
                node.successors.push_back({nodes[edge.to], edge.probability});
        graph.nodes.push_back(std::move(node));
    }
    return graph;
}

void choose_order(MachineFunction& function) {
    const std::vector<bool> skipped = skip_empty_blocks(function, find_unreached(function));
    const auto funclet = [&](BlockId id) { return function.region_of(function.blocks[id]).funclet; };
    std::vector<BlockId> original;
    for (BlockId id = 0; id < skipped.size(); ++id)
        if (!skipped[id]) original.push_back(id);
    std::ranges::sort(original, {}, [&](BlockId id) {
        return std::tuple(funclet(id), !function.blocks[id].is_entry(), original_place(function, id), id);
    });

    std::vector<BlockId> nodes(function.blocks.size());
    for (llvm::ArrayRef<BlockId> rest = original; !rest.empty();) {
        const auto blocks = rest.take_while([&](BlockId id) { return funclet(id) == funclet(rest[0]); });
        rest = rest.drop_front(blocks.size());
        for (const auto [node, id] : llvm::enumerate(blocks)) nodes[id] = node;
        for (const BlockId node : order_blocks(graph_of(function, blocks, nodes)))
            function.layout.push_back(blocks[node]);
    }
}

// Puts a copy of a short block in place of a jump to it. A copy of a Switch also gives the branch predictor an indirect
// jump of its own.
void copy_tails(MachineFunction& function) {
    constexpr size_t kLongestTail = 3;
    constexpr size_t kLongestDispatch = 14;
    constexpr double kLeastShare = 0.01; // of the runs of a Switch

    for (const auto [place, id] : llvm::enumerate(function.layout)) {
        MachineBlock& block = function.blocks[id];
        const BlockId next = function.block_after(place);
        if (block.instrs.back().opcode != Opcode::Jump || !function.is_hot(block.weight)) continue;
        const BlockId to = block.successors[0].to;
        const MachineBlock& tail = function.blocks[to];
        if (to == next || to == id || tail.region != block.region) continue;

        const Opcode last = tail.instrs.back().opcode;
        const bool falls_through =
            last == Opcode::Branch && llvm::any_of(tail.successors, [&](Successor edge) { return edge.to == next; });
        const bool is_dispatch =
            last == Opcode::Switch && tail.loop != kNone && block.weight.exceeds(tail.weight * kLeastShare);
        const bool is_useful =
            is_dispatch || (last == Opcode::Return && block.weight.exceeds(Weight(0.1))) || falls_through;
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
    std::vector<Weight> fallen_into(layout.size()); // by place, from the block before
    size_t after_last_loop = 1;
    for (size_t place = 0; place + 1 < layout.size(); ++place) {
        places[layout[place]] = place;
        const MachineBlock& block = function.blocks[layout[place]];
        for (const Successor edge : block.successors)
            if (edge.to == layout[place + 1]) fallen_into[place + 1] += block.weight * edge.probability;
        for (const Successor back : ordinary_successors(block)) {
            if (places[back.to] == SIZE_MAX || places[back.to] < after_last_loop) continue;
            const Weight repeats = block.weight * back.probability;
            if (!repeats.exceeds(fallen_into[places[back.to]] * kLeastTrips) || !repeats.exceeds(Weight(kLeastTrips)) ||
                !function.is_hot(repeats * (1 / kLeastTrips)))
                continue;
            function.blocks[back.to].loop_end = layout[place + 1];
            after_last_loop = place + 1;
        }
    }
}

} // namespace

void lay_out_blocks(MachineFunction& function) {
    choose_order(function);
    if (!function.ir.is_debuggable && merge_tails(function)) {
        const std::vector<bool> skipped = skip_empty_blocks(function, std::vector<bool>(function.blocks.size()));
        std::erase_if(function.layout, [&](BlockId id) { return skipped[id]; });
    }
    if (!function.least_hot) return;
    copy_tails(function);
    if (!function.loops.empty()) align_loop_tops(function);
}

} // namespace aotc::mir
