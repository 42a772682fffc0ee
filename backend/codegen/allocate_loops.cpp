// Decides what the registers hold at a loop's header, so that loads and stores happen before the loop and not in it.
// If the loop needs more registers than there are, or more that outlive its calls, the values that it uses least start
// in memory. The others are loaded ahead.
#include "backend/codegen/allocator.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {

struct Allocator::LoopCandidate {
    enum class Seat : uint8_t { Memory, Any, CalleeSaved };

    VReg vreg;
    Phi* phi = nullptr;
    Reg present = kNoReg;
    Weight worth; // of having it in a register
    Weight calls_crossed;
    Seat seat = Seat::Any;
    Reg given = kNoReg;
};

struct Allocator::LoopLoad {
    Weight entries;
    Weight calls;
    BlockPressure pressure; // of its frequent blocks
};

// Also adds up `uses_in_loop` for the values that are live at the header.
Allocator::LoopLoad Allocator::measure_loop() {
    constexpr double kFrequent = 0.1; // of the trips

    const MachineBlock& header = function_.blocks[block_];
    LoopLoad load;
    for (const auto [from, weight] : llvm::zip(header.predecessors, inflows_[block_]))
        if (from < block_) load.entries += weight;
    for (const LiveValue value : live_in_.values()) state(value.vreg).uses_in_loop = Weight();
    for (const Phi& phi : header.phis)
        state(phi.result.vreg).uses_in_loop = state(preferences_.leader(phi.result.vreg)).web_in_loop = Weight();

    for (const BlockId id : function_.loops[header.loop].blocks) {
        const MachineBlock& block = function_.blocks[id];
        for (const Instr& instr : block.instrs) {
            for (const Operand& operand : instr.operands) {
                state(operand.vreg).uses_in_loop += block.weight;
                state(preferences_.leader(operand.vreg)).web_in_loop += block.weight;
            }
        }
        const BlockPressure& pressure = preferences_.pressure(id);
        load.calls += block.weight * pressure.calls;
        if (!block.weight.exceeds(header.weight * kFrequent)) continue;
        for (uint32_t index = 0; index < kClasses; ++index) {
            load.pressure.peak[index] = std::max(load.pressure.peak[index], pressure.peak[index]);
            load.pressure.across_calls[index] =
                std::max(load.pressure.across_calls[index], pressure.across_calls[index]);
        }
    }
    return load;
}

void Allocator::enter_loop(uint32_t heaviest) {
    MachineBlock& header = function_.blocks[block_];
    const LoopLoad load = measure_loop();

    llvm::SmallVector<LoopCandidate, 24> candidates;
    for (Phi& phi : header.phis) {
        const VReg vreg = phi.result.vreg;
        if (phi.result.next_use == kDead) continue;
        const Web& web = preferences_.web(vreg);
        // In memory it would also be stored whenever it changes. Later phis may carry it on to its uses.
        const Weight own = state(vreg).uses_in_loop * 2;
        const Weight shared = state(preferences_.leader(vreg)).web_in_loop;
        candidates.push_back({vreg, &phi, input_register(phi, heaviest), shared.exceeds(own) ? shared : own,
                              web.calls_crossed.exceeds(load.calls) ? load.calls : web.calls_crossed});
    }
    for (const auto [vreg, distance] : live_in_.values()) {
        const ValueState& value = state(vreg);
        if (distance >= kOnlyHandlers) continue;
        candidates.push_back({vreg, nullptr, value.registers ? first_of(value.registers) : kNoReg,
                              value.uses_in_loop * (function_.is_constant(vreg) ? 0.5 : 1), load.calls});
    }
    llvm::sort(candidates, [](const LoopCandidate& a, const LoopCandidate& b) {
        return std::tuple(b.worth.rank(), a.present == kNoReg, a.vreg) <
               std::tuple(a.worth.rank(), b.present == kNoReg, b.vreg);
    });
    for (uint32_t index = 0; index < kClasses; ++index) ration(candidates, load, index);
    seat(candidates, load);

    release_all(occupied_);
    for (const LoopCandidate& candidate : candidates) {
        if (candidate.given == kNoReg) {
            if (candidate.phi) candidate.phi->result.location = home(candidate.vreg);
            continue;
        }
        candidate.phi ? define(candidate.phi->result, candidate.given) : occupy(candidate.given, candidate.vreg);
        state(preferences_.leader(candidate.vreg)).customary = candidate.given;
    }
    loop_registers_[header.loop] = occupied_;
}

