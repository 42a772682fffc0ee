#include "opt/ir/rewrite_uses.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

void rewrite_phi_operands(Function& function, Block from, const UseRewriter& rewriter) {
    for (const Edge& edge : function[from].successors)
        for (const Value phi : function.phis(edge.to)) {
            Value& operand = function.operands(phi)[function.predecessor_index(edge.to, from)];
            operand = rewriter.operand(operand);
        }
}

} // namespace

void rewrite_uses(Builder& builder, llvm::ArrayRef<Block> blocks, const UseRewriter& rewriter) {
    Function& function = builder.function;
    bool has_begun = false;
    for (const Block block : blocks) {
        builder.block = block;
        // The phis stay, as a block may be its own successor.
        auto& insts = function[block].insts;
        const size_t phi_count = function.phis(block).size();
        const auto rest = llvm::to_vector(llvm::drop_begin(insts, phi_count));
        insts.truncate(phi_count);
        for (const Value value : rest) {
            const Inst& inst = function[value];
            builder.attribute_to(inst);
            if (inst.op != Op::Param && !std::exchange(has_begun, true)) rewriter.begin();
            if (inst.has(effect::Terminates)) rewrite_phi_operands(function, block, rewriter);
            for (Value& operand : function.operands(value)) operand = rewriter.operand(operand);
            if (rewriter.stays(value)) builder.keep(value);
        }
    }
    function.sweep();
}

} // namespace aotc
