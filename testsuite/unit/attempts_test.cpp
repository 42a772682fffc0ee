// Which attempts are made, and which one counts, for every mix of failing and succeeding.
#include "backend/driver/attempts.h"
#include "opt/step.h"
#include "testsuite/unit/pack.h"

#include <doctest/doctest.h>

#include <set>

namespace aotc {
namespace {

constexpr uint64_t kWorkOfEach = 10;

MethodJob full_effort_job() {
    MethodJob job{testing::type_named("System.Object")->get_method("GetHashCode")};
    job.effort = Effort::Full;
    return job;
}

struct Seen {
    std::string label;
    Effort effort;
    uint64_t work_at_start;
    Stress::Seed seed;

    bool operator==(const Seen&) const = default;
};

// The attempts whose bits are set in `failing` bail out. Returns the number of the one that was kept.
size_t run(const CodeOptions& options, MethodJob& job, Stretch stretch, uint32_t failing, std::vector<Seen>& seen) {
    return Attempts(options).run(job, stretch, [&](Attempt& attempt, Effort effort) {
        const size_t number = seen.size();
        seen.push_back({attempt.label, effort, attempt.work, attempt.options->stress.layout});
        attempt.work += kWorkOfEach;
        if (effort != Effort::None && (failing >> number & 1)) throw Bailout{"phase", std::to_string(number)};
        return number;
    });
}

TEST_CASE("repeats are counted exactly and leave no trace, whichever attempts fail") {
    constexpr uint32_t kMostRepeats = 3;
    for (const auto [stretch, most_failures] : {std::pair(Stretch::Optimize, 3), std::pair(Stretch::Generate, 1)}) {
        for (uint32_t repeats = 0; repeats <= kMostRepeats; ++repeats) {
            for (uint32_t failing = 0; failing < 1U << (most_failures + 1 + repeats); ++failing) {
                CAPTURE(repeats);
                CAPTURE(failing);
                MethodJob job = full_effort_job();
                std::vector<Seen> seen;
                const size_t kept = run({.repeated_compilations = repeats}, job, stretch, failing, seen);

                const size_t failures = std::min(std::countr_one(failing), most_failures);
                REQUIRE(seen.size() == failures + 1 + repeats);
                CHECK(kept == failures);
                CHECK(job.effort == seen[kept].effort);
                CHECK(job.attempt.label == seen[kept].label);
                CHECK(job.attempt.work == kWorkOfEach);
                CHECK(job.record.work == failures * kWorkOfEach);
                REQUIRE(job.record.bailouts.size() == failures);
                for (size_t index = 0; index < failures; ++index) {
                    CHECK(job.record.bailouts[index].reason == std::to_string(index));
                    CHECK(seen[index + 1].effort < seen[index].effort);
                }
                for (uint32_t repeat = 1; repeat <= repeats; ++repeat)
                    CHECK(seen[kept + repeat] == Seen{"repeat " + std::to_string(repeat), Effort::Full, 0, {}});
            }
        }
    }
}

TEST_CASE("each attempt has a seed of its own, which repeats do not disturb") {
    std::vector<Seen> alone, repeated;
    MethodJob first = full_effort_job(), second = full_effort_job();
    run({.stress = {.layout = 7}}, first, Stretch::Optimize, 0b11, alone);
    run({.stress = {.layout = 7}, .repeated_compilations = 4}, second, Stretch::Optimize, 0b11, repeated);

    CHECK(std::equal(alone.begin(), alone.end(), repeated.begin()));
    std::set<uint64_t> seeds;
    for (const Seen& attempt : repeated) seeds.insert(attempt.seed.value());
    CHECK(seeds.size() == alone.size() + 4);
}

TEST_CASE("only the methods that match are repeated") {
    for (const auto [pattern, attempts] : {std::pair("*::GetHashCode()", 3U), std::pair("*::ToString()", 1U)}) {
        MethodJob job = full_effort_job();
        std::vector<Seen> seen;
        run({.repeated_compilations = 2, .repeated_pattern = pattern}, job, Stretch::Optimize, 0, seen);
        CHECK(seen.size() == attempts);
    }
}

TEST_CASE("the attempt without effort has no limits") {
    const CodeOptions options{.stress = {.bailout = 1}, .limits = {.instructions = 5}};
    MethodJob job = full_effort_job();
    const Effort effort = Attempts(options).run(job, Stretch::Optimize, [](Attempt& attempt, Effort effort) {
        for (; attempt.work < 1000; ++attempt.work) check_attempt(attempt, "inline", 6);
        return effort;
    });
    CHECK(effort == Effort::None);
    REQUIRE(job.record.bailouts.size() == 3);
    CHECK(job.record.bailouts[0].phase == "inline");
    CHECK(job.record.bailouts[0].reason == "IR too large: 6 instructions, and the limit is 5");
}

TEST_CASE("a bug names its method and its step") {
    const MethodDesc* method = full_effort_job().method;
    CHECK_THROWS_WITH_AS(run_step(method, "inline", [] { bug("broken"); }),
                         doctest::Contains("in System.Object::GetHashCode(), during inline"), CompilerBug);
    CHECK_THROWS_WITH_AS(run_step(method, "inline", [] { std::stoi("x"); }),
                         doctest::Contains("--dump '*::GetHashCode*'"), CompilerBug);
    CHECK(describe_step().empty());
}

} // namespace
} // namespace aotc
