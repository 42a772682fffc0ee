// How values change from one trip of an innermost loop to the next, and code that works out ahead of the loop how many
// trips it makes and what the values will be. All such arithmetic wraps, as the loop's own does.
#pragma once

#include "opt/ir/builder.h"
#include "opt/phases/loop_survey.h"

namespace aotc {

// An exit that every trip passes: the loop goes on while `value`, an I32 that changes by `step`, stands in the
// condition to the invariant `limit`.
struct Counter {
    Block block;
    LoopExit exit;
    Value value;
    int64_t step;
    Condition condition;
    Value limit;
};

// An address that is an invariant base plus an extended I32 times the size of the access.
struct Element {
    Value base;
    Value index;
    Op extension;
};

class LoopTrips {
public:
    LoopTrips(LoopSurvey& survey, const Loop& loop);

    LoopSurvey& survey;
    const Loop& loop;
    Function& function;

    // Whether it is the same on every trip, and can be computed before the loop once its objects are known not to be
    // null.
    bool is_invariant(Value value);
    // Whether it is invariant, or an I32 that changes by an invariant amount.
    bool is_linear(Value value);
    std::optional<int64_t> constant_step(Value value);
    // What a phi of the header gets from the latches, if they agree.
    [[nodiscard]] Value next_of(Value phi) const;
    // Of a Load or a Store, if its index is linear.
    std::optional<Element> element_of(Value access);
    // By how many elements the second is always ahead, if that is plain to see.
    [[nodiscard]] std::optional<int64_t> distance(const Element& from, const Element& to) const;
    // The last of them in a trip.
    std::optional<Counter> find_counter();

    [[nodiscard]] bool is_header_phi(Value value) const {
        return function[value].op == Op::Phi && function[value].block == loop.header;
    }
    // By the block weights.
    [[nodiscard]] double usual_trips() const { return survey.weights[loop.header] / survey.entry_weight(loop); }

private:
    friend class LoopPrologue;
    enum class Kind : uint8_t { Invariant, Linear, Other };

    Kind kind_of(Value value);
    Kind classify(Value value);
    std::optional<int64_t> step_from_operands(Value value);
    [[nodiscard]] Value increment_of(Value phi) const;
    std::optional<Counter> counter_in(Block block);

    WriteSet writes_;
    llvm::SmallDenseMap<Value, Kind, 32> kinds_;
    llvm::SmallDenseMap<Value, std::optional<int64_t>, 8> steps_;
};

// Whether the loop holds no other, and a copy of it could stand beside it.
bool is_plain_inner_loop(const LoopSurvey& survey, const Loop& loop);

// Offers each frequent loop of that kind to `change`, which returns whether it did; if so, the survey is made again.
bool change_hot_loops(Function& function, llvm::function_ref<bool(LoopSurvey&, const Loop&)> change);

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
