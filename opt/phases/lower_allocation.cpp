#include "opt/phases/lower_allocation.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/type_desc.h"
#include "opt/phases/expand.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr double kLeastRate = 1e-5;                    // executions for each IL instruction of training
constexpr uint32_t kLargestArray = 4096;               // bytes; the buffer is about twice that
constexpr uint32_t kLargestObject = 64 * kPointerSize; // TryAllocate has a bit for each word
constexpr size_t kMostWords = 3;                       // each takes a register
constexpr size_t kLongestSearch = 32;                  // instructions
constexpr float kRefill = 0.005F;

bool can_be_inline(const Inst& inst) {
    const TypeDesc* type = inst.type_desc();
    return inst.op == Op::NewArray || (!type->finalizer() && type->instance_size() <= kLargestObject);
}

// The stores of references that can move up to the New: their values exist by then, and nothing sees the object first.
llvm::SmallVector<Value, 3> initializing_stores(const Function& function, Value object,
                                                llvm::ArrayRef<Value> following) {
    llvm::SmallVector<Value, 3> stores;
    llvm::SmallVector<int64_t, 8> written;
    following = following.take_front(kLongestSearch);
    const int64_t end = function[object].type_desc()->instance_size() - kPointerSize; // less the header
    const auto is_inside = [&](int64_t offset) {
        return offset >= layout::kFirstField && offset < end && offset % kPointerSize == 0;
    };
    for (const Value value : following) {
        const Inst& inst = function[value];
        const llvm::ArrayRef<Value> operands = function.operands(value);
        if (inst.has(effect::Orders) || stores.size() == kMostWords) break;
        if (!llvm::is_contained(operands, object)) continue;
        if (inst.op != Op::Store || operands[1] == object || inst.place != Place::Field) break;
        if (inst.access() != Access::Ref || !is_inside(inst.number)) continue;
        const bool is_first = !llvm::is_contained(written, inst.number);
        written.push_back(inst.number);
        if (is_first && !function[operands[1]].has(effect::Floats) && !llvm::is_contained(following, operands[1]))
            stores.push_back(value);
    }
    std::ranges::sort(stores, {}, [&](Value store) { return function[store].number; });
    return stores;
}

Value call_allocator(Builder& builder, const Symbol* table, Value length) {
    const TypeDesc* type = table->type;
    llvm::SmallVector<Value, 3> operands{builder.function.address(table)};
    std::string_view helper = type->finalizer() ? "RhpNewFinalizable" : "RhpNewFast";
    if (length != Value::None) {
        helper = type->element()->size() == kPointerSize ? "RhpNewPtrArrayFast" : "RhpNewArrayFast";
        operands.push_back(length);
    }
    operands.push_back(builder.function.address(builder.function.runtime->symbols.external(helper)));
    return builder.append({.op = Op::CallNative, .type = Type::Ref, .flags = kNotNull}, operands);
}

// `operands` are those of TryAllocate. The builder goes on where it has failed.
void try_buffer(Builder& builder, Join& done, const Symbol* table, llvm::ArrayRef<Value> operands, uint64_t words) {
    const Value object = builder.append(
        {.op = Op::TryAllocate, .type = Type::Ref, .number = int64_t(words), .subject = table}, operands);
    done.arrive_if(builder.compare(Condition::Ne, object, builder.null()), 1 - kRefill, object);
}

void try_array(Builder& builder, Join& done, const Symbol* table, Value length) {
    const TypeDesc* type = table->type;
    const uint32_t element = type->element()->size();
    Join slow(builder);
    slow.arrive_if(builder.compare(Condition::Above, length, builder.i64(kLargestArray / element)), kRefill);
    const Value unrounded = builder.binary(Op::Add, builder.binary(Op::Mul, length, builder.i64(element)),
                                           builder.i64(type->instance_size() + kPointerSize - 1));
    const Value bytes = builder.binary(Op::And, unrounded, builder.i64(-int64_t(kPointerSize)));
    try_buffer(builder, done, table, {bytes, length}, 1U << (layout::kLength / kPointerSize));
    slow.finish();
}

} // namespace

AllocationLowering::AllocationLowering(const Function& function) {
    if (function.goal != Goal::Speed || function.profiled_calls == 0.0) return;
    std::optional<BlockWeights> weights;
    const auto is_frequent = [&](Block block) {
        if (!weights) weights = block_weights(function);
        const Weight weight = (*weights)[block];
        return function.profiled_calls ? (weight * *function.profiled_calls).exceeds(Weight(kLeastRate))
                                       : weight.exceeds(Weight(1)); // in a loop
    };
    for (uint32_t index = 1; index < function.block_limit(); ++index) {
        const llvm::ArrayRef<Value> insts = function[Block(index)].insts;
        for (const auto [place, value] : llvm::enumerate(insts)) {
            const Inst& inst = function[value];
            if (!inst.has(effect::Allocates) || !can_be_inline(inst) || !is_frequent(Block(index))) continue;
            frequent_[value] =
                inst.op == Op::New ? initializing_stores(function, value, insts.drop_front(place + 1)) : Stores();
        }
    }
}

Value AllocationLowering::lower(Builder& builder, Value allocation) const {
    Function& function = builder.function;
    const TypeDesc* type = function[allocation].type_desc();
    const Symbol* table = function.runtime->symbols.get(SymbolKind::Constructible, type);
    const Value length = function[allocation].op == Op::NewArray ? function.operand(allocation, 0) : Value::None;
    const auto found = frequent_.find(allocation);
    if (found == frequent_.end()) return call_allocator(builder, table, length);

    const Stores& stores = found->second;
    Join done(builder);
    if (length != Value::None) {
        try_array(builder, done, table, length);
    } else {
        llvm::SmallVector<Value, 4> operands{builder.i64(type->instance_size())};
        uint64_t words = 0;
        for (const Value store : stores) {
            operands.push_back(function.operand(store, 1));
            words |= uint64_t(1) << (function[store].number / kPointerSize);
        }
        try_buffer(builder, done, table, operands, words);
    }
    const Value refilled = call_allocator(builder, table, length);
    for (const Value store : stores) {
        builder.append(function[store], {refilled, function.operand(store, 1)});
        function.remove(store);
    }
    const Value object = done.finish(refilled, Type::Ref)[0];
    function[object].flags |= kNotNull;
    return object;
}

} // namespace aotc