// The candidates come worthiest first.
void Allocator::ration(llvm::MutableArrayRef<LoopCandidate> all, const LoopLoad& load, uint32_t register_class) {
    using Seat = LoopCandidate::Seat;
    constexpr int kAlwaysSaved = 3; // however many short lives cross the loop's calls

    const RegSet registers = usable_ & registers_.allocatable[register_class];
    auto candidates = llvm::make_filter_range(all, [&](const LoopCandidate& candidate) {
        return class_of(function_[candidate.vreg].type) == register_class;
    });

    int excess = int(load.pressure.peak[register_class]) - std::popcount(registers);
    const Weight trips = function_.blocks[block_].weight;
    for (LoopCandidate& candidate : llvm::reverse(candidates)) {
        if (excess <= 0) break;
        if (candidate.phi && candidate.worth.exceeds(trips)) continue;
        candidate.seat = Seat::Memory;
        --excess;
    }

    const auto crosses_calls = [&](const LoopCandidate& candidate) {
        return candidate.calls_crossed.exceeds(load.entries * 0.5);
    };
    const int saved = std::popcount(registers & registers_.callee_saved);
    const int short_lives =
        int(load.pressure.across_calls[register_class]) - int(llvm::count_if(candidates, crosses_calls));
    int seats = std::clamp(saved - short_lives, std::min(saved, kAlwaysSaved), saved);
    for (LoopCandidate& candidate : candidates) {
        if (candidate.seat == Seat::Memory || !crosses_calls(candidate)) continue;
        const bool is_used = candidate.worth.exceeds(load.entries) && candidate.calls_crossed.exceeds(Weight(1));
        if (seats > 0 && (is_used || (bit(candidate.present) & registers_.callee_saved))) {
            candidate.seat = Seat::CalleeSaved;
            --seats;
        } else if (!candidate.worth.exceeds(candidate.calls_crossed * (candidate.phi ? 2 : 1))) {
            candidate.seat = Seat::Memory;
        }
    }
}

void Allocator::seat(llvm::MutableArrayRef<LoopCandidate> candidates, const LoopLoad& load) {
    using Seat = LoopCandidate::Seat;

    RegSet free = usable_;
    const auto give = [&](LoopCandidate& candidate, RegSet choices) {
        choices &= free & class_registers(candidate.vreg);
        if (candidate.given != kNoReg || !choices) return;
        candidate.given = first_of(choices);
        free &= ~bit(candidate.given);
    };
    for (const Seat seat : {Seat::CalleeSaved, Seat::Any}) {
        const RegSet kind = seat == Seat::CalleeSaved ? registers_.callee_saved : usable_;
        for (LoopCandidate& candidate : candidates)
            if (candidate.seat == seat)
                give(candidate, bit(candidate.present) & kind & ~preferences_.web(candidate.vreg).disturbed);
        for (LoopCandidate& candidate : candidates) {
            const bool is_unused = !candidate.phi && !candidate.worth.exceeds(load.entries);
            if (candidate.seat != seat || (is_unused && candidate.present == kNoReg)) continue;
            const RegSet calm = kind & ~preferences_.web(candidate.vreg).disturbed;
            for (const RegSet choices :
                 {calm & costless() & ~occupied_ & bit(hint_for(candidate.vreg)), calm & ~registers_.callee_saved,
                  calm & costless() & ~occupied_, calm, kind & bit(candidate.present), kind})
                give(candidate, choices);
        }
    }
}

} // namespace aotc::mir
