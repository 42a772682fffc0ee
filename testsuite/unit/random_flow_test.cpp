// Random methods, shaped like those that C# gives, must do the same before and after the global phases.
#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/runtime.h"
#include "opt/ir/verifier.h"
#include "opt/phases/phases.h"
#include "testsuite/unit/pack.h"
#include "testsuite/unit/random_ir.h"

#include <array>

using namespace aotc;
using namespace aotc::testing;

namespace {

// Loops, tests and guards over a few integers, two arrays and two objects, any of which may be null or the same.
class Methods {
public:
    static constexpr size_t kNumbers = 4;
    static constexpr size_t kObjectSize = 24;

    Methods(Function& function, Dice& dice) : function_(function), builder_(function), dice_(dice) {
        std::vector<Value> parameters;
        for (size_t i = 0; i < kNumbers + 4; ++i)
            parameters.push_back(add_parameter(builder_, i < kNumbers ? Type::I32 : Type::Ref));
        for (const Value parameter : parameters) variables_.push_back(variable(parameter));
        fuel_ = variable(builder_.i32(kFuel));
    }

    void finish() {
        for (int i = 0; i < 2; ++i) sequence(3);
        for (size_t i = 0; i < kNumbers; ++i) observe(get(variables_[i]));
        builder_.append({.op = Op::Return});
    }

private:
    static constexpr int kFuel = 24; // trips of all loops together

    struct Variable {
        Value address;
        Access access;
    };

    Variable variable(Value initial) {
        const Type type = builder_.type_of(initial);
        SlotData slot{.size = size_of(type), .alignment = size_of(type)};
        if (is_gc(type)) slot.gc_words.push_back({0, type});
        const Variable made{function_.slot_address(function_.add_slot(slot)), access_of(type)};
        set(made, initial);
        return made;
    }
    Value get(Variable variable) { return builder_.load(variable.access, {variable.address}); }
    void set(Variable variable, Value value) { builder_.store(variable.access, {variable.address}, value); }
    Variable some_number() { return variables_[dice_.below(kNumbers)]; }
    Variable some_array() { return variables_[kNumbers + dice_.one_in(3)]; }
    Variable some_object() { return variables_[kNumbers + 2 + dice_.one_in(3)]; }
    void observe(Value value) { builder_.call(nullptr, Type::Void, value); }

    Value checked(Variable reference) {
        const Value value = get(reference);
        builder_.check_null(value);
        return value;
    }
    Value length() { return builder_.length_of(checked(some_array())); }
    Value small() { return builder_.i32(dice_.pick({1, 1, 1, -1, -1, 2, -2, 3, 4, -4})); }
    Value constant() { return builder_.i32(dice_.one_in(6) ? dice_.bits(Type::I32) : int64_t(dice_.below(6)) - 1); }
    Value simple() {
        if (dice_.one_in(5)) return constant();
        const Value base = dice_.one_in(4) ? length() : get(some_number());
        return dice_.one_in(4) ? builder_.binary(Op::Add, base, small()) : base;
    }

    Value number() {
        using enum Op;
        switch (dice_.below(12)) {
        case 0: {
            const Value a = simple();
            return builder_.binary(dice_.pick({Add, Sub, Sub, Mul, And, And, Or, Xor, Shl, Shr, UShr}), a, simple());
        }
        case 1: return divide();
        case 2: {
            const Value wide = builder_.unary(dice_.pick({SignExtend, ZeroExtend}), Type::I64, simple());
            return builder_.unary(Narrow, Type::I32, builder_.binary(Shr, wide, builder_.i32(dice_.pick({1, 31}))));
        }
        case 3:
        case 4: {
            const auto [access, location] = place();
            return builder_.load(access, location);
        }
        default: return simple();
        }
    }
    Value divide() {
        const Value a = simple();
        const Value b = simple();
        builder_.throw_if(builder_.compare(Condition::Eq, b, builder_.i32(0)), Fault::DivideByZero);
        builder_.throw_if(builder_.compare(Condition::Eq, b, builder_.i32(-1)), Fault::Overflow);
        return builder_.binary(dice_.pick({Op::Div, Op::UDiv, Op::Rem, Op::URem}), a, b);
    }

    std::pair<Access, Location> place() {
        const Access access = dice_.one_in(4) ? Access(dice_.below(4)) : Access::I32;
        const bool is_through_pointer = dice_.one_in(6);
        if (dice_.one_in(2)) {
            const auto offset =
                int64_t(layout::kFirstField + 4 * dice_.below(3) + (size_of(access) == 1 && dice_.one_in(2)));
            return {access, {checked(some_object()), offset, is_through_pointer ? Place::Unknown : Place::Field}};
        }
        const Value index = simple();
        const Value array = checked(some_array());
        builder_.emit({.op = Op::CheckBounds}, {index, builder_.length_of(array)});
        const Value offset =
            builder_.binary(Op::Shl, builder_.unary(Op::ZeroExtend, Type::I64, index), builder_.i32(2));
        return {access,
                {builder_.binary(Op::Add, array, offset), layout::kArrayElements,
                 is_through_pointer ? Place::Unknown : Place::Element}};
    }

