// Finds registers for one instruction: for its uses, for the values that must outlive what it destroys, for its fixed
// uses, and last for its results, which may take the registers of uses that die.
#include "backend/codegen/allocator.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {

using Demand = Operand::Demand;
using Role = Operand::Role;

struct Allocator::Constraints {
    RegSet fixed_uses = 0;
    RegSet destroyed = 0; // by the instruction itself
    RegSet forbidden = 0; // to uses that are not fixed
};

void Allocator::allocate(Instr& instr) {
    Constraints constraints{.destroyed = instr.clobbers};
    for (const Operand& operand : instr.operands) {
        (operand.is_def() ? constraints.destroyed : constraints.fixed_uses) |= bit(operand.fixed);
        if (operand.is_use()) state(operand.vreg).next_use = operand.next_use;
    }
    constraints.forbidden = constraints.fixed_uses | (instr.opcode == Opcode::Call ? 0 : constraints.destroyed);

    if (instr.opcode == Opcode::EnterTry) store_for_handlers();
    if (instr.has(kCommutes)) commute(instr);
    const RegSet in_use = place_uses(instr, constraints);
    if (constraints.fixed_uses | constraints.destroyed) rescue_survivors(instr, constraints);
    if (constraints.fixed_uses) place_fixed_uses(instr);
    place_defs(instr, constraints, in_use);
    out_.push_back(std::move(instr));
}

void Allocator::store_for_handlers() {
    for (const Successor edge : llvm::drop_begin(function_.blocks[block_].successors))
        for (const LiveValue value : liveness_.live_in(edge.to))
            if (state(value.vreg).registers) store(value.vreg);
}

// The operand whose register becomes the result's should be one that dies, and the other may stay in memory.
void Allocator::commute(Instr& instr) {
    Operand& left = instr.operands[1];
    Operand& right = instr.operands[2];
    const RegSet hint = bit(hint_for(instr.operands[0].vreg));
    const auto merit = [&](const Operand& use) {
        const RegSet registers = state(use.vreg).registers;
        if (use.next_use == kDead && registers) return (registers & hint) ? 3 : 2;
        return (registers != 0) != (left.demand == Demand::Tied) ? 1 : 0;
    };
    if (merit(right) <= merit(left)) return;
    std::swap(left.vreg, right.vreg);
    std::swap(left.next_use, right.next_use);
    instr.condition ^= instr.has(kReadsFlags);
}

// The registers whose values no register keeps across the instruction.
RegSet Allocator::must_leave_for(const Instr& instr) const {
    RegSet leaving = 0;
    for (const Reg reg : Each(instr.is_full_call() ? occupied_ : 0)) {
        const Type type = function_[held_[reg]].type;
        if (is_gc(type) ? instr.has(kEvictsReferences) : size_of(type) > registers_.saved_width) leaving |= bit(reg);
    }
    return leaving;
}

void Allocator::rescue_survivors(const Instr& instr, const Constraints& constraints) {
    RegSet lost = constraints.destroyed | constraints.fixed_uses;
    for (const Operand& use : instr.operands)
        if (use.is_use() && (state(use.vreg).registers & bit(use.fixed) & ~constraints.destroyed))
            lost &= ~bit(use.fixed);
    const RegSet leaving = must_leave_for(instr);
    lost |= leaving;

    llvm::SmallVector<VReg, 16> endangered;
    for (const Reg reg : Each(lost & occupied_)) {
        const ValueState& value = state(held_[reg]);
        if (value.next_use != kDead && !(value.registers & ~lost) && reg == first_of(value.registers))
            endangered.push_back(held_[reg]);
    }
    llvm::sort(endangered,
               [&](VReg a, VReg b) { return std::pair(state(a).next_use, a) < std::pair(state(b).next_use, b); });

    for (const VReg vreg : endangered) {
        const auto is_kept_as_operand = [&](const Operand& use) {
            return use.is_use() && use.vreg == vreg && (bit(use.fixed) & ~constraints.destroyed);
        };
        if (llvm::any_of(instr.operands, is_kept_as_operand)) continue;
        const RegSet free = (leaving & state(vreg).registers) ? 0 : class_registers(vreg) & ~occupied_ & ~lost;
        if (const Reg refuge = refuge_for(vreg, free, instr.is_full_call()); refuge != kNoReg)
            copy_into(refuge, vreg);
        else
            store(vreg);
    }
}

Reg Allocator::refuge_for(VReg vreg, RegSet free, bool across_call) {
    const ValueState& value = state(vreg);
    if (function_.is_constant(vreg) || (!value.is_dirty && value.next_use >= position_ + kFarAway)) return kNoReg;
    const bool is_frequent = function_.blocks[block_].weight.exceeds(Weight(2));
    if (across_call ? !repays_saving(preferences_.web(vreg)) : !is_frequent) free &= costless();
    return free ? pick_free(vreg, free) : kNoReg;
}

// A value that is wanted again soon is better loaded, if that pushes no other out.
bool Allocator::reads_from_memory(const Operand& use, RegSet allowed) {
    if (use.demand != Demand::Anywhere || state(use.vreg).registers) return false;
    if (function_.is_constant(use.vreg) && !is_float(function_[use.vreg].type)) return false;
    constexpr uint32_t kSoon = 8;
    return use.next_use > position_ + kSoon || !(allowed & class_registers(use.vreg) & costless() & ~occupied_);
}

