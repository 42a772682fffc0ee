// The code generator's stress modes. Each changes only choices that must not matter to what the code does.
#include "backend/codegen/stages.h"
#include "backend/codegen/target.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <random>

namespace aotc::mir {
namespace {

using Random = std::mt19937_64;

// Up to `count` registers of the set.
RegSet draw(RegSet set, uint32_t count, Random& random) {
    llvm::SmallVector<Reg, 32> registers;
    for (const Reg reg : Each(set)) registers.push_back(reg);
    llvm::shuffle(registers.begin(), registers.end(), random);
    RegSet drawn = 0;
    for (const Reg reg : llvm::ArrayRef(registers).take_front(count)) drawn |= bit(reg);
    return drawn;
}

// From far below what is cold to what deserves alignment.
double any_magnitude(Random& random) { return std::ldexp(1.0, int(random() % 20) - 12); }

void scramble_weights(MachineFunction& function, Random& random) {
    for (MachineBlock& block : function.blocks) {
        block.weight = Weight(any_magnitude(random));
        float sum = 0;
        for (Successor& edge : block.successors) sum += edge.probability = float(any_magnitude(random));
        for (Successor& edge : block.successors) edge.probability /= sum;
    }
}

// The body and each funclet stay together, behind their entries.
void shuffle_blocks(MachineFunction& function, Random& random) {
    const auto is_entry = [&](BlockId id) { return function.blocks[id].is_entry(); };
    for (auto entry = function.layout.begin(); entry != function.layout.end();) {
        const auto next = std::find_if(entry + 1, function.layout.end(), is_entry);
        llvm::shuffle(entry + 1, next, random);
        entry = next;
    }
}

} // namespace

RegSet draw_few_registers(const Target& target, uint64_t seed) {
    // Together, just what the most demanding instruction needs.
    constexpr uint32_t kCallerSaved = 3;
    constexpr uint32_t kCalleeSaved = 2;

    const RegisterFile& registers = target.registers;
    Random random(seed);
    RegSet drawn = 0;
    for (const RegSet of_class : registers.allocatable) {
        drawn |= draw(of_class & ~registers.callee_saved, kCallerSaved, random);
        drawn |= draw(of_class & registers.callee_saved & ~bit(registers.frame_pointer), kCalleeSaved, random);
    }
    return drawn;
}

void lay_out_blocks_at_random(MachineFunction& function, uint64_t seed) {
    Random random(seed);
    scramble_weights(function, random);
    // Copied tails and aligned loops depend on the order that they were made for.
    const bool for_speed = random() % 2 == 0;
    if (!for_speed) function.least_hot.reset();
    lay_out_blocks(function);
    if (!for_speed) shuffle_blocks(function, random);
}

} // namespace aotc::mir
