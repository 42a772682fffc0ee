#include "backend/codegen/preferences.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {
namespace {

using Demand = Operand::Demand;

Weight lesser(Weight a, Weight b) { return a.exceeds(b) ? b : a; }

RegSet fixed_registers(const Instr& instr) {
    RegSet fixed = 0;
    for (const Operand& operand : instr.operands) fixed |= bit(operand.fixed);
    return fixed;
}

// The fixed registers from which an instruction reads a vector and leaves it, as a look-up does with its table.
RegSet kept_places(const MachineFunction& function, const Instr& instr, VReg vreg) {
    if (instr.opcode < Opcode::FirstOfTarget || !is_vector(function[vreg].type)) return 0;
    RegSet places = 0;
    RegSet written = instr.clobbers;
    for (const Operand& operand : instr.operands)
        if (operand.is_def() || operand.vreg == vreg) (operand.is_def() ? written : places) |= bit(operand.fixed);
    return places & ~written;
}

} // namespace

Weight Web::saving() const { return lesser(defs, calls_crossed) + lesser(uses, calls_crossed); }

Preferences::Preferences(MachineFunction& function, const Liveness& liveness)
    : function_(function), leaders_(find_webs(function, liveness)), webs_(function.vregs.size()),
      pressure_(function.ir_block_count) {
    LiveSet live(function.vregs.size());
    for (BlockId id = function.ir_block_count; id-- > 0;) {
        liveness.find_live_out(id, live);
        study_block(id, live);
    }
}

void Preferences::study_block(BlockId id, LiveSet& live) {
    MachineBlock& block = function_.blocks[id];
    BlockPressure& pressure = pressure_[id];
    std::array<uint32_t, kClasses> count{};
    const auto counter = [&](VReg vreg) -> uint32_t& { return count[class_of(function_[vreg].type)]; };
    const auto note_peak = [&](std::array<uint32_t, kClasses>& peak) {
        for (uint32_t index = 0; index < kClasses; ++index) peak[index] = std::max(peak[index], count[index]);
    };
    for (const LiveValue value : live.values()) counter(value.vreg) += value.distance < kOnlyHandlers;

    for (uint32_t position = block.instrs.size(); position-- > 0;) {
        Instr& instr = block.instrs[position];
        note_peak(pressure.peak);
        for (Operand& operand : instr.operands) operand.next_use = live.distance(operand.vreg);
        for (const Operand& operand : instr.operands) {
            if (!operand.is_def()) continue;
            counter(operand.vreg) -= operand.next_use < kOnlyHandlers;
            live.remove(operand.vreg);
        }
        note_operands(instr, block.weight);
        note_survivors(instr, id, live);
        if (instr.is_full_call()) {
            ++pressure.calls;
            note_peak(pressure.across_calls);
        }
        for (const Operand& operand : instr.operands) {
            if (!operand.is_use()) continue;
            // A constant of this block alone is made where it is used, so it takes no register before.
            const bool is_local = function_.is_constant(operand.vreg) && function_[operand.vreg].block == id;
            if (is_local && operand.demand == Demand::Fixed) continue;
            counter(operand.vreg) += live.distance(operand.vreg) >= kOnlyHandlers;
            live.add(operand.vreg, position);
        }
    }
    note_peak(pressure.peak);
    for (Phi& phi : block.phis) phi.result.next_use = live.distance(phi.result.vreg);
}

void Preferences::note_operands(const Instr& instr, Weight weight) {
    for (const auto [index, operand] : llvm::enumerate(instr.operands)) {
        Web& web = web_of(operand.vreg);
        (operand.is_def() ? web.defs : web.uses) += weight;
        if (operand.is_def()) continue;
        const bool ends = operand.next_use >= kFarAway;
        if (operand.demand == Demand::Fixed && (ends || kept_places(function_, instr, operand.vreg)) &&
            !web.wanted_weight.exceeds(weight)) {
            web.wanted = operand.fixed;
            web.wanted_weight = weight;
        }
        if (!ends) continue;
        const Operand& first = instr.operands[0];
        if (index == 1 && first.role == Operand::Role::Def && operand.role == Operand::Role::Use &&
            leader(first.vreg) != leader(operand.vreg))
            web.feeds = first.vreg;
    }
}

void Preferences::note_survivors(const Instr& instr, BlockId id, const LiveSet& survivors) {
    constexpr double kLikely = 0.25; // of the times that a value is made

    const RegSet disturbed = instr.clobbers | fixed_registers(instr);
    if (disturbed == 0 || instr.has(kNeverReturns)) return;
    const Weight weight = function_.blocks[id].weight;
    for (const auto [vreg, distance] : survivors.values()) {
        if (distance >= kOnlyHandlers) continue;
        if (instr.is_full_call())
            web_of(vreg).calls_crossed += weight;
        else if (weight.exceeds(function_.blocks[function_[vreg].block].weight * kLikely))
            web_of(vreg).disturbed |= disturbed & ~kept_places(function_, instr, vreg);
    }
}

} // namespace aotc::mir
