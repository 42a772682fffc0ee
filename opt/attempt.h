// One attempt at compiling one method: what it has cost so far, and how dumps name it.
#pragma once

#include <cstdint>
#include <string>

namespace aotc {

struct CodeOptions;

struct Attempt {
    const CodeOptions* options = nullptr; // with its own limits and seeds; null if it cannot bail out
    std::string label;                    // empty for a method's first attempt
    uint64_t seed = 0;                    // mixed into those of the stress modes, so that attempts differ
    uint64_t work = 0;                    // the size of the function, in instructions, summed over every run of a phase
    uint32_t rounds = 0;                  // of the repeatable phases, in which any of them ran
    uint32_t effective_phases = 0;        // runs of a phase that changed the function
    uint32_t taken_back = 0;              // runs of a phase that made hot code worse, and were dropped
    bool has_cycled = false;              // its phases undid each other
};

} // namespace aotc
