// What the tests on random functions share.
#pragma once

#include "opt/ir/builder.h"
#include "opt/ir/printer.h"
#include "testsuite/unit/interpreter.h"

#include <doctest/doctest.h>

#include <bit>
#include <cmath>
#include <random>

namespace aotc::testing {

class Dice {
public:
    explicit Dice(uint64_t seed) : engine_(seed) {}

    uint64_t below(uint64_t limit) { return engine_() % limit; }
    bool one_in(uint64_t n) { return below(n) == 0; }
    template <typename T> T pick(std::initializer_list<T> items) { return items.begin()[below(items.size())]; }

    // Mostly the numbers at which rules change their minds.
    int64_t bits(Type type) {
        if (is_float(type)) {
            const double x = one_in(3)
                                 ? double(bits(Type::I64)) / 2
                                 : pick({0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -4.0, 0.1, 3e9, 1e19, HUGE_VAL, std::nan("")});
            return type == Type::F32 ? std::bit_cast<int32_t>(float(x)) : std::bit_cast<int64_t>(x);
        }
        const uint64_t power = uint64_t(1) << (one_in(2) ? pick({7, 8, 15, 16, 31, 32, 63}) : below(64));
        const auto number = pick<uint64_t>({0, 1, ~0UL, below(40), 8 * below(9), power, power - 1, -power, power + 1,
                                            engine_(), engine_() >> below(64)});
        return type == Type::I32 ? int32_t(number) : int64_t(number);
    }

private:
    std::mt19937_64 engine_;
};

inline Value add_parameter(Builder& builder, Type type) {
    builder.function.parameters.push_back(type);
    return builder.append({.op = Op::Param, .type = type, .number = int64_t(builder.function.parameters.size() - 1)});
}

inline void require_agreement(const Function& before, const Function& after, llvm::ArrayRef<int64_t> arguments,
                              const Heap& heap = {}) {
    const Execution expected = interpret(before, arguments, heap);
    const Execution found = interpret(after, arguments, heap);
    if (expected != found)
        FAIL(to_string(before), to_string(after), "given ", Execution{arguments.vec()}.to_string(), "\nthe first ",
             expected.to_string(), "\nthe second ", found.to_string());
}

// Unfolded expressions, which often share operands, as the rules need them to.
class Expressions {
public:
    Expressions(Function& function, Dice& dice) : builder_(function), dice_(dice) {
        for (const Type type : {Type::I32, Type::I32, Type::I64, Type::I64, Type::F32, Type::F64})
            made_.push_back(add_parameter(builder_, type));
    }

    void finish() {
        const Type type = dice_.pick({Type::I32, Type::I32, Type::I32, Type::I64, Type::I64, Type::F32, Type::F64});
        builder_.function.results = {type};
        builder_.append({.op = Op::Return}, any(type, 4));
    }

private:
    Value any(Type type, int depth) {
        if (depth > 0 && !dice_.one_in(5))
            return made_.emplace_back(is_float(type) ? real(type, depth - 1) : integer(type, depth - 1));
        if (dice_.one_in(4)) return constant(type);
        for (;;)
            if (const Value old = made_[dice_.below(made_.size())]; builder_.type_of(old) == type) return old;
    }
    Value constant(Type type) { return builder_.function.constant(type, dice_.bits(type)); }
    Value second(Type type, int depth) { return dice_.one_in(2) ? constant(type) : any(type, depth); }
    Value make(Op op, Type type, llvm::ArrayRef<Value> operands, uint64_t detail = 0) {
        return builder_.append({.op = op, .type = type, .detail = uint8_t(detail)}, operands);
    }
    Value binary(Op op, Type type, Type from, int depth, uint64_t detail = 0) {
        return make(op, type, {any(from, depth), second(from, depth)}, detail);
    }
    Type some_integer() { return dice_.pick({Type::I32, Type::I64}); }
    Type some_float() { return dice_.pick({Type::F32, Type::F64}); }

