// All that the shared code generator knows of a machine and its calling convention.
#pragma once

#include "backend/codegen/code_buffer.h"
#include "backend/codegen/gc_info.h"
#include "backend/codegen/mir.h"

#include <memory>
#include <span>

namespace llvm {
class raw_ostream;
}

namespace aotc::mir {

class InstrBuilder;
class Selector;

struct RegisterFile {
    std::array<RegSet, kClasses> allocatable; // a method that needs the frame pointer for itself takes it out
    RegSet callee_saved;
    Reg stack_pointer;
    Reg frame_pointer;
    std::array<std::span<const Reg>, kClasses> results;
    Reg link = kNoReg;         // takes the return address of a call, if the stack does not
    uint32_t saved_width = 16; // the bytes of a vector register that a callee saves

    [[nodiscard]] RegSet all() const { return allocatable[0] | allocatable[1]; }
    [[nodiscard]] RegSet caller_saved() const { return all() & ~callee_saved; }
    // Whether a method that makes this call must first have saved its own return address and aligned the stack. A call
    // that never returns sees to both itself.
    [[nodiscard]] bool needs_frame_for(const Instr& instr) const {
        return instr.opcode == Opcode::Call && !instr.has(kNeverReturns) && (!instr.has(kLeaf) || link != kNoReg);
    }
};

struct CallPlan {
    struct Argument {
        Reg reg = kNoReg;
        uint32_t offset = 0; // in the outgoing area, if it has no register
    };

    llvm::SmallVector<Argument, 8> arguments;
    uint32_t stack_size = 0;

    [[nodiscard]] bool is_all_in_registers() const {
        return llvm::none_of(arguments, [](Argument place) { return place.reg == kNoReg; });
    }
};

// Writes one method's instructions into a CodeBuffer, whose first labels are those of the blocks.
class Encoder {
public:
    virtual ~Encoder() = default;

    // Anything but a Jump, EnterTry or Branch. `flags_live` says that the condition flags must survive it. Returns how
    // many machine instructions it took.
    virtual uint32_t encode(const MachineBlock& block, const Instr& instr, bool flags_live) = 0;
    virtual void begin_block(const MachineBlock& block) = 0;
    virtual void jump(Label to) = 0;
    // Of a Branch, whose own condition may have been negated.
    virtual uint32_t branch(const Instr& instr, uint8_t condition, Label to) = 0;
    virtual void nop() = 0;
    // Writes the rare paths of instructions in the body or funclet that ends here.
    virtual void end_part() = 0;
};

class Target {
public:
    Target(const RegisterFile& registers, const BranchFormat& branches, GcFormat gc_format = {})
        : registers(registers), branches(branches), gc_format(gc_format) {}
    virtual ~Target() = default;

    const RegisterFile& registers;
    const BranchFormat& branches;
    const GcFormat gc_format;

    [[nodiscard]] virtual CallPlan plan_call(llvm::ArrayRef<Type> arguments) const = 0;
    [[nodiscard]] CallPlan plan_call_with(const Function& ir, llvm::ArrayRef<Value> arguments) const {
        llvm::SmallVector<Type, 8> types;
        for (const Value argument : arguments) types.push_back(ir[argument].type);
        return plan_call(types);
    }
    // The bytes from the caller's stack pointer down to the frame pointer, and down to the last saved register. A depth
    // of 0 puts the frame pointer at the bottom, where the prologue leaves the stack pointer.
    [[nodiscard]] virtual uint32_t frame_pointer_depth() const = 0;
    [[nodiscard]] virtual uint32_t saved_area_size(const Frame& frame) const = 0;
    // Whether unwind info can describe a prologue that is not at the start of the method.
    [[nodiscard]] virtual bool can_delay_prologue() const { return true; }
    // The allocatable registers that the prologue changes. No argument is in one, but a later value may be.
    [[nodiscard]] virtual RegSet prologue_scratch(const Frame&) const { return 0; }

    // Whether a plain Load or Store is one machine instruction, so that the roots at its fault can be reported.
    [[nodiscard]] virtual bool has_single_accesses() const { return false; }

    // Whether a floating value can be stored with no register.
    [[nodiscard]] virtual bool stores_directly(const Inst& constant) const = 0;

    // Selects what Selector leaves: arithmetic, memory, guards, Branch and Switch.
    virtual void select(Selector& selector, Value value) const = 0;
    // Gives a call, whose arguments it has, the operand that says where it goes.
    virtual void select_callee(Selector& selector, InstrBuilder call, Value code) const = 0;
    // Adds what native code expects beyond its arguments.
    virtual void complete_native_call(Selector& selector, InstrBuilder call) const = 0;

    [[nodiscard]] virtual std::unique_ptr<Encoder> encoder(const MachineFunction& function, CodeBuffer& code) const = 0;
    virtual void disassemble(const MachineCode& code, llvm::raw_ostream& out) const = 0;
};

} // namespace aotc::mir
