// Which constants fit into an instruction. Each function gives the immediate of the instruction's Mnemonic, or nothing.
#pragma once

#include <cstdint>
#include <optional>

namespace aotc::arm64 {

// Of add, sub and cmp: twelve bits, perhaps shifted by twelve.
std::optional<int64_t> arithmetic_immediate(uint64_t value);

// Of and, or and xor: a rotated run of ones, repeated. `size` is 4 or 8.
std::optional<int64_t> logical_immediate(uint64_t value, uint32_t size);

// Of fmov: a sign, three bits of exponent and four of fraction.
std::optional<int64_t> float_immediate(uint64_t bits, uint32_t size);

// Of the instructions that fill a vector with a constant, which has these bits in each half.
struct VectorImmediate {
    const char* instruction; // LLVM's name
    int64_t immediate;
};
std::optional<VectorImmediate> vector_immediate(uint64_t bits);

// Whether one load or store of this size reaches so far from its base.
bool is_offset(int64_t offset, uint32_t size);
bool is_scaled_offset(int64_t offset, uint32_t size);

} // namespace aotc::arm64
