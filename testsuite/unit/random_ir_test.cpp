// Random functions must do the same before and after folding, promotion and clean-up.
#include "frontend/runtime/runtime.h"
#include "opt/ir/verifier.h"
#include "opt/phases/phases.h"
#include "testsuite/unit/pack.h"
#include "testsuite/unit/random_ir.h"

using namespace aotc;
using namespace aotc::testing;

namespace {

// Branches, loops and tries around overlapping accesses to a few slots and one object. Calls log what is read.
class Statements {
public:
    static constexpr uint32_t kSize = 24;

    Statements(Function& function, Dice& dice) : builder_(function), dice_(dice) {
        seed_ = add_parameter(builder_, Type::I64);
        object_ = add_parameter(builder_, Type::Ref);
        for (int i = 0; i < 3; ++i) slots_.push_back(function.add_slot({.size = kSize, .alignment = 8}));
    }

    void finish() {
        sequence(3);
        for (int i = 0; i < 3; ++i) observe();
        builder_.append({.op = Op::Return});
    }

private:
    Value place(uint32_t size) {
        const uint32_t step = dice_.one_in(6) ? 1 : std::min(size, 8U);
        const auto offset = int32_t(dice_.below((kSize - size) / step + 1) * step);
        if (dice_.one_in(6)) return builder_.offset(object_, offset);
        return builder_.function.slot_address(slots_[dice_.below(slots_.size())], offset);
    }
    Access access() { return Access(dice_.below(uint8_t(Access::F64) + 1)); }
    Value load(Access access) { return builder_.load(access, {place(size_of(access))}); }
    Value bits() {
        const Value mixed = builder_.binary(Op::Mul, seed_, builder_.i64(dice_.bits(Type::I64) | 1));
        return dice_.one_in(2) ? mixed : builder_.binary(Op::Add, mixed, load(Access::I64));
    }
    Value test() {
        return dice_.one_in(5) ? builder_.i32(dice_.one_in(2))
                               : builder_.compare(Condition::Lt, bits(), builder_.i64(0));
    }
    void observe() { builder_.call(nullptr, Type::Void, load(access())); }

    void store() {
        const Access stored = access();
        const Type type = type_of(stored);
        Value value = size_of(type) == 4 ? builder_.unary(Op::Narrow, Type::I32, bits()) : bits();
        if (is_float(type)) value = builder_.unary(Op::BitCast, type, value);
        if (dice_.one_in(4)) value = builder_.function.constant(type, dice_.bits(type));
        builder_.store(stored, {place(size_of(stored))}, value);
    }
    void move_struct() {
        const TypeDesc* type = type_named(dice_.pick({"System.Guid", "System.Numerics.Vector3", "System.DateTime"}));
        const Value to = place(type->size());
        const Value from = place(type->size());
        const auto area = [&](Value address) {
            const Inst& inst = builder_.function[address];
            return inst.op == Op::SlotAddress ? std::optional(inst.slot()) : std::nullopt;
        };
        if (area(to) == area(from))
            builder_.emit({.op = Op::Zero, .subject = type}, to);
        else
            builder_.emit({.op = Op::Copy, .subject = type}, {to, from});
    }

