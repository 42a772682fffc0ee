// What a caller wants to know about a body without reading it: how large it is, whether it can be inlined, and what it
// would gain from knowing its arguments. Sizes and gains are estimates, in bytes of machine code.
#pragma once

#include "opt/ir/function.h"
#include "opt/program/value_facts.h"

namespace aotc {

struct Summary {
    // What folds away when the argument is...
    struct ParameterGains {
        uint16_t constant = 0;
        uint16_t known_object = 0; // fresh or frozen, so that its type and perhaps its fields are known
        uint16_t stack_slot = 0;
        uint16_t dispatches = 0; // not a size: how often its loops ask for the type, or for a delegate's code
    };

    uint32_t il_size = 0;
    uint32_t size = 0;
    uint32_t rare_size = 0; // the part of `size` that only unlikely paths reach
    bool returns = false;
    bool has_loop = false;
    bool has_try = false;
    bool needs_own_frame = false;
    ValueFacts result; // the first
    llvm::SmallVector<ParameterGains, 4> parameters;
};

// Both take a fresh clone, whose blocks are numbered in reverse post-order.
Summary summarize(const Function& function);
// Those behind an unlikely edge. This is much cheaper than their weights.
SideTable<Block, bool> rare_blocks(const Function& function);

uint32_t estimated_size(const Function& function, Value value);

} // namespace aotc
