// The register allocator. It walks the blocks once, each after the predecessors that are not behind it in a loop, and
// keeps track of what each register holds. A block starts as its heaviest predecessor ended, and the other edges pay
// for the difference, so a cold path saves and restores around its own calls at no cost to a hot one. A loop's header
// chooses afresh, by the weight of the uses inside. When registers run out, the value with the farthest use leaves; so
// a life is split wherever that helps. Preferences stand in for coalescing.
//
// Each value has one home on the stack, which never changes once written, as the code is in SSA form. A live value
// that is in no register is in its home, or is a constant. In the end it is stored either once, where it is defined, or
// wherever it had to leave, whichever weighs less.
#pragma once

#include "backend/codegen/parallel_move.h"
#include "backend/codegen/preferences.h"
#include "backend/codegen/target.h"

namespace aotc::mir {

class Allocator {
public:
    Allocator(MachineFunction& function, RegSet allowed);

    void run();

private:
    struct ValueState {
        RegSet registers = 0;
        uint32_t next_use = kDead;
        bool is_dirty = false;  // its home does not have it yet
        Reg customary = kNoReg; // of a web's leader: where its members have been
        Weight spilled;         // all its stores together
        Weight uses_in_loop;    // scratch for a loop's header
        Weight web_in_loop;     // the same for all of a leader's web
    };
    struct Holding {
        Reg reg;
        bool is_dirty;
        VReg vreg;
    };
    using Snapshot = llvm::SmallVector<Holding, 8>;
    struct Constraints;
    struct LoopCandidate;
    struct LoopLoad;

    // allocator.cpp: the state of the registers
    ValueState& state(VReg vreg) { return values_[index_of(vreg)]; }
    [[nodiscard]] RegSet class_registers(VReg vreg) const;
    [[nodiscard]] RegSet costless() const { return usable_ & (~registers_.callee_saved | function_.frame.saved); }
    Location home(VReg vreg);
    Location source_of(VReg vreg);
    void occupy(Reg reg, VReg vreg);
    void release(Reg reg);
    void release_all(RegSet set);
    void store(VReg vreg);
    void evict(Reg reg);
    void copy_into(Reg reg, VReg vreg);
    Reg hint_for(VReg vreg);
    Reg pick_free(VReg vreg, RegSet free, RegSet convenient = 0);
    Reg pick_victim(RegSet candidates);
    Reg take_register(VReg vreg, RegSet allowed, RegSet convenient = 0);
    void define(Operand& def, Reg reg);
    Snapshot snapshot();
    void place_spills();

    // allocate_instruction.cpp
    void allocate(Instr& instr);
    void commute(Instr& instr);
    [[nodiscard]] RegSet must_leave_for(const Instr& instr) const;
    void rescue_survivors(const Instr& instr, const Constraints& constraints);
    Reg refuge_for(VReg vreg, RegSet free, bool across_call);
    bool reads_from_memory(const Operand& use, RegSet allowed);
    RegSet place_uses(Instr& instr, const Constraints& constraints);
    void place_fixed_uses(Instr& instr);
    void place_tied_use(Instr& instr, RegSet allowed, RegSet in_use);
    void place_defs(Instr& instr, const Constraints& constraints, RegSet in_use);
    void vacate_argument(const Operand& def, RegSet taken);
    void store_for_handlers();

    // allocate_edges.cpp. `heaviest` and `input` are places among the predecessors of the current block.
    [[nodiscard]] const Snapshot& exit_of(uint32_t input) const {
        return exits_[function_.blocks[block_].predecessors[input]];
    }
    void enter_block();
    void inherit(uint32_t heaviest);
    void place_phis(uint32_t heaviest);
    Reg input_register(const Phi& phi, uint32_t input);
    void resolve_edge(BlockId from, size_t successor);
    void insert_on_edge(BlockId from, size_t successor, std::vector<Instr> moves);

    // allocate_loops.cpp
    void enter_loop(uint32_t heaviest);
    LoopLoad measure_loop();
    void ration(llvm::MutableArrayRef<LoopCandidate> candidates, const LoopLoad& load, uint32_t register_class);
    void seat(llvm::MutableArrayRef<LoopCandidate> candidates, const LoopLoad& load);

    MachineFunction& function_;
    const RegisterFile& registers_;
    const Liveness liveness_;
    const Preferences preferences_;
    RegSet usable_;
    std::vector<ValueState> values_;
    std::vector<Snapshot> entries_; // without the block's phis
    std::vector<Snapshot> exits_;
    std::vector<llvm::SmallVector<Weight, 2>> inflows_; // for each block, from each predecessor
    std::vector<RegSet> loop_registers_;                // what each loop's header expects

    BlockId block_ = 0;
    uint32_t position_ = 0;
    uint32_t next_call_ = 0; // its position, or the size of the block
    LiveSet live_in_;
    RegisterValues held_{};
    RegSet occupied_ = 0;
    std::vector<Instr> out_;
};

} // namespace aotc::mir
