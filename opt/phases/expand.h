// For phases that replace one instruction with several, or with a piece of flow graph.
#pragma once

#include "opt/ir/builder.h"

#include <llvm/ADT/DenseMap.h>

namespace aotc {

// A call and its Results, or any other instruction alone.
using InstGroup = llvm::ArrayRef<Value>;

// Builds the block anew, in one pass. `expand` sees each group, with the builder just before it, and may go on into new
// blocks; what it does not replace or remove is then kept. The block's edges leave from wherever the builder ends up.
void expand_block(Function& function, Block block, llvm::function_ref<void(Builder&, InstGroup)> expand);

// Asks `decide` about each instruction of the unchanged function, in reverse post-order, and then expands those for
// which it returned a decision, with `apply(builder, group, decision)`. Returns whether there were any.
template <class Decide, class Apply> bool decide_then_expand(Function& function, Decide decide, Apply apply) {
    llvm::SmallDenseMap<Value, typename std::invoke_result_t<Decide, Value>::value_type> decisions;
    llvm::SmallVector<Block, 8> blocks;
    for (const Block block : function.reverse_post_order()) {
        const size_t decided_before = decisions.size();
        for (const Value value : function[block].insts)
            if (auto decision = decide(value)) decisions.try_emplace(value, std::move(*decision));
        if (decisions.size() != decided_before) blocks.push_back(block);
    }
    for (const Block block : blocks) {
        expand_block(function, block, [&](Builder& builder, InstGroup group) {
            if (const auto found = decisions.find(group[0]); found != decisions.end())
                apply(builder, group, found->second);
        });
    }
    return !decisions.empty();
}

// Where several paths meet again, each bringing its own values.
class Join {
public:
    explicit Join(Builder& builder) : builder_(builder), region_(builder.function[builder.block].region) {}

    // Ends the builder's block.
    void arrive(llvm::ArrayRef<Value> values = {});
    // The builder goes on with the path on which `test` is false.
    void arrive_if(Value test, float probability, llvm::ArrayRef<Value> values = {});
    // The builder's own path arrives last. The builder goes on after the join, where the returned values hold.
    llvm::SmallVector<Value, 2> finish(llvm::ArrayRef<Value> values = {}, llvm::ArrayRef<Type> types = {});
    // The same, when the builder's path has ended.
    llvm::SmallVector<Value, 2> resume(llvm::ArrayRef<Type> types = {});

private:
    Block meeting_block();

    Builder& builder_;
    Region region_;
    Block block_ = Block::None;
    llvm::SmallVector<Value, 8> brought_; // arrival by arrival
};

} // namespace aotc
