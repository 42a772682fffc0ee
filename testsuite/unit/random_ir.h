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

inline bool agree(const Function& before, const Function& after, llvm::ArrayRef<int64_t> arguments, const Heap& heap = {}) {
    const Execution expected = interpret(before, arguments, heap);
    const Execution found = interpret(after, arguments, heap);
    if (expected != found)
        FAIL(to_string(before), to_string(after), "given ", Execution{arguments.vec()}.to_string(), "\nthe first ",
             expected.to_string(), "\nthe second ", found.to_string());
    return expected == found;
}

} // namespace aotc::testing
