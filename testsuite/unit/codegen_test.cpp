// Random functions, compiled with the allocation checker on and run on each machine, must do what the interpreter does.
#include "backend/codegen/codegen.h"
#include "frontend/runtime/runtime.h"
#include "opt/ir/printer.h"
#include "opt/options.h"
#include "opt/phases/phases.h"
#include "testsuite/unit/interpreter.h"
#include "testsuite/unit/machine.h"
#include "testsuite/unit/pack.h"
#include "testsuite/unit/random_ir.h"

#include <doctest/doctest.h>
#include <llvm/Support/raw_ostream.h>

#include <deque>

using namespace aotc;
using namespace aotc::testing;

namespace {

// Functions for one machine, and the interpreter's outcome for each of their runs.
class Batch {
public:
    Batch(const Machine& machine, const char* cpu)
        : machine_(machine), target_(target_facts(machine.runtime_identifier, cpu)) {}

    Function& add_function(Runtime* runtime) { return functions_.emplace_back(runtime, nullptr); }

    // Of the last function.
    void add_run(const Run& run, const Execution& expected) {
        if (trials_.size() < functions_.size())
            trials_.push_back({compile(functions_.back()), is_float(functions_.back().results[0])});
        trials_.back().runs.push_back(run);
        expected_.push_back(expected);
    }

    void check() {
        const size_t ended = run_trials(machine_, trials_);
        if (ended < trials_.size()) FAIL(describe(functions_[ended]), "crashes");
        auto expected = expected_.begin();
        for (const auto [function, trial] : llvm::zip(functions_, trials_)) {
            for (const Run& run : trial.runs) {
                if (!is_same(function.results[0], run.result, expected->results.at(0)) || run.logged != expected->calls)
                    FAIL(describe(function), "given ",
                         Execution{{run.arguments.begin(), run.arguments.end()}}.to_string(), ": ", run.result,
                         " is not ", expected->to_string());
                ++expected;
            }
        }
    }

private:
    static bool is_same(Type type, int64_t a, int64_t b) {
        const auto is_nan = [&](int64_t bits) {
            return type == Type::F32 ? std::isnan(std::bit_cast<float>(int32_t(bits)))
                                     : type == Type::F64 && std::isnan(std::bit_cast<double>(bits));
        };
        return (size_of(type) == 4 ? int32_t(a) == int32_t(b) : a == b) || (is_nan(a) && is_nan(b));
    }

    MachineCode compile(const Function& function, llvm::raw_ostream* dump = nullptr) const {
        Function copy = function.clone();
        return generate_code(copy, target_, {.verify = true}, dump);
    }

    [[nodiscard]] std::string describe(const Function& function) const {
        std::string text = to_string(function);
        llvm::raw_string_ostream out(text);
        compile(function, &out);
        return text;
    }

    const Machine& machine_;
    TargetFacts target_;
    std::deque<Function> functions_;
    std::vector<Trial> trials_;
    std::vector<Execution> expected_;
};

std::array<Batch, 3> all_batches() {
    return {Batch(kMachines[0], "x86-64-v2"), Batch(kMachines[0], "native"), Batch(kMachines[1], "armv8-a")};
}

// Many variables that live through branches, loops, tries and calls. They start as slots, which promotion turns to
// phis.
class LiveValues {
public:
    static constexpr uint32_t kParameters = 7; // and an object
    static constexpr uint32_t kArguments = 8;
    static constexpr uint32_t kTableSize = 64;

    LiveValues(Function& function, Dice& dice) : builder_(function), dice_(dice) {
        std::vector<Value> seeds;
        for (uint32_t i = 0; i < kParameters; ++i) seeds.push_back(add_parameter(builder_, Type::I64));
        const Value object = add_parameter(builder_, Type::Ref);
        table_ = function.slot_address(function.add_slot({.size = kTableSize + 16, .alignment = 8}));
        for (uint32_t offset = 0; offset < kTableSize + 16; offset += 8)
            builder_.store(Access::I64, {table_, offset}, seeds[offset / 8 % kParameters]);
        for (uint64_t count = 2 + dice.below(dice.pick({8, 50})); count > 0; --count) {
            const Type type = dice.pick({Type::I32, Type::I64, Type::I64, Type::F64});
            assign(numbers_.emplace_back(variable(type)), convert(seeds[count % kParameters], type));
        }
        for (uint64_t count = 1 + dice.below(6); count > 0; --count)
            assign(pointers_.emplace_back(variable(count == 1 || dice.one_in(2) ? Type::ByRef : Type::Ref)), object);
    }

