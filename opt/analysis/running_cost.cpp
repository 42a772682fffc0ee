// Liveness is found one value at a time, by walking back from its uses to its definition.
#include "opt/analysis/running_cost.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace aotc {
namespace {

struct Registers {
    int integers = 0;
    int floats = 0;
};

// For the values that are live into a block, with some left for those that live only within it.
constexpr Registers kAvailable{12, 13};
constexpr Registers kAvailableAcrossCalls{6, 0};
// A spilled value is not used in every block where it is live.
constexpr double kCostOfSpill = 0.5;

SideTable<Block, Registers> count_live_values(const Function& function, llvm::ArrayRef<Block> order) {
    std::vector<std::pair<Value, Block>> uses;
    for (const Block block : order) {
        for (const Value user : function[block].insts) {
            for (const auto [index, value] : llvm::enumerate(function.operands(user))) {
                const Block where = function[user].op == Op::Phi ? function[block].predecessors[index] : block;
                if (!function[value].has(effect::Floats) && function[value].block != where)
                    uses.emplace_back(value, where);
            }
        }
    }
    llvm::sort(uses);

    SideTable<Block, Registers> live(function.block_limit());
    SideTable<Block, Value> latest(function.block_limit());
    const auto count = [&](Block block, Value value) {
        ++(uses_float_register(function[value].type) ? live[block].floats : live[block].integers);
    };
    for (const Block block : order)
        for (const Value phi : function.phis(block)) count(block, phi);
    llvm::SmallVector<Block, 32> unvisited;
    for (const auto [value, where] : uses) {
        for (unvisited.push_back(where); !unvisited.empty();) {
            const Block block = unvisited.pop_back_val();
            if (block == function[value].block || std::exchange(latest[block], value) == value) continue;
            count(block, value);
            unvisited.append(function[block].predecessors);
        }
    }
    return live;
}

} // namespace

Weight running_cost(const Function& function) {
    const std::vector<Block> order = function.reverse_post_order();
    const SideTable<Block, Registers> live = count_live_values(function, order);
    const BlockWeights weights = block_weights(function);
    Weight cost;
    for (const Block block : order) {
        int instructions = 0;
        Registers available = kAvailable;
        for (const Value value : function[block].insts) {
            const Op op = function[value].op;
            instructions += op != Op::Phi && op != Op::Jump;
            if (is_call(op)) available = kAvailableAcrossCalls;
        }
        const int spilled =
            std::max(live[block].integers - available.integers, 0) + std::max(live[block].floats - available.floats, 0);
        cost += weights[block] * (instructions + spilled * kCostOfSpill);
    }
    return cost;
}

} // namespace aotc
