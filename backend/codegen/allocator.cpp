#include "backend/codegen/allocator.h"

#include "backend/codegen/stages.h"
#include "frontend/errors.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {
namespace {

// Keeps the registers of `set` that are also `preferred`, unless none is.
RegSet narrow(RegSet set, RegSet preferred) { return (set & preferred) ? set & preferred : set; }

std::vector<llvm::SmallVector<Weight, 2>> find_inflows(const MachineFunction& function) {
    std::vector<llvm::SmallVector<Weight, 2>> inflows;
    inflows.reserve(function.blocks.size());
    for (const MachineBlock& block : function.blocks) inflows.emplace_back(block.predecessors.size());
    for (const MachineBlock& block : function.blocks)
        for (const Successor edge : block.successors) inflows[edge.to][edge.input] = block.weight * edge.probability;
    return inflows;
}

} // namespace

void allocate_registers(MachineFunction& function, RegSet allowed) { Allocator(function, allowed).run(); }

Allocator::Allocator(MachineFunction& function, RegSet allowed)
    : function_(function), registers_(function.target.registers), liveness_(function),
      preferences_(function, liveness_),
      usable_(registers_.all() & allowed & ~(function.frame.has_frame_pointer ? bit(registers_.frame_pointer) : 0)),
      values_(function.vregs.size()), entries_(function.ir_block_count), exits_(function.ir_block_count),
      inflows_(find_inflows(function)), loop_registers_(function.loops.size()), live_in_(function.vregs.size()) {
    require(liveness_.live_in(0).empty(), "a value is used where it is not defined");
    if (function.frame.has_frame_pointer) function.frame.saved &= ~bit(registers_.frame_pointer);
    for (const Operand& parameter : function.blocks[0].instrs[0].operands)
        if (parameter.demand == Operand::Demand::Home)
            function[preferences_.leader(parameter.vreg)].home = function[parameter.vreg].home;
}

void Allocator::run() {
    for (block_ = 0; block_ < function_.ir_block_count; ++block_) {
        position_ = 0;
        enter_block();
        std::vector<Instr>& instrs = function_.blocks[block_].instrs;
        out_.clear();
        out_.reserve(instrs.size() + instrs.size() / 2);
        for (next_call_ = 0; position_ < instrs.size(); ++position_) {
            while (next_call_ < instrs.size() && (next_call_ < position_ || !instrs[next_call_].is_full_call()))
                ++next_call_;
            allocate(instrs[position_]);
        }
        instrs.swap(out_);
        exits_[block_] = snapshot();
    }
    for (BlockId from = 0; from < function_.ir_block_count; ++from)
        for (size_t index = 0; index < function_.blocks[from].successors.size(); ++index) resolve_edge(from, index);
    place_spills();
}

RegSet Allocator::class_registers(VReg vreg) const {
    return usable_ & registers_.allocatable[class_of(function_[vreg].type)];
}

Location Allocator::home(VReg vreg) {
    if (function_.is_constant(vreg)) return kNowhere;
    VRegData& leader = function_[preferences_.leader(vreg)];
    if (leader.home == kNowhere) leader.home = function_.add_spill(leader.type);
    return leader.home;
}

Location Allocator::source_of(VReg vreg) {
    return state(vreg).registers ? first_of(state(vreg).registers) : home(vreg);
}

void Allocator::occupy(Reg reg, VReg vreg) {
    held_[reg] = vreg;
    occupied_ |= bit(reg);
    state(vreg).registers |= bit(reg);
    function_.frame.saved |= bit(reg) & registers_.callee_saved;
}

void Allocator::release(Reg reg) {
    state(held_[reg]).registers &= ~bit(reg);
    occupied_ &= ~bit(reg);
}

void Allocator::release_all(RegSet set) {
    for (const Reg reg : Each(set & occupied_)) release(reg);
}

void Allocator::store(VReg vreg) {
    ValueState& value = state(vreg);
    if (!std::exchange(value.is_dirty, false)) return;
    out_.push_back(make_move(home(vreg), vreg, first_of(value.registers), vreg, kSpill));
    value.spilled += function_.blocks[block_].weight;
}

void Allocator::evict(Reg reg) {
    if (state(held_[reg]).registers == bit(reg)) store(held_[reg]);
    release(reg);
}

void Allocator::copy_into(Reg reg, VReg vreg) {
    if (!state(vreg).registers) state(vreg).is_dirty = false;
    out_.push_back(make_move(reg, vreg, source_of(vreg), vreg));
    occupy(reg, vreg);
}

