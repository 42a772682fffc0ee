// Appends instructions to a block, folding each one first, so that most dead code is never made.
//
// To rewrite the middle of a block, take its list of instructions, and then `keep` or replace each in turn.
#pragma once

#include "opt/ir/function.h"

namespace aotc {

enum class Helper : uint8_t;

// Where a Load or Store goes.
struct Location {
    Value base;
    int64_t offset = 0;
    Place place = Place::Unknown;
    const FieldDesc* field = nullptr;
    uint8_t flags = 0;
};

class Builder {
public:
    explicit Builder(Function& function, Block block = Function::kEntry) : function(function), block(block) {}

    Function& function;
    Block block;
    // Given to each new instruction.
    uint32_t il_offset = kNoIlOffset;
    uint32_t frame = 0;
    // Takes both from the instruction for whose sake the next ones are made.
    void attribute_to(const Inst& inst) {
        il_offset = inst.il_offset;
        frame = inst.frame;
    }

    // The instruction's value, which after folding may be another one. Value::None if it had none and folded away.
    Value emit(const Inst& inst, llvm::ArrayRef<Value> operands = {});
    // The same without folding.
    Value append(const Inst& inst, llvm::ArrayRef<Value> operands = {});
    // Appends an instruction that exists, and is in no block's list.
    void keep(Value value);

    [[nodiscard]] Type type_of(Value value) const { return function[value].type; }
    Value i32(int64_t value) { return function.constant(Type::I32, value); }
    Value i64(int64_t value) { return function.constant(Type::I64, value); }
    Value null() { return function.constant(Type::Ref, 0); }

    Value unary(Op op, Type type, Value a) { return emit({.op = op, .type = type}, a); }
    // The type follows from the operands.
    Value binary(Op op, Value a, Value b);
    Value compare(Condition condition, Value a, Value b);
    Value select(Value test, Value if_true, Value if_false);
    Value extend(Access small, Value a);
    Value offset(Value pointer, int64_t bytes) { return binary(Op::Add, pointer, i64(bytes)); }

    Value load(Access access, const Location& from);
    void store(Access access, const Location& to, Value value);
    Value method_table_of(Value object);
    Value length_of(Value array_or_string);

    void check_null(Value pointer) { emit({.op = Op::CheckNull}, pointer); }
    void throw_if(Value test, Fault fault) { emit({.op = Op::ThrowIf, .detail = uint8_t(fault)}, test); }
    Value call(const MethodDesc* method, Type result, llvm::ArrayRef<Value> arguments);
    Value call(Helper helper, Type result, llvm::ArrayRef<Value> arguments);

    // These end the block. They never fold, so that the caller knows which edges exist.
    void jump(Block to);
    void branch(Value test, Block if_true, Block if_false, float probability_true = 0.5F);

    // Follows what cannot complete. The builder goes on in a block that nothing reaches.
    void end_unreachable();
    // A block in the same region as the current one.
    Block new_block() { return function.add_block(function[block].region); }
};

} // namespace aotc
