// Drops a move that gives a register what it still has from a like move, earlier in the block or in its only
// predecessor. Most are constants that were put before each of several branches to one merge.
#include "backend/codegen/stages.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {
namespace {

struct Copy {
    Location to;
    Location from;
    Type type;
    Value constant;

    bool operator==(const Copy&) const = default;
};
using Copies = llvm::SmallVector<Copy, 4>;

// Returns whether the instruction is needless.
bool step(const MachineFunction& function, const Instr& instr, Copies& copies) {
    // The collector does not update a copy that it takes for dead.
    if (instr.roots_before != kNone) llvm::erase_if(copies, [](const Copy& copy) { return is_gc(copy.type); });
    if (instr.is_silent()) return false;
    std::optional<Copy> made;
    if (instr.opcode == Opcode::Move && is_register(instr.operands[0].location)) {
        const Operand& source = instr.operands[1];
        const VRegData& value = function[source.vreg];
        made = {instr.operands[0].location, source.location, value.type,
                source.location == kNowhere ? value.constant : Value::None};
        if (llvm::is_contained(copies, *made)) return true;
    }
    if (instr.opcode == Opcode::Call || instr.opcode == Opcode::BuildFrame || instr.clobbers != 0) copies.clear();
    for (const Operand& def : instr.operands)
        if (def.is_def())
            llvm::erase_if(copies,
                           [&](const Copy& copy) { return copy.to == def.location || copy.from == def.location; });
    if (made) copies.push_back(*made);
    return false;
}

} // namespace

void drop_repeated_moves(MachineFunction& function) {
    std::vector<uint32_t> ways_in(function.blocks.size());
    for (const BlockId id : function.layout) {
        for (const Successor edge : function.blocks[id].successors) ++ways_in[edge.to];
        for (const Instr& instr : function.blocks[id].instrs)
            if (instr.opcode == Opcode::Guard) ++ways_in[instr.immediate];
    }
    std::vector<Copies> at_start(function.blocks.size());
    for (const BlockId id : function.layout) {
        MachineBlock& block = function.blocks[id];
        Copies& copies = at_start[id];
        for (Instr& instr : block.instrs)
            if (step(function, instr, copies)) instr.operands[1].location = instr.operands[0].location;
        for (const Successor edge : block.successors)
            if (ways_in[edge.to] == 1 && !function.blocks[edge.to].is_entry()) at_start[edge.to] = copies;
    }
}

} // namespace aotc::mir
