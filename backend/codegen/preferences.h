// What the allocator must know ahead of its one walk over the code: which values should share a register and a home,
// which registers suit them, and how crowded each block is. Also fills in each operand's `next_use`.
#pragma once

#include "backend/codegen/liveness.h"

namespace aotc::mir {

// Values that phis connect and that are never live together. They share a home, and a register if they can.
struct Web {
    Weight defs;
    Weight uses;
    Weight calls_crossed;
    RegSet disturbed = 0; // by likely instructions, other than calls, while it is live
    Reg wanted = kNoReg;  // by the heaviest instruction that fixes its register
    Weight wanted_weight;
    VReg feeds = VReg::None; // the result of the instruction that ends its life, best made in the same register

    // The loads and stores that a callee-saved register would spare it.
    [[nodiscard]] Weight saving() const;
};

// Whether the web gains about as much from a callee-saved register as the prologue and the epilogue pay for it.
inline bool repays_saving(const Web& web) { return web.saving().exceeds(Weight(1.8)); }

struct BlockPressure {
    std::array<uint32_t, kClasses> peak{};         // values that want a register at one time
    std::array<uint32_t, kClasses> across_calls{}; // the same, at a call
    uint32_t calls = 0;
};

class Preferences {
public:
    Preferences(MachineFunction& function, const Liveness& liveness);

    // The member that stands for its web.
    [[nodiscard]] VReg leader(VReg vreg) const { return leaders_[index_of(vreg)]; }
    [[nodiscard]] const Web& web(VReg vreg) const { return webs_[index_of(leader(vreg))]; }
    [[nodiscard]] const BlockPressure& pressure(BlockId block) const { return pressure_[block]; }

private:
    Web& web_of(VReg vreg) { return webs_[index_of(leader(vreg))]; }
    void study_block(BlockId id, LiveSet& live);
    void note_operands(const Instr& instr, Weight weight);
    void note_survivors(const Instr& instr, BlockId id, const LiveSet& survivors);

    MachineFunction& function_;
    std::vector<VReg> leaders_;
    std::vector<Web> webs_;
    std::vector<BlockPressure> pressure_;
};

// For each virtual register, the leader of its web.
std::vector<VReg> find_webs(const MachineFunction& function, const Liveness& liveness);

} // namespace aotc::mir
