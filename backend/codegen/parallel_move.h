// Turns moves that happen at once into a sequence. No register is set aside for this: a cycle is broken through a free
// register or a spill slot, and a move between two slots borrows a register if none is free.
#pragma once

#include "backend/codegen/mir.h"

namespace aotc::mir {

using RegisterValues = std::array<VReg, kRegisterLimit>;

class ParallelMove {
public:
    // `held` says what each register has before the moves, and need cover only `usable`. Those outside `spare` keep it,
    // unless a move goes there.
    ParallelMove(MachineFunction& function, const RegisterValues& held, RegSet usable, RegSet spare)
        : function_(function), held_(held), usable_(usable), spare_(spare & usable) {}

    void add(Location to, VReg to_value, Location from, VReg from_value, uint16_t flags = 0);
    void write(std::vector<Instr>& out);

private:
    struct Transfer {
        Location to;
        VReg to_value;
        Location from;
        VReg from_value;
        uint16_t flags = 0;
    };

    [[nodiscard]] RegSet unread_spares(Type type) const;
    void perform(const Transfer& transfer, std::vector<Instr>& out);
    void break_cycle(std::vector<Instr>& out);

    MachineFunction& function_;
    RegisterValues held_;
    RegSet usable_;
    RegSet spare_;
    llvm::SmallVector<Transfer, 8> pending_;
    llvm::SmallVector<Transfer, 2> in_place_;
    llvm::SmallDenseMap<Location, uint32_t, 16> readers_;
};

} // namespace aotc::mir
