// Small repairs that several phases need before or after their own work.
#pragma once

#include "opt/ir/function.h"
#include "opt/phases/changes.h"

namespace aotc {

// The reachable blocks in reverse post-order, having emptied the others.
std::vector<Block> prune_and_order(Function& function);

// Replaces the block's phis that merge only one value, or the same values as another phi. The block must be reachable.
Changes remove_needless_phis(Function& function, Block block);
// The same for all the blocks, until none is left.
Changes remove_needless_phis(Function& function, llvm::ArrayRef<Block> order);

} // namespace aotc
