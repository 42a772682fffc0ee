// Runs machine code in a process of its own, on this machine or under an emulator.
#pragma once

#include "backend/codegen/machine_code.h"

#include <array>
#include <span>

namespace aotc::testing {

// Addresses in that process: of a function that logs its eight arguments and its own address, and of a word of zeros.
constexpr int64_t kLogCall = 0x20000000;
constexpr int64_t kObject = 0x30000000;

struct Machine {
    const char* runtime_identifier;
    const char* triple;
    const char* emulator;
};

constexpr Machine kMachines[] = {{"linux-x64", "x86_64-linux-gnu", nullptr},
                                 {"linux-arm64", "aarch64-linux-gnu", "qemu-aarch64"}};

struct Run {
    std::array<int64_t, 10> arguments{}; // eight integers, then the bits of two floats
    int64_t result = 0;
    std::vector<int64_t> logged;
};

// Its relocations are left open, so the code must not reach any.
struct Trial {
    MachineCode code;
    bool gives_float = false;
    std::vector<Run> runs;
};

// Fills in the runs' outcomes, and returns how many trials ended before one crashed.
size_t run_trials(const Machine& machine, std::span<Trial> trials);

} // namespace aotc::testing
