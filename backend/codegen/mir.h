// The machine IR: one method as a target's instructions over virtual registers, still in SSA form. Register allocation
// gives each operand a location and adds moves, but keeps the virtual registers, so that GC maps follow from their
// types and the checker can follow their values.
#pragma once

#include "opt/analysis/weights.h"
#include "opt/ir/function.h"

#include <array>
#include <bit>
#include <vector>

namespace aotc::mir {

class Target;

enum class VReg : uint32_t { None };
using BlockId = uint32_t;
constexpr uint32_t kNone = UINT32_MAX;

// Registers of all classes are numbered together.
using Reg = uint8_t;
using RegSet = uint64_t;
constexpr uint32_t kRegisterLimit = 64;
constexpr Reg kNoReg = UINT8_MAX;

constexpr RegSet bit(Reg reg) { return reg == kNoReg ? 0 : RegSet(1) << reg; }
constexpr Reg first_of(RegSet set) { return Reg(std::countr_zero(set)); }

// For `for (Reg reg : Each(set))`.
struct Each {
    RegSet rest;

    [[nodiscard]] Each begin() const { return *this; }
    [[nodiscard]] static Each end() { return {0}; }
    Reg operator*() const { return first_of(rest); }
    void operator++() { rest &= rest - 1; }
    bool operator==(const Each&) const = default;
};

constexpr uint32_t kClasses = 2;
constexpr uint32_t class_of(Type type) { return uses_float_register(type) ? 1 : 0; }
// All that the collector distinguishes: Ref, ByRef, or Void for anything else.
constexpr Type gc_kind(Type type) { return is_gc(type) ? type : Type::Void; }

// A register, or a spill slot numbered from kRegisterLimit. A constant that is in no register is kNowhere.
using Location = uint32_t;
constexpr Location kNowhere = kNone;
constexpr bool is_register(Location location) { return location < kRegisterLimit; }
constexpr bool is_spill(Location location) { return location >= kRegisterLimit && location != kNowhere; }

// Distances to a next use count instructions, and unlikely edges as many.
constexpr uint32_t kFarAway = 1000;
constexpr uint32_t kOnlyHandlers = 1U << 30; // needed only in its home, by a handler
constexpr uint32_t kDead = UINT32_MAX;

struct Operand {
    enum class Role : uint8_t {
        Def,
        EarlyDef, // written before the uses are read, like a temporary
        Use,
        Base, // these two are uses by the instruction's address
        Index,
    };
    enum class Demand : uint8_t {
        Register,
        Anywhere, // a register, the value's home, or a floating-point constant's place in the pool
        Fixed,    // in `fixed`, which the instruction implies
        Tied,     // in the register of the first operand, which is a Def
        Home,     // a Def that is already in its home
    };

    VReg vreg = VReg::None;
    Role role = Role::Use;
    Demand demand = Demand::Register;
    Reg fixed = kNoReg;
    Location location = kNowhere;
    uint32_t next_use = kDead; // after this instruction, counted from the start of the block

    [[nodiscard]] bool is_def() const { return role <= Role::EarlyDef; }
    [[nodiscard]] bool is_use() const { return !is_def(); }
};

// What an address adds to its Base and Index operands.
struct Address {
    enum class Anchor : uint8_t { None, Slot, Symbol, ThreadSymbol, Constant }; // the last has a VectorConst's symbol

