#include "backend/codegen/flow_graph.h"

#include "backend/codegen/likely_order.h"
#include "frontend/errors.h"
#include "opt/analysis/loops.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {
namespace {

// A reverse post-order in which loops stay together and likely successors come first.
std::vector<Block> allocation_order(const Function& ir, const Loops& loops) {
    const auto priority = [&](Block from, Edge edge) {
        const Loop* loop = loops.innermost(from);
        return std::tuple(!loop || loops.contains(*loop, edge.to), Weight(edge.probability).rank(), ~index_of(edge.to));
    };
    const auto edges_of = [&](Block block) {
        auto edges = ir[block].successors;
        llvm::sort(edges, [&](Edge a, Edge b) { return priority(block, a) > priority(block, b); });
        return edges;
    };
    std::vector<bool> seen(ir.block_limit());
    std::vector<Block> order;
    order.reserve(ir.block_limit());
    append_likely_order(Function::kEntry, edges_of, seen, order);
    return order;
}

// Through a map, as a search of either end's list would be quadratic in the cases of a switch.
void number_inputs(MachineFunction& function) {
    llvm::SmallDenseMap<std::pair<BlockId, BlockId>, uint32_t, 32> inputs; // but those that are 0
    for (const auto [to, block] : llvm::enumerate(function.blocks))
        for (uint32_t input = 1; input < block.predecessors.size(); ++input)
            inputs[{block.predecessors[input], to}] = input;
    for (const auto [from, block] : llvm::enumerate(function.blocks))
        for (Successor& edge : block.successors) edge.input = inputs.lookup({from, edge.to});
}

void copy_loops(MachineFunction& function, const Loops& loops, const SideTable<Block, BlockId>& ids) {
    // Outer loops first, so that a block ends up with its innermost one.
    for (const Loop& loop : llvm::reverse(loops.all())) {
        MachineLoop copy{.parent = function.blocks[ids[loop.header]].loop, .depth = loop.depth};
        for (const Block block : loop.blocks) {
            copy.blocks.push_back(ids[block]);
            function.blocks[ids[block]].loop = function.loops.size();
        }
        function.loops.push_back(std::move(copy));
    }
}

// A filter or a fault handler passes the exception on, perhaps to another handler of the same try.
void link_handlers(MachineFunction& function, const MachineBlock& opener, Region opened) {
    MachineRegion& region = function.regions[index_of(opened)];
    require(region.handlers.empty(), "a try has two entries");
    for (const Successor edge : llvm::drop_begin(opener.successors)) {
        require(function.blocks[edge.to].predecessors.size() == 1, "a handler has an ordinary predecessor");
        region.handlers.push_back(edge.to);
    }
    region.next_handlers = region.handlers;
    for (const BlockId entry : region.handlers) {
        const uint32_t handler = index_of(function.blocks[entry].region);
        const RegionKind kind = function.ir.regions[handler].kind;
        if (kind != RegionKind::Filter && kind != RegionKind::Fault) continue;
        for (const BlockId sibling : region.handlers)
            if (sibling != entry) function.regions[handler].next_handlers.push_back(sibling);
    }
}

void copy_regions(MachineFunction& function, const FlowGraph& graph) {
    const Function& ir = function.ir;
    function.regions.resize(ir.regions.size());
    if (ir.regions.size() == 1) return;
    for (BlockId id = 0; id < function.ir_block_count; ++id)
        if (const Inst& last = ir[ir.terminator(graph.ir_blocks[id])]; last.op == Op::EnterTry)
            link_handlers(function, function.blocks[id], Region(last.number));

    for (uint32_t index = 1; index < ir.regions.size(); ++index) {
        MachineRegion& region = function.regions[index];
        bool is_protected = !region.handlers.empty();
        for (auto outer = Region(index); outer != Region::None; outer = ir.regions[index_of(outer)].parent) {
            const RegionKind kind = ir.regions[index_of(outer)].kind;
            if (kind != RegionKind::Try && region.funclet == Region::None) region.funclet = outer;
            region.in_filter |= kind == RegionKind::Filter;
            if (is_protected || outer == Region(index)) continue;
            llvm::append_range(region.next_handlers, function.regions[index_of(outer)].next_handlers);
            is_protected = !function.regions[index_of(outer)].handlers.empty();
        }
        llvm::sort(region.next_handlers);
        region.next_handlers.erase(llvm::unique(region.next_handlers), region.next_handlers.end());
    }
}

} // namespace

FlowGraph copy_flow_graph(MachineFunction& function) {
    const Function& ir = function.ir;
    const Dominators dominators(ir);
    const Loops loops(ir, dominators);
    const BlockWeights weights = block_weights(ir, dominators, loops);

    FlowGraph graph{allocation_order(ir, loops)};
    SideTable<Block, BlockId> ids(ir.block_limit());
    for (const auto [id, block] : llvm::enumerate(graph.ir_blocks)) ids[block] = id;
    function.ir_block_count = graph.ir_blocks.size();
    function.blocks.reserve(function.ir_block_count + function.ir_block_count / 2 + 2);
    for (const Block block : graph.ir_blocks) {
        MachineBlock& copy = function.blocks.emplace_back();
        copy.weight = significance(ir.goal, weights[block]);
        copy.region = ir[block].region;
        for (const Edge edge : ir[block].successors) copy.successors.push_back({ids[edge.to], edge.probability});
        for (const Block from : ir[block].predecessors) copy.predecessors.push_back(ids[from]);

        const Loop* loop = loops.innermost(block);
        while (loop && loop->parent) loop = loop->parent;
        graph.before_loops.push_back(ids[loop ? dominators.parent(loop->header) : block]);
    }
    number_inputs(function);
    copy_loops(function, loops, ids);
    copy_regions(function, graph);
    return graph;
}

} // namespace aotc::mir