// Returns the registers that the uses take.
RegSet Allocator::place_uses(Instr& instr, const Constraints& constraints) {
    const RegSet allowed = ~constraints.forbidden;
    RegSet in_use = 0;
    bool has_tied = false;
    for (Operand& use : instr.operands) {
        if (!use.is_use() || use.demand == Demand::Fixed) continue;
        has_tied |= use.demand == Demand::Tied;
        if (const RegSet present = state(use.vreg).registers & allowed) {
            use.location = first_of(present);
            in_use |= bit(use.location);
        }
    }
    for (Operand& use : instr.operands) {
        if (!use.is_use() || use.demand == Demand::Fixed || use.demand == Demand::Tied || use.location != kNowhere)
            continue;
        if (instr.opcode == Opcode::KeepAlive || reads_from_memory(use, allowed)) {
            use.location = home(use.vreg);
            continue;
        }
        if (!(state(use.vreg).registers & allowed)) copy_into(take_register(use.vreg, allowed & ~in_use), use.vreg);
        use.location = first_of(state(use.vreg).registers & allowed);
        in_use |= bit(use.location);
    }
    if (has_tied) {
        place_tied_use(instr, allowed, in_use);
        in_use |= bit(instr.operands[1].location);
    }
    return in_use | constraints.fixed_uses;
}

// Leaves the operand in a register that can be overwritten.
void Allocator::place_tied_use(Instr& instr, RegSet allowed, RegSet in_use) {
    Operand& use = instr.operands[1];
    const VReg result = instr.operands[0].vreg;
    ValueState& value = state(use.vreg);
    const RegSet present = value.registers & allowed;
    const bool is_spare = use.next_use == kDead || (use.next_use >= kOnlyHandlers && !value.is_dirty);
    if (present && (is_spare || !std::has_single_bit(value.registers))) {
        use.location = first_of(present);
        return;
    }
    // With no other register to be had, the operand itself may be the best value to give up.
    const RegSet candidates = allowed & class_registers(result) & (~in_use | present);
    if (present && !(candidates & ~occupied_) && (bit(pick_victim(candidates)) & present)) {
        store(use.vreg);
        use.location = first_of(present);
        return;
    }
    // If the result belongs where the operand is, the operand moves aside.
    const bool steps_aside = present & bit(state(preferences_.leader(result)).customary);
    const Reg reg = take_register(steps_aside ? use.vreg : result, allowed & ~in_use & ~present);
    copy_into(reg, use.vreg);
    use.location = steps_aside ? first_of(present) : reg;
}

void Allocator::place_fixed_uses(Instr& instr) {
    ParallelMove moves(function_, held_, costless(), ~occupied_);
    for (Operand& use : instr.operands) {
        if (!use.is_use() || use.demand != Demand::Fixed) continue;
        ValueState& value = state(use.vreg);
        use.location = use.fixed;
        if (!value.registers) value.is_dirty = false;
        moves.add(use.fixed, use.vreg, (value.registers & bit(use.fixed)) ? use.fixed : source_of(use.vreg), use.vreg);
    }
    moves.write(out_);
    for (const Operand& use : instr.operands) {
        if (!use.is_use() || use.demand != Demand::Fixed) continue;
        release_all(bit(use.fixed));
        occupy(use.fixed, use.vreg);
    }
}

// If an argument of the next call is wanted in the register of a value that must leave for that call anyway, the value
// leaves now.
void Allocator::vacate_argument(const Operand& def, RegSet taken) {
    const Reg wanted = preferences_.web(def.vreg).wanted;
    if (next_call_ >= function_.blocks[block_].instrs.size() || def.next_use > next_call_ ||
        !(bit(wanted) & occupied_ & registers_.caller_saved()))
        return;
    const VReg holder = held_[wanted];
    if (state(holder).next_use <= next_call_ || state(holder).next_use == kDead) return;
    const RegSet free = class_registers(holder) & registers_.callee_saved & ~occupied_ & ~taken;
    if (state(holder).registers == bit(wanted))
        if (const Reg refuge = refuge_for(holder, free, true); refuge != kNoReg) copy_into(refuge, holder);
    evict(wanted);
}

void Allocator::place_defs(Instr& instr, const Constraints& constraints, RegSet in_use) {
    RegSet taken = constraints.destroyed;
    for (Operand& def : instr.operands) {
        if (def.role != Role::EarlyDef) continue;
        define(def, take_register(def.vreg, ~(in_use | taken)));
        taken |= bit(def.location);
    }

    RegSet going = constraints.destroyed;
    for (const Operand& use : instr.operands) {
        if (!use.is_use()) continue;
        const ValueState& value = state(use.vreg);
        if (use.next_use == kDead || (use.next_use >= kOnlyHandlers && !value.is_dirty)) release_all(value.registers);
        if (use.demand == Demand::Tied) going |= bit(use.location);
    }
    going |= must_leave_for(instr);
    for (const Reg reg : Each(going & occupied_)) evict(reg);

    for (const auto [index, def] : llvm::enumerate(instr.operands)) {
        if (def.role != Role::Def) continue;
        const bool is_tied = index == 0 && instr.operands.size() > 1 && instr.operands[1].demand == Demand::Tied;
        if (def.demand == Demand::Register && !is_tied) vacate_argument(def, in_use | taken);
        if (def.demand == Demand::Home)
            def.location = home(def.vreg);
        else if (def.demand == Demand::Fixed || is_tied)
            define(def, is_tied ? Reg(instr.operands[1].location) : def.fixed);
        else
            define(def, take_register(def.vreg, ~taken, in_use));
    }
    for (const Operand& def : instr.operands)
        if (def.is_def() && def.next_use == kDead) release_all(state(def.vreg).registers);
}

} // namespace aotc::mir