    Value integer(Type type, int depth) {
        using enum Op;
        switch (dice_.below(12)) {
        case 0:
        case 1: return binary(dice_.pick({Add, Add, Sub, Sub, Mul}), type, type, depth);
        case 2:
        case 3: return binary(dice_.pick({And, And, Or, Xor}), type, type, depth);
        case 4:
        case 5:
            return make(dice_.pick({Shl, Shr, UShr, RotateLeft}), type, {any(type, depth), second(Type::I32, depth)});
        case 6:
            return make(dice_.pick({Neg, Neg, Not, ByteSwap, PopCount, LeadingZeros, TrailingZeros}), type,
                        any(type, depth));
        case 7: {
            const int64_t divisor = dice_.bits(type);
            return make(
                dice_.pick({Div, UDiv, Rem, URem}), type,
                {any(type, depth), builder_.function.constant(type, divisor == 0 || divisor == -1 ? 2 : divisor)});
        }
        case 8: return make(Select, type, {any(Type::I32, depth), second(type, depth), second(type, depth)});
        default: return type == Type::I32 ? narrow(depth) : wide(depth);
        }
    }
    Value narrow(int depth) {
        using enum Op;
        switch (dice_.below(10)) {
        case 0:
            return binary(dice_.pick({AddOverflows, SubOverflows, MulOverflows, UMulOverflows}), Type::I32,
                          some_integer(), depth);
        case 1:
        case 2: return make(Extend, Type::I32, any(Type::I32, depth), dice_.below(4));
        case 3:
        case 4: return make(Narrow, Type::I32, any(Type::I64, depth));
        case 5: return make(dice_.pick({FloatToInt, FloatToUInt}), Type::I32, any(some_float(), depth));
        default:
            return binary(Compare, Type::I32, dice_.one_in(5) ? some_float() : some_integer(), depth,
                          dice_.below(dice_.pick({2, 10})));
        }
    }
    Value wide(int depth) {
        using enum Op;
        if (dice_.one_in(8)) return binary(dice_.pick({MulHigh, UMulHigh}), Type::I64, Type::I64, depth);
        if (dice_.one_in(8)) return make(dice_.pick({FloatToInt, FloatToUInt}), Type::I64, any(some_float(), depth));
        return make(dice_.pick({SignExtend, ZeroExtend}), Type::I64, any(Type::I32, depth));
    }
    Value real(Type type, int depth) {
        using enum Op;
        switch (dice_.below(4)) {
        case 0: return binary(dice_.pick({Add, Sub, Mul, Div}), type, type, depth);
        case 1: return make(dice_.pick({Neg, Abs, Sqrt, Floor, Ceiling, Truncate, Round}), type, any(type, depth));
        case 2: return make(dice_.pick({IntToFloat, UIntToFloat}), type, any(some_integer(), depth));
        default: return make(FloatResize, type, any(type == Type::F32 ? Type::F64 : Type::F32, depth));
        }
    }

    Builder builder_;
    Dice& dice_;
    std::vector<Value> made_;
};

// Ends the block with a switch whose arms are equally likely.
inline void build_switch(Builder& builder, const SwitchTable& table, Value index, llvm::ArrayRef<Block> arms) {
    auto& tables = builder.function.switch_tables;
    tables.push_back(table);
    builder.append({.op = Op::Switch, .number = int64_t(tables.size() - 1)}, index);
    for (const Block arm : arms) builder.function.add_edge(builder.block, arm, 1 / float(arms.size()));
}

// A try with one or two handlers. `sequence` builds statements that nest at most as deep as it is told.
inline void build_random_try(Builder& builder, Dice& dice, int depth, llvm::function_ref<void(int)> sequence,
                             llvm::function_ref<Value()> test) {
    using enum RegionKind;
    Function& function = builder.function;
    const Block entry = builder.block;
    const Block exit = builder.new_block();
    builder.append({.op = Op::EnterTry, .number = int64_t(function.regions.size())});
    for (const RegionKind kind : dice.pick<std::vector<RegionKind>>(
             {{Try, Catch}, {Try, Fault}, {Try, Filter, FilteredCatch}, {Try, Fault, Catch}})) {
        builder.block = function.add_block(function.add_region(kind, function[entry].region));
        function.add_edge(entry, builder.block, kind == Try ? 1 : 0);
        if (kind != Try) builder.append({.op = Op::HandlerEntry, .type = kind == Fault ? Type::Void : Type::Ref});
        sequence(kind == Filter ? 0 : depth);
        if (kind == Filter)
            builder.append({.op = Op::EndFilter}, test());
        else
            builder.append({.op = kind == Try ? Op::Jump : kind == Fault ? Op::EndFault : Op::LeaveCatch});
        if (kind != Filter && kind != Fault) function.add_edge(builder.block, exit);
    }
    builder.block = exit;
}

} // namespace aotc::testing
