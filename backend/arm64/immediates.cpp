#include "backend/arm64/immediates.h"

#include "backend/arm64/machine.h"

#include <llvm/Support/MathExtras.h>

namespace aotc::arm64 {

std::optional<int64_t> arithmetic_immediate(uint64_t value) {
    if (llvm::isUInt<12>(value)) return fields(int64_t(value), 0);
    if (llvm::isShiftedUInt<12, 12>(value)) return fields(int64_t(value >> 12), 12);
    return std::nullopt;
}

std::optional<int64_t> logical_immediate(uint64_t value, uint32_t size) {
    if (size == 4) value = llvm::Make_64(uint32_t(value), uint32_t(value));
    if (value == 0 || value == UINT64_MAX) return std::nullopt;
    int period = 64;
    while (period > 2 && value == std::rotr(value, period / 2)) period /= 2;

    const int start = std::countr_zero(value & ~std::rotl(value, 1));
    const uint64_t run = std::rotr(value, start) & llvm::maskTrailingOnes<uint64_t>(period);
    if (!llvm::isMask_64(run)) return std::nullopt;
    // The field for the run's length starts with as many ones as the period has been halved, less one.
    const int length = (-2 * period & 63) | (std::countr_one(run) - 1);
    return (period == 64) << 12 | (period - start) % period << 6 | length;
}

std::optional<int64_t> float_immediate(uint64_t bits, uint32_t size) {
    const uint32_t zeros = size == 4 ? 19 : 48;
    const uint32_t copies = size == 4 ? 5 : 8; // of the exponent's second bit, below its inverse
    const uint64_t exponent = bits >> (zeros + 6) & llvm::maskTrailingOnes<uint64_t>(copies + 1);
    const bool fits = exponent == 1U << copies || exponent == (1U << copies) - 1;
    if (!fits || (bits & llvm::maskTrailingOnes<uint64_t>(zeros))) return std::nullopt;
    return (bits >> (size * 8 - 1) & 1) << 7 | (bits >> zeros & 0x7F);
}

bool is_scaled_offset(int64_t offset, uint32_t size) { return offset % size == 0 && llvm::isUInt<12>(offset / size); }

std::optional<VectorImmediate> vector_immediate(uint64_t bits) {
    const auto repeats = [&](int period) { return bits == std::rotr(bits, period); };
    if (repeats(8)) return VectorImmediate{"MOVIv16b_ns", uint8_t(bits)};

    // One byte in each lane, among zeros or among ones.
    constexpr const char* kShifted[2][2] = {{"MOVIv8i16", "MVNIv8i16"}, {"MOVIv4i32", "MVNIv4i32"}};
    for (const int width : {16, 32}) {
        for (const bool inverts : {false, true}) {
            const uint64_t lane = (inverts ? ~bits : bits) & llvm::maskTrailingOnes<uint64_t>(width);
            const int shift = std::countr_zero(lane) / 8 * 8;
            if (repeats(width) && llvm::isUInt<8>(lane >> shift))
                return VectorImmediate{kShifted[width == 32][inverts], fields(int64_t(lane >> shift), shift)};
        }
    }
    if (const auto single = repeats(32) ? float_immediate(uint32_t(bits), 4) : std::nullopt)
        return VectorImmediate{"FMOVv4f32_ns", *single};
    if (const auto wide = float_immediate(bits, 8)) return VectorImmediate{"FMOVv2f64_ns", *wide};

    int64_t full_bytes = 0;
    for (int place = 0; place < 8; ++place) {
        const auto byte = uint8_t(bits >> place * 8);
        if (byte != 0 && byte != UINT8_MAX) return std::nullopt;
        full_bytes |= int64_t(byte != 0) << place;
    }
    return VectorImmediate{"MOVIv2d_ns", full_bytes};
}

bool is_offset(int64_t offset, uint32_t size) { return is_scaled_offset(offset, size) || llvm::isInt<9>(offset); }

} // namespace aotc::arm64
