// How often each block runs, derived from the probabilities of the edges.
#pragma once

#include "opt/ir/function.h"

namespace aotc {

class Dominators;
class Loops;

// Executions for each call of the method, so the call itself is 1. Weights are multiplied, divided and summed, but
// never offset by a constant, and `exceeds` is their one comparison.
class Weight {
public:
    constexpr Weight() = default;
    constexpr explicit Weight(double per_call) : per_call_(per_call) {}

    [[nodiscard]] constexpr double per_call() const { return per_call_; }
    [[nodiscard]] constexpr bool exceeds(Weight other) const { return per_call_ > other.per_call_ * kTolerance; }
    [[nodiscard]] constexpr bool is_cold() const { return Weight(kCold).exceeds(*this); }
    // Orders as the weights do, but only their first few significant bits count: a key for sorting.
    [[nodiscard]] uint32_t rank() const;

    constexpr Weight& operator+=(Weight other) { return *this = *this + other; }
    friend constexpr Weight operator+(Weight a, Weight b) { return Weight(a.per_call_ + b.per_call_); }
    friend constexpr Weight operator*(Weight a, double factor) { return Weight(a.per_call_ * factor); }
    friend constexpr double operator/(Weight a, Weight b) { return a.per_call_ / b.per_call_; }

private:
    static constexpr double kTolerance = 1.001;
    static constexpr double kCold = 0.01;

    double per_call_ = 0;
};

// How many there are in the code, of instructions or uses, however often they run.
enum class Count : uint32_t {};

// The one scale between the two: for size, each occurrence counts as if it ran once for each call.
constexpr Weight kWeightOfOccurrence{1};

// What `count` things in a block of the given weight amount to. Speed ranks by how frequent, and size by how many.
constexpr Weight significance(Goal goal, Weight frequency, Count count = Count(1)) {
    return (goal == Goal::Speed ? frequency : kWeightOfOccurrence) * index_of(count);
}

using BlockWeights = SideTable<Block, Weight>;

BlockWeights block_weights(const Function& function);
BlockWeights block_weights(const Function& function, const Dominators& dominators, const Loops& loops);
// The weight of the edges from those predecessors to the block.
Weight flow_into(const Function& function, const BlockWeights& weights, Block block,
                 llvm::ArrayRef<Block> predecessors);

} // namespace aotc