    void sequence(int depth) {
        for (uint64_t count = dice_.below(5); count > 0; --count) {
            switch (dice_.below(depth > 0 ? 11 : 7)) {
            case 0:
            case 1: observe(); break;
            case 2: move_struct(); break;
            case 3: builder_.throw_if(test(), Fault::Overflow); break;
            case 7: choose(depth - 1); break;
            case 8: repeat(depth - 1); break;
            case 9:
            case 10: protect(depth - 1); break;
            default: store();
            }
        }
    }
    void choose(int depth) {
        const Block join = builder_.new_block();
        const std::vector<Block> arms = {builder_.new_block(), builder_.new_block(), builder_.new_block()};
        const size_t used = dice_.pick({2, 3});
        if (used == 2) {
            builder_.branch(test(), arms[0], arms[1]);
        } else {
            const SwitchTable table{{uint32_t(dice_.below(3)), uint32_t(dice_.below(3)), 1}, uint32_t(dice_.below(3))};
            const Value index =
                builder_.unary(Op::Narrow, Type::I32, builder_.binary(Op::UShr, bits(), builder_.i32(62)));
            build_switch(builder_, table, index, arms);
        }
        for (size_t i = 0; i < used; ++i) {
            builder_.block = arms[i];
            sequence(depth);
            builder_.jump(join);
        }
        builder_.block = join;
    }
    // Sometimes with a second way in, which makes the loop irreducible.
    void repeat(int depth) {
        const Location counter{builder_.function.slot_address(builder_.function.add_slot({.size = 4, .alignment = 4}))};
        const Block head = builder_.new_block();
        const Block middle = builder_.new_block();
        const Block exit = builder_.new_block();
        builder_.store(Access::I32, counter, builder_.i32(3));
        builder_.branch(dice_.one_in(3) ? test() : builder_.i32(1), head, middle);
        builder_.block = head;
        sequence(depth);
        builder_.jump(middle);
        builder_.block = middle;
        const Value left = builder_.binary(Op::Sub, builder_.load(Access::I32, counter), builder_.i32(1));
        builder_.store(Access::I32, counter, left);
        builder_.branch(left, head, exit);
        builder_.block = exit;
    }
    void protect(int depth) {
        build_random_try(builder_, dice_, depth, [&](int inner) { sequence(inner); }, [&] { return test(); });
    }

    Builder builder_;
    Dice& dice_;
    Value seed_;
    Value object_;
    std::vector<Slot> slots_;
};

} // namespace

TEST_CASE("folding keeps the value of random expressions") {
    Dice dice(1);
    for (int round = 0; round < 20'000; ++round) {
        Function original(nullptr, nullptr);
        Expressions(original, dice).finish();
        Function folded = original.clone();
        simplify(folded);
        remove_dead_code(folded);
        verify(folded);
        for (int run = 0; run < 6; ++run) {
            std::vector<int64_t> arguments;
            for (const Type type : original.parameters) arguments.push_back(dice.bits(type));
            require_agreement(original, folded, arguments);
        }
    }
}

TEST_CASE("division by a constant needs no division, and is exact around the multiples") {
    Dice dice(2);
    for (int round = 0; round < 4000; ++round) {
        const Inst division{.op = dice.pick({Op::Div, Op::UDiv, Op::Rem, Op::URem}),
                            .type = dice.pick({Type::I32, Type::I64})};
        const Type type = division.type;
        const int64_t divisor = dice.one_in(2) ? dice.bits(type) : int64_t(dice.below(2000)) - 1000;
        if (divisor == 0 || divisor == -1) continue;
        Function function(nullptr, nullptr);
        Builder builder(function);
        const Value result = builder.emit(division, {add_parameter(builder, type), function.constant(type, divisor)});
        builder.append({.op = Op::Return}, result);
        for (const Value value : function[Function::kEntry].insts)
            REQUIRE(!function[value].has(effect::StaysBelowGuards));
        for (int run = 0; run < 8; ++run) {
            const int64_t near = dice.bits(type);
            const Inst remainder{.op = dice.pick({Op::Rem, Op::URem}), .type = type};
            const auto bits = int64_t(uint64_t(near) - *compute(remainder, type, near, divisor) + dice.below(3) - 1);
            const int64_t dividend = type == Type::I32 ? int32_t(bits) : bits;
            INFO(to_string(function), dividend, " by ", divisor);
            REQUIRE(interpret(function, dividend).results.at(0) == *compute(division, type, dividend, divisor));
        }
    }
}

TEST_CASE("promotion and clean-up keep what random statements do") {
    Runtime runtime(pack_types(), TargetFacts(), {});
    Dice dice(3);
    Heap heap;
    const int64_t object = heap.allocate(nullptr, Statements::kSize);
    for (uint8_t& byte : heap.object_at(object).bytes) byte = dice.below(256);
    for (int round = 0; round < 1500; ++round) {
        Function original(&runtime, nullptr);
        Statements(original, dice).finish();
        verify(original);
        Function function = original.clone();
        if (dice.one_in(2)) number_values(function);
        for (const auto phase : {promote_slots, simplify, remove_dead_code, promote_slots}) {
            phase(function);
            verify(function);
            REQUIRE_FALSE(bool(phase(function)));
        }
        for (int run = 0; run < 4; ++run)
            require_agreement(original, function, {int64_t(dice.below(UINT64_MAX)), object}, heap);
    }
}
