// Chooses the edges to count. What enters a block leaves it, so the edges of any spanning tree follow from the others
// (Knuth), and the heaviest tree leaves the fewest increments. One more node stands for the outside: calls and handlers
// come from it, and returns and throws go to it.
//
// An exception from a callee, or an exit, breaks the balance. The edges from outside are always counted, so the calls
// are right even then; the flow that vanished is taken to have gone on along the tree.
#pragma once

#include "opt/ir/function.h"

namespace aotc {

struct PlannedEdge {
    enum class Source : uint8_t { Counter, BalanceOfFrom, BalanceOfTo };

    Block from, to; // Block::None is the outside
    Source source = Source::Counter;
};

// Every edge, in an order in which each is the last unknown one of the block whose balance gives it. `blocks` are the
// reachable ones. The edges' probabilities should be estimates already.
std::vector<PlannedEdge> plan_counters(const Function& function, llvm::ArrayRef<Block> blocks);

} // namespace aotc