// The register in which the value, or one soon made from it, will be wanted.
Reg Allocator::hint_for(VReg vreg) {
    constexpr int kLookAhead = 4;
    for (int step = 0; step < kLookAhead && vreg != VReg::None; ++step) {
        if (const Reg customary = state(preferences_.leader(vreg)).customary; customary != kNoReg) return customary;
        const Web& web = preferences_.web(vreg);
        if (web.wanted != kNoReg) return web.wanted;
        vreg = web.feeds;
    }
    return kNoReg;
}

// `convenient` registers save a little if nothing else decides.
Reg Allocator::pick_free(VReg vreg, RegSet free, RegSet convenient) {
    if (const Reg customary = state(preferences_.leader(vreg)).customary; free & bit(customary)) return customary;
    const Web& web = preferences_.web(vreg);
    const uint32_t loop = function_.blocks[block_].loop;
    const RegSet unclaimed = loop == kNone ? usable_ : ~loop_registers_[loop];
    const RegSet hint = bit(hint_for(vreg));

    if (web.calls_crossed.exceeds(web.defs * 0.25) && !function_.is_constant(vreg)) {
        const RegSet saved = free & registers_.callee_saved & (repays_saving(web) ? usable_ : costless());
        if (saved) return first_of(narrow(narrow(narrow(saved, hint), costless()), unclaimed));
    }
    free = narrow(narrow(free, costless()), ~web.disturbed);
    if (free & hint) return first_of(hint);
    return first_of(narrow(narrow(narrow(free, unclaimed), ~registers_.callee_saved), convenient));
}

// The farthest use loses, but a value that needs no store, or not even a load, seems farther.
Reg Allocator::pick_victim(RegSet candidates) {
    require(candidates != 0, "an instruction needs more registers than there are");
    Reg victim = kNoReg;
    uint64_t farthest = 0;
    for (const Reg reg : Each(candidates)) {
        const ValueState& value = state(held_[reg]);
        if (value.registers != bit(reg)) return reg;
        const uint64_t cheapness = function_.is_constant(held_[reg]) ? 4 : value.is_dirty ? 1 : 2;
        const uint64_t distance = value.next_use == kDead ? 1 : (value.next_use - position_ + 1) * cheapness;
        if (distance > farthest || victim == kNoReg) std::tie(victim, farthest) = std::pair(reg, distance);
    }
    return victim;
}

Reg Allocator::take_register(VReg vreg, RegSet allowed, RegSet convenient) {
    allowed &= class_registers(vreg);
    // A rare block would rather spill than make every call of the method save one more register.
    const bool is_rare = Weight(0.5).exceeds(function_.blocks[block_].weight);
    if (is_rare && !repays_saving(preferences_.web(vreg))) allowed = narrow(allowed, costless());
    if (allowed & ~occupied_) return pick_free(vreg, allowed & ~occupied_, convenient);
    const Reg victim = pick_victim(allowed);
    evict(victim);
    return victim;
}

void Allocator::define(Operand& def, Reg reg) {
    occupy(reg, def.vreg);
    def.location = reg;
    state(def.vreg).next_use = def.next_use;
    state(def.vreg).is_dirty = true;
    Reg& customary = state(preferences_.leader(def.vreg)).customary;
    if (customary == kNoReg && def.demand != Operand::Demand::Fixed) customary = reg;
}

Allocator::Snapshot Allocator::snapshot() {
    Snapshot holdings;
    for (const Reg reg : Each(occupied_)) holdings.push_back({reg, state(held_[reg]).is_dirty, held_[reg]});
    return holdings;
}

void Allocator::place_spills() {
    if (function_.spills.empty()) return;
    const auto is_stored_at_def = [&](VReg vreg) {
        const Weight spilled = state(vreg).spilled;
        return spilled.exceeds(Weight()) && !function_.blocks[function_[vreg].block].weight.exceeds(spilled);
    };
    const auto store_def = [&](const Operand& def) {
        if (def.is_def() && is_register(def.location) && is_stored_at_def(def.vreg))
            out_.push_back(make_move(home(def.vreg), def.vreg, def.location, def.vreg));
    };
    for (MachineBlock& block : function_.blocks) {
        out_.clear();
        out_.reserve(block.instrs.size() + 2);
        for (const Phi& phi : block.phis) store_def(phi.result);
        for (const Instr& instr : block.instrs) {
            if (instr.has(kSpill) && is_stored_at_def(instr.operands[0].vreg)) continue;
            out_.push_back(instr);
            if (instr.opcode != Opcode::Move) llvm::for_each(instr.operands, store_def);
        }
        block.instrs.swap(out_);
    }
}

} // namespace aotc::mir
