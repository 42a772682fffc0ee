// How values change from one trip of an innermost loop to the next, and which exit counts its trips.
#pragma once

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
    // What each trip adds to such a phi, if that comes from outside the loop.
    [[nodiscard]] Value increment_of(Value phi) const;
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
    enum class Kind : uint8_t { Invariant, Linear, Other };

    Kind kind_of(Value value);
    Kind classify(Value value);
    std::optional<int64_t> step_from_operands(Value value);
    std::optional<Counter> counter_in(Block block);

    WriteSet writes_;
    llvm::SmallDenseMap<Value, Kind, 32> kinds_;
    llvm::SmallDenseMap<Value, std::optional<int64_t>, 8> steps_;
};

// Whether the loop holds no other, and a copy of it could stand beside it.
bool is_plain_inner_loop(const LoopSurvey& survey, const Loop& loop);

// Offers each frequent loop of that kind to `change`, which returns whether it did; if so, the survey is made again.
bool change_hot_loops(Function& function, llvm::function_ref<bool(LoopSurvey&, const Loop&)> change);

} // namespace aotc
