// Code that works out ahead of a loop how many trips it makes and what its values will be. Such arithmetic wraps, as
// the loop's own does.
#pragma once

#include "opt/ir/builder.h"
#include "opt/phases/loop_trips.h"

namespace aotc {

// A chain of tests on the way into a loop. Each that fails leads straight to `fallback`, a block that only jumps to the
// header. The caller ends the chain's last block.
class LoopPrologue {
public:
    // The preheader is the loop's only way in.
    LoopPrologue(LoopTrips& trips, Block preheader);

    const Block fallback;
    Builder builder;
    llvm::SmallVector<Block, 8> tests; // the blocks that lead to `fallback`
    // The loop's loads that `first` has made again, each with what it gave.
    llvm::SmallVector<std::pair<Value, Value>, 4> early_loads;

    void require(Value test, float probability = kNearlySure);
    // What a value is on the first trip. It must depend on nothing in the loop but invariants and the header's phis.
    Value first(Value value);
    // The I64 number of times that the loop goes on past the counter, unless it is left by another way.
    Value count_passes(const Counter& counter);
    // As a true integer, an I64: what a linear value comes to after that many steps.
    Value after(Value value, Value steps, bool is_signed);
    // That such an I64 is an I32.
    void require_narrow(Value wide, bool is_signed);

private:
    static constexpr float kNearlySure = 0.998F;

    Value step(Value value);
    Value widen(Value value, bool is_signed);

    LoopTrips& trips_;
    Function& function_;
    llvm::SmallDenseMap<Value, Value, 16> firsts_;
    llvm::SmallDenseMap<Value, Value, 4> steps_;
};

} // namespace aotc
