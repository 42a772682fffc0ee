#include "opt/ir/builder.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/runtime.h"
#include "opt/ir/fold.h"

namespace aotc {

Value Builder::emit(const Inst& inst, llvm::ArrayRef<Value> operands) {
    Candidate candidate{inst, llvm::SmallVector<Value, 4>(operands)};
    for (Value& operand : candidate.operands) operand = function.resolve(operand);
    if (const std::optional<Value> folded = fold(*this, candidate)) return *folded;
    return append(candidate.inst, candidate.operands);
}

Value Builder::append(const Inst& inst, llvm::ArrayRef<Value> operands) {
    const Value value = function.create(inst, operands);
    function[value].il_offset = il_offset;
    function[value].frame = frame;
    keep(value);
    return value;
}

void Builder::keep(Value value) {
    function[value].block = block;
    function[block].insts.push_back(value);
}

Value Builder::binary(Op op, Value a, Value b) {
    if (op == Op::Add && is_gc(type_of(b))) std::swap(a, b);
    Type type = type_of(a);
    if (is_gc(type_of(b)))
        type = Type::I64;
    else if (is_gc(type))
        type = Type::ByRef;
    return emit({.op = op, .type = type}, {a, b});
}

Value Builder::compare(Condition condition, Value a, Value b) {
    return emit({.op = Op::Compare, .type = Type::I32, .detail = uint8_t(condition)}, {a, b});
}

Value Builder::select(Value test, Value if_true, Value if_false) {
    const Type type = type_of(if_true) == type_of(if_false) ? type_of(if_true) : Type::ByRef;
    return emit({.op = Op::Select, .type = type}, {test, if_true, if_false});
}

Value Builder::extend(Access small, Value a) {
    return emit({.op = Op::Extend, .type = Type::I32, .detail = uint8_t(small)}, a);
}

namespace {

Inst memory_inst(Op op, Type type, Access access, const Location& location) {
    return {.op = op,
            .type = type,
            .detail = uint8_t(access),
            .place = location.place,
            .flags = location.flags,
            .number = location.offset,
            .subject = location.field};
}

} // namespace

Value Builder::load(Access access, const Location& from) {
    return emit(memory_inst(Op::Load, aotc::type_of(access), access, from), from.base);
}

void Builder::store(Access access, const Location& to, Value value) {
    emit(memory_inst(Op::Store, Type::Void, access, to), {to.base, value});
}

Value Builder::method_table_of(Value object) {
    return load(Access::I64, {object, layout::kMethodTable, Place::Immutable});
}

Value Builder::length_of(Value array_or_string) {
    return load(Access::I32, {array_or_string, layout::kLength, Place::Immutable});
}

Value Builder::call(const MethodDesc* method, Type result, llvm::ArrayRef<Value> arguments) {
    return emit({.op = Op::Call, .type = result, .subject = method}, arguments);
}

Value Builder::call(Helper helper, Type result, llvm::ArrayRef<Value> arguments) {
    return call(function.runtime->helper(helper), result, arguments);
}

void Builder::jump(Block to) {
    append({.op = Op::Jump});
    function.add_edge(block, to);
}

void Builder::branch(Value test, Block if_true, Block if_false, float probability_true) {
    append({.op = Op::Branch}, test);
    function.add_edge(block, if_true, probability_true);
    function.add_edge(block, if_false, 1 - probability_true);
}

void Builder::end_unreachable() {
    append({.op = Op::Unreachable});
    block = new_block();
}

} // namespace aotc
