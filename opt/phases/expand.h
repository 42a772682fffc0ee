// For phases that replace one instruction with several, or with a piece of flow graph.
#pragma once

#include "opt/ir/builder.h"

namespace aotc {

// A call and its Results, or any other instruction alone.
using InstGroup = llvm::ArrayRef<Value>;

// Builds the block anew, in one pass. `expand` sees each group, with the builder just before it, and may go on into new
// blocks; what it does not replace or remove is then kept. The block's edges leave from wherever the builder ends up.
void expand_block(Function& function, Block block, llvm::function_ref<void(Builder&, InstGroup)> expand);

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