    void finish() {
        sequence(3);
        sequence(3);
        Value sum = builder_.i64(0);
        for (const Variable& number : numbers_)
            sum = builder_.binary(Op::Add, builder_.binary(Op::Mul, sum, builder_.i64(31)),
                                  convert(read(number), Type::I64));
        for (const Variable& pointer : pointers_)
            sum = builder_.binary(Op::Xor, sum, builder_.load(Access::I64, {read(pointer)}));
        builder_.function.results = {Type::I64};
        builder_.append({.op = Op::Return}, sum);
    }

private:
    struct Variable {
        Value address;
        Type type;
    };

    Variable variable(Type type) {
        SlotData slot{.size = 8, .alignment = 8};
        if (is_gc(type)) slot.gc_words = {{0, type}};
        return {builder_.function.slot_address(builder_.function.add_slot(slot)), type};
    }
    Value read(const Variable& from) { return builder_.load(access_of(from.type), {from.address}); }
    void assign(const Variable& to, Value value) { builder_.store(access_of(to.type), {to.address}, value); }
    const Variable& some(const std::vector<Variable>& all) { return all[dice_.below(all.size())]; }

    Value convert(Value value, Type to) {
        const Type from = builder_.type_of(value);
        if (from == to) return value;
        const Op op = is_float(to)      ? Op::IntToFloat
                      : is_float(from)  ? Op::FloatToInt
                      : to == Type::I32 ? Op::Narrow
                                        : dice_.pick({Op::SignExtend, Op::ZeroExtend});
        return builder_.unary(op, to, value);
    }
    Value operand(Type type) {
        if (dice_.one_in(6)) return builder_.function.constant(type, dice_.bits(type));
        if (dice_.one_in(6)) return convert(builder_.load(some_access(), element()), type);
        return convert(read(some(numbers_)), type);
    }
    Access some_access() { return Access(dice_.below(uint8_t(Access::I64) + 1)); }
    Location element() {
        const Value index = builder_.binary(Op::And, convert(read(some(numbers_)), Type::I64), builder_.i64(7));
        return {
            builder_.binary(Op::Add, table_, builder_.binary(Op::Shl, index, builder_.i32(int64_t(dice_.below(4))))),
            int64_t(dice_.below(9))};
    }
    Value test() {
        const Type type = dice_.pick({Type::I32, Type::I64, Type::F64});
        if (is_float(type) || !dice_.one_in(3))
            return builder_.compare(Condition(dice_.below(10)), operand(type), operand(type));
        const Value mask = dice_.one_in(2)
                               ? operand(type)
                               : builder_.binary(Op::Shl, builder_.function.constant(type, 1), operand(Type::I32));
        return builder_.compare(Condition(dice_.below(2)), builder_.binary(Op::And, operand(type), mask),
                                builder_.function.constant(type, 0));
    }
    Value expression(Type type) {
        using enum Op;
        const Value a = operand(type);
        if (dice_.one_in(5)) return a;
        if (dice_.one_in(8)) return builder_.select(test(), a, operand(type));
        if (is_float(type)) return builder_.binary(dice_.pick({Add, Sub, Mul, Div}), a, operand(type));
        if (dice_.one_in(6)) return builder_.binary(dice_.pick({Shl, Shr, UShr, RotateLeft}), a, operand(Type::I32));
        if (!dice_.one_in(8))
            return builder_.binary(dice_.pick({Add, Add, Sub, Mul, And, Or, Xor}), a, expression(type));
        const Value small = builder_.binary(And, operand(type), builder_.function.constant(type, 255));
        return builder_.binary(dice_.pick({Div, UDiv, Rem, URem}), a,
                               builder_.binary(Or, small, builder_.function.constant(type, 1)));
    }

    void call() {
        std::vector<Value> operands;
        for (uint32_t i = 0; i < kArguments; ++i) operands.push_back(operand(Type::I64));
        operands.push_back(builder_.i64(kLogCall));
        const Variable& to = some(numbers_);
        assign(to, convert(builder_.append({.op = dice_.pick({Op::CallIndirect, Op::CallNative}), .type = Type::I64},
                                           operands),
                           to.type));
    }
    void update_table() {
        const Access access = some_access();
        const Value change = operand(type_of(access));
        const Location place = element();
        builder_.store(access, place,
                       dice_.one_in(2) ? change
                                       : builder_.binary(dice_.pick({Op::Add, Op::Sub, Op::Xor}),
                                                         builder_.load(access, place), change));
    }
    void move_pointer() {
        const Variable& to = some(pointers_);
        const Variable& from = some(pointers_);
        if (to.type == Type::ByRef || from.type == Type::Ref) assign(to, read(from));
    }

