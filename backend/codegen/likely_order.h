// The reverse post-order that puts each block's likeliest successor straight after it: a depth-first walk takes that
// edge last.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <vector>

namespace aotc::mir {

// Appends the blocks that `root` reaches and that are not yet `seen`. `edges_of` gives a block's edges, the likeliest
// first.
template <typename Id, typename EdgesOf>
void append_likely_order(Id root, EdgesOf edges_of, std::vector<bool>& seen, std::vector<Id>& order) {
    llvm::SmallVector<std::pair<Id, decltype(edges_of(root))>, 16> path;
    const auto enter = [&](Id block) {
        if (seen[size_t(block)]) return;
        seen[size_t(block)] = true;
        path.emplace_back(block, edges_of(block));
    };
    const auto first = std::ssize(order);
    for (enter(root); !path.empty();) {
        if (path.back().second.empty())
            order.push_back(path.pop_back_val().first);
        else
            enter(path.back().second.pop_back_val().to);
    }
    std::reverse(order.begin() + first, order.end());
}

} // namespace aotc::mir