    Value compare(Value a, Value b) { return builder_.compare(Condition(dice_.below(10)), a, b); }
    Value test() {
        if (dice_.one_in(8))
            return builder_.compare(Condition(dice_.below(2)), get(dice_.one_in(2) ? some_array() : some_object()),
                                    builder_.null());
        const Value a = get(some_number());
        return dice_.one_in(8) ? a : compare(dice_.one_in(3) ? number() : a, simple());
    }

    void sequence(int depth) {
        for (uint64_t count = 1 + dice_.below(3); count > 0; --count) {
            switch (dice_.below(depth > 0 ? 16 : 9)) {
            case 0: set(some_number(), number()); break;
            case 1: set(some_number(), dice_.one_in(2) ? constant() : test()); break;
            case 2: change_reference(); break;
            case 3: observe(number()); break;
            case 4:
            case 5: {
                const Value value = number();
                const auto [access, location] = place();
                builder_.store(access, location, value);
                break;
            }
            case 6:
            case 7: accumulate(); break;
            case 8: leave_early(); break;
            case 9:
            case 10:
            case 11: choose(depth - 1); break;
            case 12: dice_.one_in(2) ? choose_among(depth - 1) : protect(depth - 1); break;
            default: repeat(depth - 1);
            }
        }
    }
    // Shows a value without a call, which would make the phases forget all about memory.
    void accumulate() {
        const Variable sum = variables_[kNumbers - 1];
        const Value addend = dice_.one_in(3) ? test() : number();
        set(sum, builder_.binary(Op::Add, builder_.binary(Op::Mul, get(sum), builder_.i32(3)), addend));
    }
    void change_reference() {
        const Variable target = dice_.one_in(2) ? some_array() : some_object();
        const bool is_array =
            target.address == variables_[kNumbers].address || target.address == variables_[kNumbers + 1].address;
        if (dice_.one_in(2)) return set(target, get(is_array ? some_array() : some_object()));
        if (!is_array)
            return set(target, builder_.emit({.op = Op::New, .type = Type::Ref, .subject = type_named("System.Guid")}));
        const Value count = builder_.binary(Op::Rem, simple(), builder_.i32(8));
        set(target, builder_.emit({.op = Op::NewArray, .type = Type::Ref, .subject = type_named("System.Int32[]")},
                                  builder_.unary(Op::SignExtend, Type::I64, count)));
    }
    void go_on_if(Value condition, Block otherwise) {
        const Block next = builder_.new_block();
        builder_.branch(condition, next, otherwise);
        builder_.block = next;
    }
    void leave_early() {
        if (!targets_.empty()) go_on_if(test(), targets_[dice_.below(targets_.size())]);
    }
    void fill(llvm::ArrayRef<Block> arms, int depth) {
        const Block join = builder_.new_block();
        for (const Block arm : arms) {
            builder_.block = arm;
            if (!dice_.one_in(3)) sequence(depth);
            builder_.jump(join);
        }
        builder_.block = join;
    }
    void choose(int depth) {
        const std::array arms{builder_.new_block(), builder_.new_block()};
        if (dice_.one_in(3)) {
            const Value a = simple();
            const Value b = dice_.one_in(2) ? constant() : simple();
            go_on_if(compare(a, b), arms[1]);
            builder_.branch(compare(a, dice_.one_in(2) ? constant() : b), arms[0], arms[1]);
        } else {
            if (dice_.one_in(4)) go_on_if(test(), arms[1]);
            builder_.branch(test(), arms[0], arms[1]);
        }
        fill(arms, depth);
    }
    void choose_among(int depth) {
        const std::array arms{builder_.new_block(), builder_.new_block(), builder_.new_block()};
        const SwitchTable table{{0, 1, uint32_t(dice_.below(3)), 2}, uint32_t(dice_.below(3))};
        build_switch(builder_, table, simple(), arms);
        fill(arms, depth);
    }
    void protect(int depth) {
        const Block entry = builder_.block;
        const Block exit = builder_.new_block();
        builder_.append({.op = Op::EnterTry, .number = int64_t(function_.regions.size())});
        for (const RegionKind kind : {RegionKind::Try, RegionKind::Catch}) {
            builder_.block = function_.add_block(function_.add_region(kind, function_[entry].region));
            function_.add_edge(entry, builder_.block, kind == RegionKind::Try ? 1 : 0);
            if (kind == RegionKind::Try) {
                sequence(depth);
                builder_.jump(exit);
            } else {
                builder_.append({.op = Op::HandlerEntry, .type = Type::Ref});
                builder_.append({.op = Op::LeaveCatch});
                function_.add_edge(builder_.block, exit);
            }
        }
        builder_.block = exit;
    }

