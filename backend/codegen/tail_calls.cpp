// To the optimizer a tail call is an ordinary one, whose results find their way to a Return. Here that way is cut: the
// call ends its block, with a Return that has no operands and gives no code of its own.
#include "backend/codegen/stages.h"
#include "opt/ir/builder.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {

void end_blocks_at_tail_calls(Function& function) {
    for (uint32_t index = 1; index < function.block_limit(); ++index) {
        const auto block = Block(index);
        auto& insts = function[block].insts;
        auto* call = llvm::find_if(
            insts, [&](Value value) { return is_call(function[value].op) && (function[value].flags & kTail); });
        if (call == insts.end()) continue;
        function.remove_successors(block);
        for (const Value value : llvm::make_range(call + 1, insts.end())) function.remove(value);
        Builder(function, block).append({.op = Op::Return});
    }
}

} // namespace aotc::mir
