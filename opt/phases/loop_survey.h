// What the phases that move work out of loops need to know. A survey is stale once an edge changes, so a phase
// either plans for all loops before it changes any, or makes a new survey after each.
#pragma once

#include "opt/analysis/aliasing.h"
#include "opt/analysis/loop_shape.h"
#include "opt/analysis/prover.h"
#include "opt/analysis/weights.h"

namespace aotc {

// An estimate of the registers that a loop leaves free.
struct SpareRegisters {
    int integers;
    int floats;
    bool has_calls; // which are not rare, so that few registers are of use

    int& operator[](Type type) { return uses_float_register(type) ? floats : integers; }
};

class LoopSurvey {
public:
    explicit LoopSurvey(Function& function);

    Function& function;
    const Dominators dominators;
    const Loops loops;
    const Aliasing aliasing;
    const BlockWeights weights; // only if there are loops

    // Shares of a loop's trips.
    static constexpr double kWarm = 0.1;
    static constexpr double kHot = 0.5;

    [[nodiscard]] bool runs_on_share(const Loop& loop, Block block, double share) const {
        return weights[block].exceeds(weights[loop.header] * share);
    }
    [[nodiscard]] bool is_outside(const Loop& loop, Value value) const {
        return !loops.contains(loop, function[value].block);
    }
    [[nodiscard]] llvm::SmallVector<Block, 2> entries(const Loop& loop) const {
        return entries_of(function, loops, loop);
    }
    [[nodiscard]] Weight entry_weight(const Loop& loop) const;
    [[nodiscard]] SpareRegisters spare_registers(const Loop& loop) const;

    // Whether the Load may run just before the loop, even if the loop would never have reached it. `is_checked` says
    // that its base will have passed a CheckNull by then.
    bool can_load_early(const Loop& loop, Value load, bool is_checked = false);

private:
    [[nodiscard]] bool has_location(const Loop& loop, Value object, const Inst& load) const;

    std::optional<Prover> prover_;
};

// Drops what the instruction says of its value or its object, which may have rested on a test that no longer comes
// first.
void forget_claims(Inst& speculated);

// A block in the header's region that only leads to it, and through which the loop is always entered.
Block make_preheader(Function& function, Block header, llvm::ArrayRef<Block> entries);

} // namespace aotc
