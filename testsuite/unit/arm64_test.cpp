// What random functions seldom reach on arm64: every immediate, and labels that are far away.
#include "backend/arm64/assembler.h"
#include "backend/arm64/branches.h"
#include "backend/arm64/immediates.h"
#include "testsuite/unit/machine.h"

#include <doctest/doctest.h>

#include <cmath>
#include <set>

namespace aotc::testing {
namespace {

using namespace arm64;
using enum Mnemonic;

const Machine& kArm64 = kMachines[1];

template <typename Write> Trial assemble(Write write, bool gives_float = false) {
    mir::CodeBuffer code(kBranchFormat, 0);
    Assembler as(code);
    code.begin_part(CodePart::Kind::Body);
    write(as, code);
    as.emit(Ret, 8, Reg(lr));
    Trial trial{.gives_float = gives_float, .runs = {Run()}};
    code.finish(trial.code);
    return trial;
}

void expect_results(std::vector<Trial>& trials, const std::vector<uint64_t>& expected) {
    REQUIRE(run_trials(kArm64, trials) == expected.size());
    for (size_t index = 0; index < trials.size(); ++index)
        CHECK(uint64_t(trials[index].runs[0].result) == expected[index]);
}

} // namespace

TEST_CASE("arm64 makes every logical and floating immediate in one instruction") {
    std::set<uint64_t> patterns;
    for (int period = 2; period <= 64; period *= 2) {
        for (int ones = 1; ones < period; ++ones) {
            uint64_t pattern = 0;
            for (int place = 0; place < 64; place += period) pattern |= ((uint64_t(1) << ones) - 1) << place;
            for (int turn = 0; turn < period; ++turn) patterns.insert(std::rotl(pattern, turn));
        }
    }
    std::vector<Trial> trials;
    std::vector<uint64_t> expected(patterns.begin(), patterns.end());
    for (const uint64_t pattern : patterns) {
        trials.push_back(assemble([&](Assembler& as, auto&) { as.make_integer(x0, pattern); }));
        CHECK(trials.back().code.bytes.size() == 8);
        CHECK(logical_immediate(pattern ^ 0x100, 8).has_value() == patterns.contains(pattern ^ 0x100));
    }
    for (int code = 0; code < 256; ++code) {
        const double number = std::ldexp((code & 128 ? -1 : 1) * (16 + code % 16), code / 16 % 8 - 7);
        const auto bits = expected.emplace_back(std::bit_cast<uint64_t>(number));
        const auto immediate = float_immediate(bits, 8);
        REQUIRE(immediate);
        CHECK(float_immediate(std::bit_cast<uint32_t>(float(number)), 4) == immediate);
        CHECK(!float_immediate(bits + 1, 8));
        trials.push_back(
            assemble([&](Assembler& as, auto&) { as.emit(FloatMovImmediate, 8, Reg(v0), *immediate); }, true));
    }
    expect_results(trials, expected);
}

TEST_CASE("arm64 reaches labels at any distance") {
    constexpr uint64_t kConstant = 0x123456789ABCDEF;
    std::vector<Trial> trials;
    std::vector<uint64_t> expected;
    for (const uint32_t gap : {0, (1 << 15) - 12, (1 << 15) - 8, (1 << 15) - 4, (1 << 20) - 8, 1 << 20, 3'000'004}) {
        const auto skip = [&](mir::CodeBuffer& code) { code.bytes.append(gap, 0); }; // an undefined instruction
        for (const Cc cc : {Cc::Eq, Cc::Zero, bit_test(40, false), Cc::Ne, Cc::NotZero, bit_test(3, true)}) {
            expected.push_back(uint8_t(cc) % 2 == 0 ? 1 : 2);
            trials.push_back(assemble([&](Assembler& as, mir::CodeBuffer& code) {
                const mir::Label ahead = code.new_label(), back = code.new_label();
                as.make_integer(x0, 2);
                as.emit(CmpImmediate, 8, Reg(x1));
                as.branch(branch_form(cc, x1, 8), ahead);
                as.bind(back);
                as.emit(Ret, 8, Reg(lr));
                skip(code);
                as.bind(ahead);
                as.make_integer(x0, 1);
                as.branch(branch_form(cc, x1, 8), back);
                as.make_integer(x0, 3);
            }));
        }
        expected.push_back(kConstant);
        trials.push_back(assemble(
            [&](Assembler& as, mir::CodeBuffer& code) {
                const mir::Label ahead = code.new_label(), back = code.new_label();
                as.branch(address_form(x1), ahead);
                as.emit(JumpRegister, 8, Reg(x1));
                as.bind(back);
                as.branch(literal_form(v0, 8), code.constant(kConstant));
                as.emit(Ret, 8, Reg(lr));
                skip(code);
                as.bind(ahead);
                as.branch(address_form(x1), back);
                as.emit(JumpRegister, 8, Reg(x1));
            },
            true));
    }
    expect_results(trials, expected);
}

} // namespace aotc::testing