    // A `for` loop, a `do` loop, or one that can be entered either way.
    void repeat(int depth) {
        const Variable counter = some_number();
        const Block head = builder_.new_block();
        const Block body = builder_.new_block();
        const Block step = builder_.new_block();
        const Block exit = builder_.new_block();
        if (!dice_.one_in(4)) set(counter, dice_.one_in(2) ? builder_.i32(0) : simple());
        if (dice_.one_in(10))
            builder_.branch(test(), head, body);
        else
            builder_.jump(dice_.one_in(6) ? body : head);

        builder_.block = head;
        const Value limit = dice_.one_in(2) ? length() : simple();
        builder_.branch(dice_.one_in(2) ? builder_.compare(Condition::Lt, get(counter), limit)
                                        : compare(get(counter), limit),
                        body, exit);

        builder_.block = body;
        set(fuel_, builder_.binary(Op::Sub, get(fuel_), builder_.i32(1)));
        go_on_if(builder_.compare(Condition::Gt, get(fuel_), builder_.i32(0)), exit);
        targets_.insert(targets_.end(), {step, exit});
        sequence(depth);
        targets_.resize(targets_.size() - 2);
        builder_.jump(step);

        builder_.block = step;
        set(counter, builder_.binary(Op::Add, get(counter), dice_.one_in(8) ? simple() : small()));
        builder_.jump(head);
        builder_.block = exit;
    }

    Function& function_;
    Builder builder_;
    Dice& dice_;
    std::vector<Variable> variables_; // the numbers, the arrays, the objects
    Variable fuel_{};
    std::vector<Block> targets_; // of `continue` and `break`
};

std::vector<int64_t> random_arguments(Dice& dice, Heap& heap) {
    std::vector<int64_t> arguments;
    for (size_t i = 0; i < Methods::kNumbers; ++i) {
        const auto near = uint32_t(dice.pick({0, 0, 0, 0, 0, 0, INT32_MAX}));
        arguments.push_back(int32_t(near + dice.below(8) - 2));
    }
    for (const bool is_array : {true, false}) {
        for (const bool is_second : {false, true}) {
            const int64_t made = is_array ? heap.allocate_array(type_named("System.Int32[]"), dice.below(9))
                                          : heap.allocate(type_named("System.Guid"), Methods::kObjectSize);
            std::vector<uint8_t>& bytes = heap.object_at(made).bytes;
            for (size_t at = is_array ? layout::kArrayElements : layout::kFirstField; at < bytes.size(); at += 4)
                bytes[at] = dice.below(6);
            arguments.push_back(dice.one_in(16) ? 0 : is_second && dice.one_in(3) ? arguments.back() : made);
        }
    }
    return arguments;
}

constexpr Changes (*kPhases[])(Function&) = {number_values,    remove_checks, thread_jumps,     invert_loops,
                                             hoist_invariants, peel_loops,    carry_loads,      merge_tests,
                                             form_selects,     simplify,      remove_dead_code, delay_allocations};

} // namespace

TEST_CASE("the global phases, in any order, keep what random methods do, and come to rest") {
    constexpr int kMostRounds = 40;
    Runtime runtime(pack_types(), TargetFacts(), {});
    Dice dice(5);
    for (int round = 0; round < 600; ++round) {
        Function drawn(&runtime, nullptr);
        Methods(drawn, dice).finish();
        const Function original = drawn.clone();
        Function optimized = original.clone();
        promote_slots(optimized);
        simplify(optimized);
        estimate_probabilities(optimized);
        const auto run = [&](Changes (*phase)(Function&)) {
            const bool changed(phase(optimized));
            verify(optimized);
            return changed;
        };
        for (int step = 0; step < 8; ++step) run(kPhases[dice.below(std::size(kPhases))]);
        int rounds = 0;
        while (rounds < kMostRounds && std::ranges::count_if(kPhases, run) != 0) ++rounds;
        if (rounds == kMostRounds) FAIL("the phases keep changing ", to_string(original));
        optimized.profiled_calls = 1;
        for (const auto last : {unroll_loops, split_paths, version_loops, carry_elements, shape_switches, sink_values})
            if (run(last)) run(simplify);

        for (int trial = 0; trial < 12; ++trial) {
            Heap heap;
            const std::vector<int64_t> arguments = random_arguments(dice, heap);
            require_agreement(original, optimized, arguments, heap);
        }
    }
}
