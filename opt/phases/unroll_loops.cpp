// A hot loop with a small, constant number of trips gives way to that many copies of its body, in which the counter is
// a constant.
#include "opt/phases/phases.h"

#include "opt/ir/known.h"
#include "opt/phases/block_copier.h"
#include "opt/phases/loop_trips.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr unsigned kMostTrips = 16;
constexpr unsigned kMostCost = 160; // of all the copies
constexpr unsigned kMostUnprofiledCost = 48;

struct Unrolling {
    Counter counter;
    unsigned passes;
};

// Of a phi or a phi plus a constant, on the first trip.
std::optional<int64_t> first_value(const LoopTrips& trips, Value value, Block entry) {
    const Function& function = trips.function;
    if (trips.is_header_phi(value))
        return function.constant_bits(function.operand(value, function.predecessor_index(trips.loop.header, entry)));
    if (function[value].op != Op::Add) return std::nullopt;
    const std::optional<int64_t> start = first_value(trips, function.operand(value, 0), entry);
    const std::optional<int64_t> added = function.constant_bits(function.operand(value, 1));
    return start && added ? std::optional(int32_t(*start + *added)) : std::nullopt;
}

std::optional<Unrolling> plan_unrolling(LoopSurvey& survey, const Loop& loop) {
    const Function& function = survey.function;
    const auto entries = survey.entries(loop);
    if (entries.size() != 1) return std::nullopt;
    LoopTrips trips(survey, loop);
    const std::optional<Counter> counter = trips.find_counter();
    if (!counter) return std::nullopt;
    const std::optional<int64_t> start = first_value(trips, counter->value, entries[0]);
    const std::optional<int64_t> limit = function.constant_bits(counter->limit);
    if (!start || !limit) return std::nullopt;

    unsigned cost = 0;
    for (const Block block : loop.blocks) cost += cost_of_copying(function, block);
    const unsigned most =
        std::min(kMostTrips, (function.profiled_calls ? kMostCost : kMostUnprofiledCost) / std::max(cost, 1U));
    for (unsigned passes = 0; passes < most; ++passes) {
        const int64_t value = int32_t(*start + passes * counter->step);
        const std::optional<bool> goes_on = decide(counter->condition, {value, value}, {*limit, *limit});
        if (!goes_on) break;
        if (!*goes_on) return Unrolling{*counter, passes};
    }
    return std::nullopt;
}

// Peels every trip but the last, which is the original without its way round.
bool unroll(LoopSurvey& survey, const Loop& loop) {
    const std::optional<Unrolling> plan = plan_unrolling(survey, loop);
    if (!plan) return false;
    Function& function = survey.function;
    const auto& [counter, passes] = *plan;
    BlockCopier copier(function);
    auto entries = survey.entries(loop);
    for (unsigned pass = 0; pass < passes; ++pass) {
        copier.copy(loop.blocks, entries);
        const Block inside = counter.exit.inside;
        function.keep_only_successor(copier.last_copy(counter.block),
                                     inside == loop.header ? inside : copier.last_copy(inside));
        entries.clear();
        for (const Block latch : loop.latches) entries.push_back(copier.last_copy(latch));
    }
    function.keep_only_successor(counter.block, counter.exit.outside);
    copier.finish();
    return true;
}

} // namespace

Changes unroll_loops(Function& function) {
    using namespace change;
    return (change::Loops | Flow | Values | Constants | Memory | Uses).when(change_hot_loops(function, unroll));
}

} // namespace aotc
