// Every phase once, and the orders in which they run. docs/repetition.md has the measurements behind the table.
#pragma once

#include "opt/phases/phases.h"
#include "opt/phases/program_phases.h"

#include <bitset>
#include <span>
#include <string_view>

namespace aotc {

enum class Repeats : uint8_t {
    Never,
    OnRequest, // with a fixed number of rounds, or if it is named
    ByDefault,
    Always, // it cleans up after the others
};

struct Phase {
    enum Trait : uint8_t {
        FeedsItself = 1U << 0, // its own changes can give it new work
        Stretches = 1U << 1,   // it trades instructions for longer live ranges, and keeps the blocks' weights
    };

    std::string_view name;
    Effort from;
    Repeats repeats;
    Changes woken_by;
    uint8_t traits = 0;
    Changes (*run)(Function&) = nullptr;
    Changes (*run_in_program)(Function&, const Surroundings&) = nullptr;
};

namespace phase {

enum Id : uint8_t {
    Estimate,
    Promote,
    Simplify,
    DeadCode,
    DeadEnds,
    Facts,
    Guard,
    Devirtualize,
    Inline,
    Number,
    Checks,
    Thread,
    Lend,
    Escape,
    Fill,
    MergeTests,
    LoopExits,
    Invert,
    Hoist,
    Unroll,
    Peel,
    Carry,
    Split,
    Version,
    Vectorize,
    Elements,
    Divisors,
    Share,
    Switches,
    Selects,
    Sink,
    Statics, // the driver runs these: their rows only let the options name them
    WholeProgram,
    StackObjects,
    Count,
};

using Set = std::bitset<Count>;
using Sequence = std::span<const Id>;

using namespace change;
using enum Effort;
using enum Repeats;
using enum Phase::Trait;

// clang-format off
constexpr Phase kTable[] = {
    {"probabilities", None,   Never,     {},                                    0, estimate_probabilities},
    {"promote",       None,   Always,    Memory | Flow,                         0, promote_slots},
    {"simplify",      None,   Always,    Flow | Loops | Values | Constants | Guards, 0, simplify},
    {"dead-code",     None,   Always,    Uses,                                  0, remove_dead_code},
    {"dead-ends",     Small,  ByDefault, Calls,                                 0, nullptr, cut_dead_ends},
    {"facts",         Small,  ByDefault, Calls,                                 0, nullptr, use_facts},
    {"guard",         Normal, ByDefault, Calls,                                 0, nullptr, guard_calls},
    {"devirtualize",  Small,  ByDefault, Types,                                 0, nullptr, devirtualize},
    {"inline",        Small,  ByDefault, Calls | Constants | Types,   FeedsItself, nullptr, inline_calls},
    {"number",        Small,  ByDefault, Flow | Memory | Values,        Stretches, number_values},
    {"checks",        Normal, ByDefault, Flow | Loops | Values | Constants,     0, remove_checks},
    {"thread",        Normal, ByDefault, Flow | Constants,                      0, thread_jumps},
    {"lend",          Normal, ByDefault, Flow | Memory | Calls,                 0, lend_slots},
    {"escape",        Normal, ByDefault, Flow | Memory | Uses,                  0, delay_allocations},
    {"fill",          Normal, Never,     {},                                    0, allocate_when_filled},
    {"merge-tests",   Normal, OnRequest, Flow,                                  0, merge_tests},
    {"loop-exits",    Normal, ByDefault, Flow,                                  0, estimate_loop_exits},
    {"invert",        Normal, OnRequest, Flow,                                  0, invert_loops},
    {"hoist",         Normal, ByDefault, Flow | Loops | Memory | Guards, Stretches, hoist_invariants},
    {"unroll",        Normal, ByDefault, Loops,                                 0, unroll_loops},
    {"peel",          Normal, ByDefault, Flow | Memory,                         0, peel_loops},
    {"carry",         Normal, ByDefault, Loops | Memory,                Stretches, carry_loads},
    {"split",         Full,   Never,     {},                                    0, split_paths},
    {"version",       Normal, Never,     {},                                    0, version_loops},
    {"vectorize",     Normal, Never,     {},                                    0, vectorize_loops},
    {"elements",      Normal, Never,     {},                                    0, carry_elements},
    {"divisors",      Normal, Never,     {},                                    0, invert_divisors},
    {"share",         Small,  Never,     {},                                    0, share_slots},
    {"switches",      Small,  Never,     {},                                    0, shape_switches},
    {"selects",       Normal, Never,     Everything,                            0, form_selects},
    {"sink",          Normal, Never,     {},                                    0, sink_values},
    {"preinitialize", Small,  Never,     {}},
    {"program",       Small,  ByDefault, {}},
    {"stack-objects", Normal, Never,     {}},
};

constexpr Id kCleanUp[] = {Promote, Simplify, DeadCode};
// A round is these three.
constexpr Id kCalls[]   = {DeadEnds, Facts, Guard, Devirtualize, Inline};
constexpr Id kScalars[] = {Simplify, Promote, Simplify, Lend, Number, Simplify, Thread, Checks, Simplify, DeadCode, Escape,
                           LoopExits};
constexpr Id kLoops[]   = {MergeTests, Simplify, Invert, Simplify, Number, Hoist, Unroll, Peel, Carry, Simplify, Number,
                           Checks, Simplify, DeadCode};
constexpr Id kReopen[]  = {DeadEnds, Facts, Devirtualize};
// Like Split, these copy hot code, so they wait until nothing will inline it. After each change comes kReshaped.
constexpr Id kFastLoops[] = {Version, Vectorize, Elements, Divisors};
constexpr Id kReshaped[] = {Simplify, Number, Simplify, Thread, Checks, Simplify, DeadCode, Hoist, Number, Checks,
                            Simplify, DeadCode};
constexpr Id kLowered[] = {Simplify, Thread, Number, Hoist, Switches, Simplify, Selects, Simplify, DeadCode, Sink,
                           Simplify};
// clang-format on

static_assert(std::size(kTable) == Count);

} // namespace phase
} // namespace aotc
