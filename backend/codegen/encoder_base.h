// What every target's Encoder reads from the machine IR in the same way.
#pragma once

#include "backend/codegen/target.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {

// `Memory` is the target's address. It starts with a `base` register and an offset, and has an `index` register.
template <typename Memory> class EncoderBase : public Encoder {
protected:
    EncoderBase(const MachineFunction& function, CodeBuffer& code)
        : function_(function), frame_(function.frame), code_(code) {}

    [[nodiscard]] Memory spill_memory(Location location) const {
        return {frame_.base, function_.spill(location).offset};
    }
    [[nodiscard]] Memory slot_memory(Slot slot, int32_t offset) const {
        return {frame_.base, frame_.offset_of(slot) + offset};
    }

    // Adds the instruction's Base and Index operands.
    static Memory with_registers(Memory memory, const Instr& instr) {
        for (const Operand& operand : instr.operands) {
            if (operand.role == Operand::Role::Base) memory.base = Reg(operand.location);
            if (operand.role == Operand::Role::Index) memory.index = Reg(operand.location);
        }
        return memory;
    }

    static Label successor_label(const MachineBlock& block, uint32_t successor) {
        return Label(block.successors[successor].to);
    }
    Label jump_table(const MachineBlock& block, const SwitchTable& table) {
        const auto label = [&](uint32_t successor) { return successor_label(block, successor); };
        return code_.jump_table(llvm::to_vector(llvm::map_range(table.cases, label)));
    }

    const MachineFunction& function_;
    const Frame& frame_;
    CodeBuffer& code_;
};

} // namespace aotc::mir