    Anchor anchor = Anchor::None;
    uint8_t scale = 1;
    int32_t displacement = 0;
    Slot slot{};
    const Symbol* symbol = nullptr;
};

// The instructions that every target has. A target numbers its own from FirstOfTarget.
enum class Opcode : uint16_t {
    Enter,         // the prologue of the body or a funclet; defines what arrives
    BuildFrame,    // the prologue, where shrink-wrapping has put it
    Move,          // to the first operand from the second; only the allocator makes these
    Retype,        // no code: the tied operand becomes another value
    KeepAlive,     // no code
    Statement,     // does nothing, but gives a debugger an address to stop at
    StoreArgument, // at `immediate` in the outgoing area
    Call,          // of `address.symbol` if it is direct, else through its memory or Register operand
    Guard,         // goes to the block `immediate`, which throws, if `condition` holds
    Jump,          // terminators from here on
    EnterTry,      // a Jump whose further successors are handlers
    Branch,        // to the first successor if `condition` holds, of the flags or of its operand
    Switch,        // through the IR's table number `immediate`
    Return,        // from the body or a funclet
    LeaveCatch,
    Unreachable,
    FirstOfTarget,
};

enum InstrFlag : uint16_t {
    kCommutes = 1U << 0,         // its second and third operands may change places, negating any condition
    kReadsFlags = 1U << 1,       // moves just before it must keep the condition flags
    kHasImmediate = 1U << 2,     // as its last operand
    kDirect = 1U << 3,           // Call
    kLeaf = 1U << 4,             // Call: of a routine that needs no aligned stack and keeps most registers
    kSafepoint = 1U << 5,        // Call
    kStopsThread = 1U << 6,      // Call: a waiting collection gets its turn there
    kEvictsReferences = 1U << 7, // Call: no register may hold a reference across it
    kNeverReturns = 1U << 8,     // Call
    kSpill = 1U << 9,            // Move: a store of a value to its own home
    kTailCall = 1U << 10,        // Return: jumps to `address.symbol` if it is direct, else to its last operand
    kChecksNull = 1U << 11,      // may fault where a handler of this frame needs its roots
};

struct Instr {
    Opcode opcode = Opcode::Unreachable;
    uint16_t flags = 0;
    uint8_t size = 0;      // of the operation, in bytes
    uint8_t condition = 0; // the target's number; flipping its lowest bit negates it
    int8_t memory_at = -1; // how many operands come before its memory operand, if it has one
    // Into MachineFunction::root_sets, where the thread can be stopped before the instruction and after it.
    uint32_t roots_before = kNone;
    uint32_t roots_after = kNone;
    Value origin = Value::None; // the instruction of the IR that it was selected for
    int64_t immediate = 0;
    RegSet clobbers = 0; // only a Call may have its uses in these
    Address address;
    llvm::SmallVector<Operand, 3> operands;

    [[nodiscard]] bool has(uint16_t any_flag) const { return (flags & any_flag) != 0; }
    [[nodiscard]] bool is_full_call() const { return opcode == Opcode::Call && !has(kLeaf); }
    // Whether it only tells of values, and becomes no machine code.
    [[nodiscard]] bool is_silent() const {
        return opcode == Opcode::Retype || opcode == Opcode::KeepAlive ||
               (opcode == Opcode::Move && operands[0].location == operands[1].location);
    }
};

struct Phi {
    Operand result;
    llvm::SmallVector<VReg, 2> inputs; // one for each predecessor
};

struct Successor {
    BlockId to;
    float probability;
    uint32_t input = 0; // its place among the predecessors of `to`, until registers are allocated
};

struct MachineBlock {
    std::vector<Instr> instrs;
    llvm::SmallVector<Phi, 0> phis;
    llvm::SmallVector<Successor, 2> successors;
    llvm::SmallVector<BlockId, 2> predecessors;
    Weight weight; // the significance of one instruction here
    Region region = Region::None;
    uint32_t loop = kNone;     // the innermost
    uint32_t roots_in = kNone; // into MachineFunction::root_sets, if they are known
    BlockId loop_end = kNone;  // if it is the top of a loop worth aligning: the block that follows the loop
    bool has_frame = true;     // at its start; for the entry, after its Enter

    // The body's entry and each handler's.
    [[nodiscard]] bool is_entry() const { return instrs.front().opcode == Opcode::Enter; }
};

struct MachineLoop {
    uint32_t parent = kNone;
    uint32_t depth = 1;
    llvm::SmallVector<BlockId, 8> blocks; // the header first; with those of inner loops
};

struct MachineRegion {
    Region funclet = Region::None; // the handler whose code it is part of, or None for the body
    bool in_filter = false;
    llvm::SmallVector<BlockId, 2> handlers; // of a try: their entries, in clause order
    // The entries of the handlers that may run next if an exception leaves the region. Their own regions lead on.
    llvm::SmallVector<BlockId, 2> next_handlers;
    const TypeDesc* caught = nullptr;
};

struct VRegData {
    Type type = Type::Void;
    Value constant = Value::None; // a floating value, made anew wherever it is missing
    BlockId block = kNone;        // where its life starts
    Location home = kNowhere;
};

struct SpillSlot {
    uint32_t size = kPointerSize;
    uint32_t incoming = kNone; // for a parameter passed on the stack: its offset among those
    int32_t offset = 0;        // from Frame::base
};

struct Root {
    Location location;
    Type type;

