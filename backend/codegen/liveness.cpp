// Iterates backwards until the sets are stable, which takes one pass without cycles and otherwise about as many as
// loops nest. Distances follow Braun and Hack, but an edge is as long as it is unlikely.
#include "backend/codegen/liveness.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>

namespace aotc::mir {
namespace {

uint32_t loop_depth(const MachineFunction& function, BlockId block) {
    const uint32_t loop = function.blocks[block].loop;
    return loop == kNone ? 0 : function.loops[loop].depth;
}

uint32_t edge_length(const MachineFunction& function, BlockId from, Successor edge) {
    constexpr float kLengthOfEvenOdds = 10;
    constexpr float kLeastProbability = 0.001F;
    const float odds_against = 1 / std::clamp(edge.probability, kLeastProbability, 1.0F) - 1;
    const bool leaves_loop = loop_depth(function, edge.to) < loop_depth(function, from);
    return uint32_t(std::lround(odds_against * kLengthOfEvenOdds)) + (leaves_loop ? kFarAway : 0);
}

} // namespace

Liveness::Liveness(const MachineFunction& function) : function_(function), live_in_(function.ir_block_count) {
    bool needs_iteration = function.regions.size() > 1;
    for (BlockId id = 0; id < function.ir_block_count; ++id)
        for (const Successor edge : function.blocks[id].successors) needs_iteration |= edge.to <= id;

    LiveSet live(function.vregs.size());
    for (bool grew = true; grew; grew &= needs_iteration) {
        grew = false;
        for (BlockId id = function.ir_block_count; id-- > 0;) grew |= update(id, live);
    }
}

void Liveness::find_live_out(BlockId id, LiveSet& live) const {
    const MachineBlock& block = function_.blocks[id];
    live.clear();
    for (const Successor edge : block.successors) {
        const uint32_t start = block.instrs.size() + edge_length(function_, id, edge);
        for (const auto [vreg, distance] : live_in_[edge.to]) live.add(vreg, std::min(start + distance, kOnlyHandlers));
        for (const Phi& phi : function_.blocks[edge.to].phis)
            if (const VReg input = phi.inputs[edge.input]; !function_.is_constant(input)) live.add(input, start);
    }
    for (const BlockId handler : function_.region_of(block).next_handlers)
        for (const LiveValue value : live_in_[handler]) live.add(value.vreg, kOnlyHandlers);
}

bool Liveness::update(BlockId id, LiveSet& live) {
    find_live_out(id, live);
    for (const auto [position, instr] : llvm::enumerate(function_.blocks[id].instrs))
        for (const Operand& operand : instr.operands)
            if (operand.is_use() && function_[operand.vreg].block != id) live.add(operand.vreg, position);

    auto& live_in = live_in_[id];
    const size_t before = live_in.size();
    live_in.clear();
    for (const LiveValue value : live.values())
        if (function_[value.vreg].block != id) live_in.push_back(value);
    return live_in.size() != before;
}

} // namespace aotc::mir
