// Loop inversion. The blocks from the header to the loop's first real test are copied for the way in, which leaves the
// originals at the end of the loop. A trip then takes one branch, and whatever is hoisted runs only if a trip does.
// The copy keeps the test's probabilities, so the body's weight stays as it was.
#include "opt/phases/phases.h"

#include "opt/analysis/loop_shape.h"
#include "opt/phases/block_copier.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr unsigned kLargestTest = 24;

struct Inversion {
    const Loop* loop;
    llvm::SmallVector<Block, 2> test; // a chain from the header; all but the last leave the loop only to throw
    Block body;
};

bool is_tested_at_end(const Function& function, const Loops& loops, const Loop& loop) {
    return llvm::any_of(loop.latches, [&](Block latch) {
        while (cost_of_copying(function, latch) == 0 && function[latch].successors.size() == 1 &&
               function[latch].predecessors.size() == 1)
            latch = function[latch].predecessors.front();
        const std::optional<LoopExit> exit = exit_of(function, loops, loop, latch);
        return exit && !is_dead_end(function, exit->outside);
    });
}

std::optional<Inversion> plan_inversion(const Function& function, const Loops& loops, const Loop& loop) {
    if (is_tested_at_end(function, loops, loop)) return std::nullopt;
    Inversion inversion{&loop, {}, loop.header};
    for (unsigned cost = 0;;) {
        const Block block = inversion.body;
        const std::optional<LoopExit> exit = exit_of(function, loops, loop, block);
        cost += cost_of_copying(function, block) + 1;
        if (!exit || exit->inside == loop.header || cost > kLargestTest) return std::nullopt;
        inversion.test.push_back(block);
        inversion.body = exit->inside;
        if (!is_dead_end(function, exit->outside)) return inversion;
        if (function[inversion.body].predecessors.size() != 1) return std::nullopt;
    }
}

} // namespace

Changes invert_loops(Function& function) {
    if (!may_have_loops(function)) return {};
    const Dominators dominators(function);
    const Loops loops(function, dominators);
    llvm::SmallVector<Inversion, 4> inversions;
    for (const Loop& loop : loops.all())
        if (std::optional<Inversion> inversion = plan_inversion(function, loops, loop))
            inversions.push_back(std::move(*inversion));
    if (inversions.empty()) return {};

    BlockCopier copier(function);
    for (const auto& [loop, test, body] : inversions) {
        llvm::SmallVector<Block, 2> entries;
        for (const Block from : function[loop->header].predecessors)
            if (!loops.contains(*loop, copier.original(from))) entries.push_back(from);
        // An inner loop that starts the body must not come to share its header with this one.
        if (llvm::any_of(function[test.back()].successors, [&](Edge edge) { return edge.to == body; }) &&
            function[body].predecessors.size() > 1)
            function.split_edge(test.back(), body);
        copier.copy(test, entries);
    }
    copier.finish();
    return change::Loops | change::Flow | change::Values | change::Uses;
}

} // namespace aotc
