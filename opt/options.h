// The user's choices that reach the optimizer and the code generator.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace aotc {

enum class OptLevel : uint8_t { None, Size, Speed };

// Ways to take paths that few programs take, so that the compiler's bugs show. A mode is on if it has a seed.
struct Stress {
    using Seed = std::optional<uint64_t>;

    Seed repeat;    // random phases, orders and counts
    Seed inlining;  // random decisions
    Seed registers; // very few of them
    Seed layout;    // blocks in random order
    Seed bailout;   // attempts give up at random phases
    Seed gc;        // the program collects and compacts at many safepoints
};

// Bounds on one attempt at a method, past which it bails out.
struct Limits {
    uint64_t instructions = 100'000; // in its IR
    uint64_t work = 20'000'000;
    uint64_t spill_slots = 2'000;
};

struct CodeOptions {
    OptLevel level = OptLevel::Speed;
    double inline_threshold = 1;              // how much benefit a byte of growth must bring
    uint32_t inline_il_limit = 1000;          // bytes, for a callee that is not marked for aggressive inlining
    std::optional<uint32_t> rounds;           // of the repeatable phases; absent: as many as pay
    std::vector<std::string> repeated_phases; // empty: the default set
    bool debug_info = false;                  // changes the code only at OptLevel::None
    bool verify = false;
    std::string dump_pattern; // a glob over full method names
    std::string dump_folder;  // for a page for each method, in place of text
    std::vector<std::string> disabled_phases;
    // For bisection: only methods whose stable hash ends in these binary digits are optimized.
    std::string optimize_only;
    std::optional<uint32_t> phase_limit; // for bisection: how many optional phases may run on each method
    Stress stress;
    Limits limits;
    uint32_t repeated_compilations = 0; // further attempts at each method, whose results are dropped
    std::string repeated_pattern;       // a glob that picks those methods; empty: all
};

} // namespace aotc
