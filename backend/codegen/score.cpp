// A static estimate of what one call of a method costs, without its callees, in units of a simple instruction. It is
// for comparing two versions of a method, and knows nothing of latencies or caches.
#include "backend/codegen/stages.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {
namespace {

constexpr double kMemoryAccess = 1;
constexpr double kTakenJump = 1;
constexpr double kCall = 4;
constexpr double kIndirection = 2;

double cost_of(const Instr& instr, const Frame& frame) {
    if (instr.is_silent() || instr.opcode == Opcode::Jump || instr.opcode == Opcode::EnterTry) return 0;
    // Each register that the prologue saves, the epilogue restores.
    if (instr.opcode == Opcode::Enter || instr.opcode == Opcode::BuildFrame)
        return 2 * (std::popcount(frame.saved) + (frame.locals_size != 0));
    if (instr.opcode == Opcode::Call) return kCall + (instr.has(kDirect) ? 0 : kIndirection);
    if (instr.opcode == Opcode::Switch) return 1 + kMemoryAccess + kIndirection;
    const bool touches_memory =
        instr.memory_at >= 0 || instr.opcode == Opcode::StoreArgument ||
        llvm::any_of(instr.operands, [](const Operand& operand) { return is_spill(operand.location); });
    return 1 + (touches_memory ? kMemoryAccess : 0);
}

double cost_of_leaving(const MachineBlock& block, BlockId next) {
    const Opcode last = block.instrs.back().opcode;
    if (last == Opcode::Jump || last == Opcode::EnterTry) return block.successors[0].to == next ? 0 : 1 + kTakenJump;
    double cost = 0;
    for (const Successor edge : block.successors)
        if (edge.to != next) cost += edge.probability * kTakenJump;
    return cost;
}

} // namespace

double estimate_cost(const MachineFunction& function) {
    Weight total;
    for (const auto [place, id] : llvm::enumerate(function.layout)) {
        const MachineBlock& block = function.blocks[id];
        double cost = cost_of_leaving(block, function.block_after(place));
        for (const Instr& instr : block.instrs)
            if (instr.opcode != Opcode::Enter || block.has_frame) cost += cost_of(instr, function.frame);
        total += block.weight * cost;
    }
    return total.per_call();
}

} // namespace aotc::mir