    bool operator==(const Root&) const = default;
};
using RootSet = llvm::SmallVector<Root, 6>;

constexpr int32_t kStackAlignment = 16;

struct Frame {
    bool has_frame_pointer = false;
    bool has_stack_alloc = false;
    bool has_transitions = false; // to native code
    bool has_tail_calls = false;  // that may form an endless chain

    Reg base = kNoReg;     // the frame pointer, else the stack pointer
    RegSet saved = 0;      // by the prologue, apart from the frame pointer
    uint32_t outgoing = 0; // bytes for arguments, at the stack pointer
    uint32_t spill_size = 0;
    uint32_t locals_size = 0;                         // all below the saved registers
    std::vector<std::optional<int32_t>> slot_offsets; // from `base`, for each slot that the code uses
    llvm::SmallVector<int32_t, 0> reference_words;    // in those slots, in rising order: the prologue clears them
    std::optional<Slot> reverse_transition;

    [[nodiscard]] int32_t offset_of(Slot slot) const { return *slot_offsets[index_of(slot)]; }
};

struct MachineFunction {
    MachineFunction(Function& ir, const Target& target) : ir(ir), target(target) {}

    Function& ir;
    const Target& target;
    // First the IR's blocks in reverse post-order, with each loop together; then those that code generation adds.
    std::vector<MachineBlock> blocks;
    uint32_t ir_block_count = 0;
    std::vector<MachineLoop> loops;
    std::vector<MachineRegion> regions;
    std::vector<VRegData> vregs{1};
    std::vector<SpillSlot> spills;
    std::vector<RootSet> root_sets;
    Frame frame;
    std::vector<BlockId> layout;
    std::optional<Weight> least_hot; // absent if no code is worth any bytes for its speed

    [[nodiscard]] bool is_hot(Weight weight) const { return least_hot && weight.exceeds(*least_hot); }
    VRegData& operator[](VReg vreg) { return vregs[index_of(vreg)]; }
    const VRegData& operator[](VReg vreg) const { return vregs[index_of(vreg)]; }
    [[nodiscard]] bool is_constant(VReg vreg) const { return (*this)[vreg].constant != Value::None; }
    [[nodiscard]] const SpillSlot& spill(Location location) const { return spills[location - kRegisterLimit]; }
    [[nodiscard]] const MachineRegion& region_of(const MachineBlock& block) const {
        return regions[index_of(block.region)];
    }
    [[nodiscard]] BlockId block_after(size_t place) const {
        return place + 1 < layout.size() ? layout[place + 1] : kNone;
    }
    // The IR's slots that the instruction accesses or takes the address of.
    [[nodiscard]] llvm::SmallVector<Slot, 2> slots_of(const Instr& instr) const {
        llvm::SmallVector<Slot, 2> slots;
        if (instr.address.anchor == Address::Anchor::Slot) slots.push_back(instr.address.slot);
        for (const Operand& operand : instr.operands)
            if (const Inst& made = ir[(*this)[operand.vreg].constant]; made.op == Op::SlotAddress)
                slots.push_back(made.slot());
        return slots;
    }

    VReg add_vreg(const VRegData& data) {
        vregs.push_back(data);
        return VReg(vregs.size() - 1);
    }
    Location add_spill(Type type, uint32_t incoming = kNone) {
        spills.push_back({std::max(size_of(type), kPointerSize), incoming});
        return Location(kRegisterLimit + spills.size() - 1);
    }
};

inline Instr make_move(Location to, VReg to_value, Location from, VReg from_value, uint16_t flags = 0) {
    return {.opcode = Opcode::Move,
            .flags = flags,
            .operands = {{.vreg = to_value, .role = Operand::Role::Def, .location = to},
                         {.vreg = from_value, .location = from}}};
}

} // namespace aotc::mir
