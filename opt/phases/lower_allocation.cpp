#include "opt/phases/lower_allocation.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/type_system.h"
#include "opt/analysis/frequency.h"
#include "opt/phases/expand.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr uint32_t kLargestArray = 4096;               // bytes; the buffer is about twice that
constexpr uint32_t kLargestObject = 64 * kPointerSize; // TryAllocate has a bit for each word
constexpr size_t kMostWords = 3;                       // each takes a register
constexpr size_t kLongestSearch = 32;                  // instructions
constexpr float kRefill = 0.005F;

// CoreLib makes every string by calling the runtime with the MethodTable and the length.
bool makes_string(const Function& function, Value value) {
    if (function[value].op != Op::CallNative) return false;
    const Inst& target = function[function.operands(value).back()];
    return target.op == Op::Address && target.symbol()->external_name == "RhNewString";
}

bool can_be_inline(const Function& function, Value value) {
    const Inst& inst = function[value];
    if (inst.op != Op::New) return inst.op == Op::NewArray || makes_string(function, value);
    return !inst.type_desc()->finalizer() && inst.type_desc()->instance_size() <= kLargestObject;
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
        if (inst.op != Op::Store || operands[1] == object) break;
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
        helper = type->is_string()                         ? "RhNewString"
                 : type->element()->size() == kPointerSize ? "RhpNewPtrArrayFast"
                                                           : "RhpNewArrayFast";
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
    const uint32_t element = type->is_string() ? sizeof(char16_t) : type->element()->size();
    // A string has the header before it, and a zero after it.
    const uint32_t fixed =
        type->is_string() ? kPointerSize + layout::kStringCharacters + element : type->instance_size();
    Join slow(builder);
    slow.arrive_if(builder.compare(Condition::Above, length, builder.i64(kLargestArray / element)), kRefill);
    const Value unrounded = builder.binary(Op::Add, builder.binary(Op::Mul, length, builder.i64(element)),
                                           builder.i64(fixed + kPointerSize - 1));
    const Value bytes = builder.binary(Op::And, unrounded, builder.i64(-int64_t(kPointerSize)));
    try_buffer(builder, done, table, {bytes, length}, 1U << (layout::kLength / kPointerSize));
    slow.finish();
}

} // namespace

AllocationLowering::AllocationLowering(const Function& function) {
    if (!may_have_frequent_code(function)) return;
    std::optional<BlockWeights> weights;
    for (const Block block : function.all_blocks()) {
        const llvm::ArrayRef<Value> insts = function[block].insts;
        for (const auto [place, value] : llvm::enumerate(insts)) {
            if (!can_be_inline(function, value)) continue;
            if (!weights) weights = block_weights(function);
            if (!is_frequent(function, (*weights)[block])) continue;
            frequent_[value] = function[value].op == Op::New
                                   ? initializing_stores(function, value, insts.drop_front(place + 1))
                                   : Stores();
        }
    }
}

Value AllocationLowering::lower(Builder& builder, Value allocation) const {
    Function& function = builder.function;
    const Op op = function[allocation].op;
    const TypeDesc* type =
        op == Op::CallNative ? function.runtime->types.well_known(WellKnown::String) : function[allocation].type_desc();
    const Symbol* table = function.runtime->symbols.get(SymbolKind::Constructible, type);
    const Value length = op == Op::New ? Value::None : function.operand(allocation, op == Op::NewArray ? 0 : 1);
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
