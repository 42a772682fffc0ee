// The user's choices that reach the optimizer and the code generator.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace aotc {

enum class OptLevel : uint8_t { None, Size, Speed };

struct CodeOptions {
    OptLevel level = OptLevel::Speed;
    double inline_threshold = 1;    // how much benefit a byte of growth must bring
    std::optional<uint32_t> rounds; // of the repeatable phases; absent: as many as pay
    bool verify = false;
    std::string dump_pattern; // a glob over full method names
    std::vector<std::string> disabled_phases;
    // For bisection: only methods whose stable hash ends in these binary digits are optimized.
    std::string optimize_only;
};

} // namespace aotc
