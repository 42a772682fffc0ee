#include "opt/phases/expand.h"

#include <utility>

namespace aotc {

void expand_block(Function& function, Block block, llvm::function_ref<void(Builder&, InstGroup)> expand) {
    const auto insts = std::exchange(function[block].insts, {});
    auto edges = std::exchange(function[block].successors, {});
    Builder builder(function, block);
    for (llvm::ArrayRef<Value> rest = insts; !rest.empty();) {
        size_t size = 1;
        while (size < rest.size() && function[rest[size]].op == Op::Result) ++size;
        const InstGroup group = rest.take_front(size);
        rest = rest.drop_front(size);

        builder.attribute_to(function[group[0]]);
        expand(builder, group);
        for (const Value value : group)
            if (!function[value].is_gone()) builder.keep(value);
    }
    if (builder.block != block)
        for (const Edge edge : edges)
            function[edge.to].predecessors[function.predecessor_index(edge.to, block)] = builder.block;
    function[builder.block].successors = std::move(edges);
}

Block Join::meeting_block() {
    if (block_ == Block::None) block_ = builder_.function.add_block(region_);
    return block_;
}

void Join::arrive(llvm::ArrayRef<Value> values) {
    builder_.jump(meeting_block());
    brought_.append(values.begin(), values.end());
}

void Join::arrive_if(Value test, float probability, llvm::ArrayRef<Value> values) {
    if (builder_.function.constant_bits(test) == 0) return;
    const Block otherwise = builder_.new_block();
    builder_.branch(test, meeting_block(), otherwise, probability);
    brought_.append(values.begin(), values.end());
    builder_.block = otherwise;
}

llvm::SmallVector<Value, 2> Join::finish(llvm::ArrayRef<Value> values, llvm::ArrayRef<Type> types) {
    if (block_ == Block::None && builder_.function[builder_.block].region == region_)
        return llvm::SmallVector<Value, 2>(values);
    arrive(values);
    return resume(types);
}

llvm::SmallVector<Value, 2> Join::resume(llvm::ArrayRef<Type> types) {
    builder_.block = meeting_block();
    llvm::SmallVector<Value, 2> phis;
    for (size_t index = 0; index < types.size(); ++index) {
        phis.push_back(builder_.append({.op = Op::Phi, .type = types[index]}));
        for (size_t at = index; at < brought_.size(); at += types.size())
            builder_.function.add_operand(phis.back(), brought_[at]);
    }
    return phis;
}

} // namespace aotc
