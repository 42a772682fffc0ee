// How an attempt at a method gives up. It is no error: the driver catches it and tries again with simpler settings.
// Limits count work and never time, so the same methods bail out in every run.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace aotc {

struct Attempt;

struct Bailout {
    std::string phase;
    std::string reason;
};

// Throws Bailout if `amount`, of what `unit` names, is past the limit.
void check_limit(std::string_view phase, uint64_t amount, uint64_t limit, std::string_view problem,
                 std::string_view unit);
// After each phase: throws Bailout if the attempt is past a limit, or if stress says so.
void check_attempt(const Attempt& attempt, std::string_view phase, uint64_t instructions);

} // namespace aotc
