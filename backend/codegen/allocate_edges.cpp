// Decides what the registers hold at the start of a block, and adds the moves that make each edge agree.
#include "backend/codegen/allocator.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {

void Allocator::enter_block() {
    const MachineBlock& block = function_.blocks[block_];
    release_all(occupied_);
    live_in_.clear();
    for (const auto [vreg, distance] : liveness_.live_in(block_)) {
        live_in_.add(vreg, distance);
        state(vreg).next_use = distance;
        state(vreg).is_dirty = false;
    }
    if (block.is_entry()) return;

    uint32_t heaviest = kNone; // among the predecessors
    Weight most;
    for (const auto [input, from] : llvm::enumerate(block.predecessors)) {
        if (from >= block_) continue;
        const Weight weight = block.predecessors.size() == 1 ? block.weight : inflows_[block_][input];
        // Between equals, the one that has kept more in registers.
        if (heaviest == kNone || weight.exceeds(most) ||
            (!most.exceeds(weight) && exits_[from].size() > exit_of(heaviest).size()))
            std::tie(heaviest, most) = std::pair(input, weight);
    }
    inherit(heaviest);
    if (block.loop != kNone && function_.loops[block.loop].blocks.front() == block_)
        enter_loop(heaviest);
    else
        place_phis(heaviest);
    entries_[block_] = snapshot();
    llvm::erase_if(entries_[block_], [&](Holding holding) { return !live_in_.contains(holding.vreg); });
}

void Allocator::inherit(uint32_t heaviest) {
    const MachineBlock& block = function_.blocks[block_];
    for (const BlockId from : block.predecessors)
        if (from < block_)
            for (const Holding holding : exits_[from]) state(holding.vreg).is_dirty |= holding.is_dirty;

    for (const Holding holding : exit_of(heaviest)) {
        const ValueState& value = state(holding.vreg);
        if (!live_in_.contains(holding.vreg) || (value.next_use >= kOnlyHandlers && !value.is_dirty)) continue;
        // Of two copies, the one that can outlive a call stays.
        if (value.registers && !(bit(holding.reg) & registers_.callee_saved)) continue;
        release_all(value.registers);
        occupy(holding.reg, holding.vreg);
    }
}

// A free register in which that input of the phi arrives.
Reg Allocator::input_register(const Phi& phi, uint32_t input) {
    for (const Holding holding : exit_of(input))
        if (holding.vreg == phi.inputs[input] && !(occupied_ & bit(holding.reg))) return holding.reg;
    return kNoReg;
}

void Allocator::place_phis(uint32_t heaviest) {
    MachineBlock& block = function_.blocks[block_];
    for (Phi& phi : block.phis)
        if (const Reg reg = input_register(phi, heaviest); reg != kNoReg && phi.result.next_use != kDead)
            define(phi.result, reg);

    for (Phi& phi : block.phis) {
        Operand& result = phi.result;
        if (result.next_use == kDead || result.location != kNowhere) continue;
        const VReg input = phi.inputs[heaviest];
        const bool is_at_home =
            preferences_.leader(input) == preferences_.leader(result.vreg) &&
            llvm::none_of(exit_of(heaviest), [&](Holding holding) { return holding.vreg == input; });
        const bool is_wanted = result.next_use < block.instrs.size() - 1;
        const RegSet free = class_registers(result.vreg) & ~occupied_ & (block.weight.is_cold() ? costless() : usable_);
        if (free && (is_wanted || !is_at_home))
            define(result, pick_free(result.vreg, free));
        else
            result.location = home(result.vreg);
    }
}

void Allocator::resolve_edge(BlockId from, size_t successor) {
    const auto [to, probability, input] = function_.blocks[from].successors[successor];
    const MachineBlock& block = function_.blocks[to];
    if (block.is_entry() || (block.predecessors.size() == 1 && block.phis.empty())) return;

    release_all(occupied_);
    for (const Holding holding : exits_[from]) {
        occupy(holding.reg, holding.vreg);
        state(holding.vreg).is_dirty = holding.is_dirty;
    }
    ParallelMove moves(function_, held_, costless(), usable_);
    const auto bring = [&](Location location, VReg vreg, VReg source) {
        const ValueState& value = state(source);
        const bool is_there = is_register(location) ? value.registers & bit(location)
                                                    : preferences_.leader(source) == preferences_.leader(vreg) &&
                                                          !(value.registers && value.is_dirty);
        moves.add(location, vreg, is_there ? location : source_of(source), source);
    };
    for (const Holding holding : entries_[to]) bring(holding.reg, holding.vreg, holding.vreg);
    for (const Phi& phi : block.phis)
        if (phi.result.location != kNowhere) bring(phi.result.location, phi.result.vreg, phi.inputs[input]);

    for (const LiveValue live : liveness_.live_in(to)) {
        ValueState& value = state(live.vreg);
        const auto stays_dirty = [&](Holding holding) { return holding.vreg == live.vreg && holding.is_dirty; };
        if (!value.registers || !value.is_dirty || llvm::any_of(entries_[to], stays_dirty)) continue;
        moves.add(home(live.vreg), live.vreg, first_of(value.registers), live.vreg, kSpill);
        value.spilled += function_.blocks[from].weight * probability;
    }

    std::vector<Instr> instrs;
    moves.write(instrs);
    if (!instrs.empty()) insert_on_edge(from, successor, std::move(instrs));
}

// Moves on an edge out of a region must not run inside it, where its handlers' homes are reported.
void Allocator::insert_on_edge(BlockId from, size_t successor, std::vector<Instr> moves) {
    MachineBlock& source = function_.blocks[from];
    const Successor edge = source.successors[successor];
    MachineBlock& target = function_.blocks[edge.to];
    if (source.instrs.back().opcode == Opcode::Jump && source.region == target.region) {
        source.instrs.insert(source.instrs.end() - 1, moves.begin(), moves.end());
        return;
    }
    source.successors[successor].to = target.predecessors[edge.input] = function_.blocks.size();
    moves.push_back({.opcode = Opcode::Jump});
    function_.blocks.push_back({.instrs = std::move(moves),
                                .successors = {{edge.to, 1}},
                                .predecessors = {from},
                                .weight = source.weight * edge.probability,
                                .region = target.region});
}

} // namespace aotc::mir
