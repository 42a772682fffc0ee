#include "opt/phases/tidy.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr size_t kTwinsSought = 16; // among the phis just before, which keeps the search linear

Value sole_input(Function& function, Value phi) {
    Value sole = Value::None;
    for (const Value operand : function.operands(phi)) {
        if (operand == phi || operand == sole) continue;
        if (sole != Value::None) return Value::None;
        sole = operand;
    }
    return sole;
}

Value find_twin(Function& function, Value phi, llvm::ArrayRef<Value> earlier) {
    const llvm::ArrayRef<Value> operands = function.operands(phi);
    for (const Value other : earlier.take_back(kTwinsSought))
        if (function[other].op == Op::Phi && function[other].type == function[phi].type &&
            function.operands(other).equals(operands))
            return other;
    return Value::None;
}

} // namespace

std::vector<Block> prune_and_order(Function& function) {
    std::vector<Block> order = function.reverse_post_order();
    size_t in_use = 0;
    for (const Block block : function.all_blocks()) in_use += !function[block].insts.empty();
    if (in_use != order.size()) function.remove_unreachable_blocks();
    return order;
}

Changes remove_needless_phis(Function& function, Block block) {
    const llvm::ArrayRef<Value> insts = function[block].insts;
    Changes changes;
    for (const auto [position, phi] : llvm::enumerate(insts)) {
        if (function[phi].is_gone()) continue;
        if (function[phi].op != Op::Phi) break;
        Value same = sole_input(function, phi);
        if (same == Value::None) same = find_twin(function, phi, insts.take_front(position));
        if (same == Value::None) continue;
        function.replace(phi, same);
        changes |= change_of(function, phi, {.op = Op::Phi});
    }
    return changes;
}

Changes remove_needless_phis(Function& function, llvm::ArrayRef<Block> order) {
    for (Changes changes;;) {
        Changes latest;
        for (const Block block : order) latest |= remove_needless_phis(function, block);
        if (!latest) return changes;
        changes |= latest;
    }
}

} // namespace aotc