    void sequence(int depth) {
        for (uint64_t count = dice_.below(7); count > 0; --count) {
            switch (dice_.below(depth > 0 ? 14 : 9)) {
            case 0: call(); break;
            case 1: update_table(); break;
            case 2: move_pointer(); break;
            case 9:
            case 10: choose(depth - 1); break;
            case 11:
            case 12: repeat(depth - 1); break;
            case 13: dice_.one_in(3) ? protect(depth - 1) : choose(depth - 1); break;
            default: {
                const Variable& to = some(numbers_);
                assign(to, expression(to.type));
            }
            }
        }
    }
    void choose(int depth) {
        const Block join = builder_.new_block();
        std::vector<Block> arms = {builder_.new_block(), dice_.one_in(2) ? join : builder_.new_block()};
        if (dice_.one_in(4)) {
            arms.push_back(builder_.new_block());
            const SwitchTable table{{0, 2, 1}, uint32_t(dice_.below(3))};
            build_switch(builder_, table, builder_.binary(Op::And, operand(Type::I32), builder_.i32(3)), arms);
        } else {
            builder_.branch(test(), arms[0], arms[1], dice_.pick({0.0F, 0.01F, 0.5F, 0.9F, 1.0F}));
        }
        for (const Block arm : arms) {
            if (arm == join) continue;
            builder_.block = arm;
            sequence(depth);
            builder_.jump(join);
        }
        builder_.block = join;
    }
    // Sometimes with a second way in, which makes the loop irreducible.
    void repeat(int depth) {
        const Variable counter = variable(Type::I32);
        const Block head = builder_.new_block();
        const Block middle = builder_.new_block();
        const Block exit = builder_.new_block();
        assign(counter, builder_.i32(3));
        dice_.one_in(5) ? builder_.branch(test(), head, middle) : builder_.jump(head);
        builder_.block = head;
        sequence(depth);
        builder_.jump(middle);
        builder_.block = middle;
        assign(counter, builder_.binary(Op::Sub, read(counter), builder_.i32(1)));
        builder_.branch(read(counter), head, exit, 0.9F);
        builder_.block = exit;
    }
    // The handlers never run, but the checker follows values into them.
    void protect(int depth) {
        build_random_try(builder_, dice_, depth, [&](int inner) { sequence(inner); }, [&] { return test(); });
    }

    Builder builder_;
    Dice& dice_;
    Value table_;
    std::vector<Variable> numbers_;
    std::vector<Variable> pointers_;
};

} // namespace

TEST_CASE("machine code computes random expressions") {
    Dice dice(11);
    for (Batch& batch : all_batches()) {
        for (int round = 0; round < 5'000; ++round) {
            Function& function = batch.add_function(nullptr);
            Expressions(function, dice).finish();
            for (int run = 0; run < 6; ++run) {
                std::vector<int64_t> x;
                for (const Type parameter : function.parameters) x.push_back(dice.bits(parameter));
                // The upper half of an I32's register may hold anything.
                batch.add_run({{x[0] ^ (int64_t(0x5A5A) << 40), x[1], x[2], x[3], 0, 0, 0, 0, x[4], x[5]}},
                              interpret(function, x));
            }
        }
        batch.check();
    }
}

TEST_CASE("machine code keeps many values through branches, loops and calls") {
    Runtime runtime(pack_types(), TargetFacts(), {});
    Dice dice(12);
    Heap heap;
    const int64_t object = heap.allocate(nullptr, sizeof(int64_t));
    for (Batch& batch : all_batches()) {
        for (int round = 0; round < 250; ++round) {
            Function& function = batch.add_function(&runtime);
            LiveValues(function, dice).finish();
            for (const auto phase : {promote_slots, simplify, remove_dead_code})
                if (!dice.one_in(8)) phase(function);
            for (int run = 0; run < 3; ++run) {
                std::vector<int64_t> x;
                for (uint32_t i = 0; i < LiveValues::kParameters; ++i) x.push_back(dice.bits(Type::I64));
                x.push_back(object);
                batch.add_run({{x[0], x[1], x[2], x[3], x[4], x[5], x[6], kObject}}, interpret(function, x, heap));
            }
        }
        batch.check();
    }
}
