// An invariant guard that follows a store, an exit or another guard cannot move before the loop, as it would throw too
// soon. But once a copy of the first trip has run, every invariant instruction that is on every trip has been done:
// the guard has passed, the load has its value, and the exit was not taken.
#include "opt/phases/phases.h"

#include "opt/phases/block_copier.h"
#include "opt/phases/loop_survey.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace aotc {
namespace {

constexpr unsigned kLargestLoop = 96;
constexpr unsigned kCostForEachSaving = 16; // what may be copied to take one guard, load or exit out of the loop
constexpr double kFewestTrips = 4;
constexpr double kFewestProfiledRuns = 1e-5; // of the header, for each IL instruction of training

struct Peeling {
    const Loop* loop;
    llvm::SmallSetVector<Value, 8> done; // by the first trip, for all
    llvm::SmallVector<std::pair<Block, Block>, 2> only_edges;
};

// What plain hoisting can take out is no reason to peel. An InitClass also keeps every load in the loop.
unsigned saving_of(const Inst& inst) {
    constexpr unsigned kInitClass = 4;
    if (inst.op == Op::InitClass) return kInitClass;
    return inst.op == Op::Load || inst.has(effect::Throws) ? 1 : 0;
}

class Planner {
public:
    explicit Planner(const LoopSurvey& survey) : survey_(survey), function_(survey.function) {}

    std::optional<Peeling> plan(const Loop& loop) const {
        if (!llvm::all_of(loop.blocks, [&](Block block) { return can_copy(loop, block); })) return std::nullopt;
        const unsigned cost = cost_of_copying_all(function_, loop.blocks);
        if (cost > kLargestLoop) return std::nullopt;

        Peeling peeling{&loop};
        const unsigned savings = find_invariants(peeling);
        if (savings * kCostForEachSaving < cost || !is_hot(loop)) return std::nullopt;
        return peeling;
    }

private:
    bool can_copy(const Loop& loop, Block block) const {
        return survey_.loops.innermost(block) == &loop && function_[block].region == function_[loop.header].region &&
               function_[function_.terminator(block)].op != Op::EnterTry;
    }

    // Beside a call on every trip, a guard or two cost nothing.
    bool is_hot(const Loop& loop) const {
        for (const Block block : loop.blocks)
            if (is_on_every_trip(survey_.dominators, loop, block) &&
                llvm::any_of(function_[block].insts, [&](Value value) { return is_call(function_[value].op); }))
                return false;
        const Weight header = survey_.weights[loop.header];
        if (!header.exceeds(survey_.entry_weight(loop) * kFewestTrips)) return false;
        return function_.profiled_calls ? *function_.profiled_calls * header.per_call() >= kFewestProfiledRuns
                                        : !header.is_cold();
    }

    unsigned find_invariants(Peeling& peeling) const {
        const Loop& loop = *peeling.loop;
        const WriteSet writes = survey_.aliasing.writes_of(loop);
        const auto is_invariant = [&](Value value) {
            return survey_.is_outside(loop, value) || peeling.done.contains(value);
        };
        unsigned savings = 0;
        for (const Block block : loop.blocks) {
            if (!is_on_every_trip(survey_.dominators, loop, block)) continue;
            for (const Value value : function_[block].insts) {
                const Inst& inst = function_[value];
                if (!llvm::all_of(function_.operands(value), is_invariant)) continue;
                if (inst.op == Op::InitClass || survey_.aliasing.repeats_alike(value, writes)) {
                    peeling.done.insert(value);
                    savings += saving_of(inst);
                } else if (const auto exit =
                               inst.op == Op::Branch ? exit_of(function_, survey_.loops, loop, block) : std::nullopt) {
                    peeling.only_edges.emplace_back(block, exit->inside);
                    ++savings;
                }
            }
        }
        return savings;
    }

    const LoopSurvey& survey_;
    Function& function_;
};

} // namespace

Changes peel_loops(Function& function) {
    if (!may_have_loops(function)) return {};
    const LoopSurvey survey(function);
    const Loops& loops = survey.loops;
    const Planner planner(survey);
    llvm::SmallVector<Peeling, 2> peelings;
    for (const Loop& loop : loops.all())
        if (std::optional<Peeling> peeling = planner.plan(loop)) peelings.push_back(std::move(*peeling));
    if (peelings.empty()) return {};

    BlockCopier copier(function);
    for (const Peeling& peeling : peelings)
        copier.copy(peeling.loop->blocks, entries_of(function, loops, *peeling.loop));
    llvm::SmallVector<std::pair<Value, Value>, 16> twins;
    for (const Peeling& peeling : peelings) {
        for (const auto [from, to] : peeling.only_edges) function.keep_only_successor(from, to);
        for (const Value value : peeling.done)
            twins.emplace_back(value, copier.twin(value, copier.last_copy(function[value].block)));
    }
    copier.finish();
    for (const auto [value, twin] : twins) {
        if (function[value].type == Type::Void)
            function.remove(value);
        else
            function.replace(value, twin);
    }
    function.sweep();
    return change::Loops | change::Flow | change::Values | change::Guards | change::Uses;
}

} // namespace aotc
