// Vectors in the IR: their lanes, their constants, and a short way to build their instructions.
#pragma once

#include "opt/ir/builder.h"

#include <string>

namespace aotc {

// The detail of a vector op. A Half is a V128 within a V256, for GetLane and SetLane alone.
enum class Lane : uint8_t { I8, U8, I16, U16, I32, U32, I64, U64, F32, F64, Half };

constexpr bool is_float(Lane lane) { return lane == Lane::F32 || lane == Lane::F64; }
constexpr bool is_signed(Lane lane) { return lane < Lane::F32 && uint8_t(lane) % 2 == 0; }

// Whether a vector op can take it. A vector of 8 bytes is an F64.
constexpr bool has_lanes(Type type) { return is_vector(type) || type == Type::F64; }

// How one lane lies in memory, and so in a register of its own.
constexpr Access access_of(Lane lane) {
    using enum Access;
    constexpr Access kAccesses[] = {I8, U8, I16, U16, I32, I32, I64, I64, F32, F64, V128};
    return kAccesses[uint8_t(lane)];
}
constexpr uint32_t size_of(Lane lane) { return size_of(access_of(lane)); }

constexpr Lane lane_of(Access access) {
    using enum Lane;
    constexpr Lane kLanes[] = {I8, U8, I16, U16, I32, I64, F32, F64, Half};
    return kLanes[uint8_t(access)];
}
constexpr Lane integer_lane(uint32_t size, bool is_signed) { return Lane(2 * std::countr_zero(size) + !is_signed); }
// The lane that is half of such a vector.
constexpr Lane half_lane(Type type) { return type == Type::V256 ? Lane::Half : Lane::F64; }
constexpr uint64_t sign_bit(Lane lane) { return uint64_t(1) << (size_of(lane) * 8 - 1); }

// The number of a VectorRound.
enum class Rounding : uint8_t { ToEven, Down, Up, TowardZero };
// The number of a VectorShuffle or a VectorConvert that may give anything for an operand out of range.
constexpr int64_t kUnchecked = 1;

using VectorBytes = llvm::SmallVector<uint8_t, 32>;

std::optional<VectorBytes> constant_bytes(const Function& function, Value value);
uint64_t lane_bits(llvm::ArrayRef<uint8_t> bytes, Lane lane, size_t place);
// Of each lane, by its place.
Value vector_constant(Function& function, Type type, Lane lane, llvm::function_ref<uint64_t(uint32_t)> bits);
Value splat(Function& function, Type type, Lane lane, uint64_t bits);
bool is_all_ones(const Inst& inst);
// Whether each lane of so many bytes is known to be all ones or all zeros.
bool is_mask(const Function& function, Value vector, uint32_t lane_size, int depth = 3);

// Builds instructions on vectors of one type and lane.
struct Vectors {
    Builder& builder;
    Type type;
    Lane lane;

    [[nodiscard]] Vectors as(Lane other) const { return {builder, type, other}; }
    [[nodiscard]] uint32_t count() const { return size_of(type) / size_of(lane); }

    [[nodiscard]] Value zero() const { return builder.function.constant(type, 0); }
    [[nodiscard]] Value all(uint64_t bits) const { return splat(builder.function, type, lane, bits); }
    // The type of the result follows from the op. A vector of one lane and that lane have the same bits.
    [[nodiscard]] Value operator()(Op op, llvm::ArrayRef<Value> operands, int64_t number = 0) const;
    [[nodiscard]] Value get(Value vector, int64_t place) const { return (*this)(Op::GetLane, vector, place); }
    [[nodiscard]] Value set(Value vector, int64_t place, Value x) const {
        return (*this)(Op::SetLane, {vector, x}, place);
    }
    [[nodiscard]] Value inverse(Value vector) const { return (*this)(Op::VectorXor, {vector, all(UINT64_MAX)}); }
};

// The name of an instruction for one lane. The pattern is "INTEGER|FLOAT", or one for both, and each may list its
// names by the lane's size, from 1 byte up, between commas. In a name, % is B, W, D or Q; & is S or U, and ~ nothing or
// U, by the sign; ! is the lane's bits; @ is PS or PD, and # SS or SD.
std::string spell(std::string_view pattern, Lane lane);
// How the name of an arm64 instruction ends for a vector of so many bytes, as in "v4i32" and "v2f64".
std::string arrangement(uint32_t bytes, Lane lane);

} // namespace aotc
