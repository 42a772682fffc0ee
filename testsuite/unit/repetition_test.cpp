// The two measures that keep later rounds from doing harm.
#include "opt/analysis/fingerprint.h"
#include "opt/analysis/running_cost.h"
#include "opt/ir/parser.h"
#include "testsuite/unit/pack.h"

#include <doctest/doctest.h>
#include <llvm/Support/FormatVariadic.h>

using namespace aotc;
using namespace aotc::testing;

namespace {

Function parse(const std::string& text) { return std::move(parse_functions(text, pack_runtime()).front().function); }

// A loop that needs `count` invariant values on one trip in ten. `on_every_trip` is more code for it.
std::string loop_with_invariants(int count, bool are_hoisted, const std::string& on_every_trip = "") {
    std::string invariants;
    std::string stores;
    for (int index = 0; index < count; ++index) {
        invariants += llvm::formatv("x{0} = add.i32 n, {1}\n", index, index + 1);
        stores += llvm::formatv("store.i32 [p + {1}], x{0}\n", index, index * 4);
    }
    return "func f(p: i64, n: i32) {\nb1:\n" + (are_hoisted ? invariants : "") +
           "jump -> b2\nb2:\ni = phi.i32 b1: n, b4: next\n" + on_every_trip + "branch i -> b3 (0.1), b4 (0.9)\nb3:\n" +
           (are_hoisted ? "" : invariants) + stores +
           "jump -> b4\nb4:\nnext = add.i32 i, -1\nbranch next -> b2 (0.99), b5 (0.01)\nb5:\nreturn\n}\n";
}

} // namespace

TEST_CASE("hoisting lowers the running cost only while there are registers") {
    const auto gains = [&](int count, const std::string& on_every_trip) {
        const auto cost = [&](bool are_hoisted) {
            return running_cost(parse(loop_with_invariants(count, are_hoisted, on_every_trip)));
        };
        return cost(false).exceeds(cost(true));
    };
    CHECK(gains(8, ""));
    CHECK_FALSE(gains(20, ""));
    CHECK_FALSE(gains(8, "call\n"));
}

TEST_CASE("a fingerprint ignores numbering, and nothing else") {
    Function function = parse(loop_with_invariants(2, false));
    const uint64_t original = fingerprint(function);
    CHECK(fingerprint(function.clone()) == original);
    CHECK(fingerprint(parse(loop_with_invariants(2, true))) != original);

    // One phase rewrites an instruction, and another builds it anew as it was.
    Value& first = function[Block(3)].insts.front();
    const Value one = std::exchange(function.operands(first)[1], function.constant(Type::I32, 9));
    CHECK(fingerprint(function) != original);
    const Value old = first;
    first = function.create(function[old], {function.operand(old, 0), one});
    function.replace(old, first);
    function.sweep();
    CHECK(fingerprint(function) == original);
}
