// Where a rare path joins a hot one, all that the hot path had established is lost: a call may have changed memory, a
// test may have been skipped. So the rare path gets a copy of the hot blocks that follow, up to the next loop's header,
// and the originals are left with hot predecessors only. Rare ways round a loop then go to a new header outside it,
// which leaves an inner loop that they do not disturb. This needs a profile, and is for the hottest code alone.
#include "opt/phases/phases.h"

#include "opt/phases/block_copier.h"
#include "opt/phases/loop_survey.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr double kLeastRate = 2e-5;   // executions of a block, for each IL instruction of training
constexpr double kRareShare = 0.08;   // of the flow into a block
constexpr double kMostDetours = 0.25; // of a loop's trips
constexpr unsigned kMostCost = 3000;

bool is_hottest(const Function& function, Weight weight) {
    return (weight * *function.profiled_calls).exceeds(Weight(kLeastRate));
}

class Splitter {
public:
    explicit Splitter(Function& function)
        : function_(function), dominators_(function), weights_(block_weights(function)),
          is_copied_(function.block_limit()) {}

    bool run() {
        unsigned cost = 0;
        for (const Block block : dominators_.reverse_post_order())
            if (cost < kMostCost && can_copy(block) && plan(block)) cost += cost_of_copying(function_, block) + 1;
        if (blocks_.empty()) return false;

        BlockCopier copier(function_);
        copier.copy(blocks_, {});
        for (const auto [from, to] : rare_edges_) {
            const Block copy = copier.last_copy(to);
            for (const Value phi : function_.phis(to))
                function_.add_operand(copier.twin(phi, copy),
                                      function_.operand(phi, function_.predecessor_index(to, from)));
            function_.redirect_edge(from, to, copy);
        }
        copier.finish();
        return true;
    }

private:
    [[nodiscard]] bool can_copy(Block block) const {
        const auto is_ordinary_way_in = [&](Block from) {
            const Op last = function_[function_.terminator(from)].op;
            return dominators_.position(from) < dominators_.position(block) && last != Op::EnterTry &&
                   last != Op::LeaveCatch;
        };
        return is_hottest(function_, weights_[block]) && function_[function_.terminator(block)].op != Op::EnterTry &&
               llvm::all_of(function_[block].predecessors, is_ordinary_way_in);
    }

    // Returns whether the block gets a copy.
    bool plan(Block block) {
        llvm::SmallVector<Block, 4> rare;
        bool follows_copy = false;
        for (const Block from : function_[block].predecessors) {
            follows_copy |= is_copied_[from];
            if ((weights_[block] * kRareShare).exceeds(flow_into(function_, weights_, block, from)))
                rare.push_back(from);
        }
        // The many small ways into an interpreter's dispatch are its usual ones.
        if (flow_into(function_, weights_, block, rare).exceeds(weights_[block] * (2 * kRareShare))) rare.clear();
        if (rare.empty() && !follows_copy) return false;
        for (const Block from : rare) rare_edges_.emplace_back(from, block);
        blocks_.push_back(block);
        return is_copied_[block] = true;
    }

    Function& function_;
    const Dominators dominators_;
    const BlockWeights weights_;
    SideTable<Block, bool> is_copied_;
    llvm::SmallVector<Block, 32> blocks_;
    llvm::SmallVector<std::pair<Block, Block>, 16> rare_edges_;
};

// A latch is a detour if it is rare, or if it is a copy: a block from `first_copy` on.
bool nest_loops(Function& function, uint32_t first_copy) {
    if (!may_have_loops(function)) return false;
    const Dominators dominators(function);
    const Loops loops(function, dominators);
    const BlockWeights weights = block_weights(function, dominators, loops);
    llvm::SmallVector<std::pair<Block, llvm::SmallVector<Block, 2>>, 4> nestings;
    for (const Loop& loop : loops.all()) {
        const Weight trips = weights[loop.header];
        if (!is_hottest(function, trips)) continue;
        auto outer = entries_of(function, loops, loop);
        const size_t entries = outer.size();
        for (const Block latch : loop.latches)
            if (index_of(latch) >= first_copy ||
                (trips * kRareShare).exceeds(flow_into(function, weights, loop.header, latch)))
                outer.push_back(latch);
        const auto is_plain = [&](Block from) { return function[function.terminator(from)].op != Op::EnterTry; };
        const Weight detours = flow_into(function, weights, loop.header, llvm::ArrayRef(outer).drop_front(entries));
        if (outer.size() > entries && outer.size() < entries + loop.latches.size() &&
            (trips * kMostDetours).exceeds(detours) && llvm::all_of(outer, is_plain))
            nestings.emplace_back(loop.header, std::move(outer));
    }
    for (const auto& [header, outer] : nestings) make_preheader(function, header, outer);
    return !nestings.empty();
}

} // namespace

Changes split_paths(Function& function) {
    if (function.profiled_calls.value_or(0) == 0 || function.goal != Goal::Speed) return {};
    const uint32_t first_copy = function.block_limit();
    const bool has_split = Splitter(function).run();
    const bool has_nested = nest_loops(function, first_copy);
    return (change::Flow | change::Loops | change::Values | change::Memory | change::Uses)
        .when(has_split || has_nested);
}

} // namespace aotc
