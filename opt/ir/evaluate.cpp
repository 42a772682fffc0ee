#include "opt/ir/evaluate.h"

#include <llvm/ADT/bit.h>
#include <llvm/Support/MathExtras.h>

#include <bit>
#include <cmath>
#include <limits>

namespace aotc {
namespace {

using enum Op;

template <typename T> bool holds(Condition condition, T x, T y) {
    switch (condition) {
    case Condition::Eq: return x == y;
    case Condition::Ne: return x != y;
    case Condition::Lt: return x < y;
    case Condition::Le: return x <= y;
    case Condition::Gt: return x > y;
    case Condition::Ge: return x >= y;
    // Said this way, they are true on NaN.
    case Condition::Below: return !(x >= y);
    case Condition::BelowEq: return !(x > y);
    case Condition::Above: return !(x <= y);
    default: return !(x < y);
    }
}

template <typename Signed> uint64_t integer_binary(const Inst& inst, Signed x, Signed y) {
    using Unsigned = std::make_unsigned_t<Signed>;
    const auto ux = Unsigned(x);
    const auto uy = Unsigned(y);
    const int count = int(uy % std::numeric_limits<Unsigned>::digits);
    const bool faults = y == 0 || (y == -1 && x == std::numeric_limits<Signed>::min()); // so the op is never reached
    Signed ignored = 0;
    Unsigned unsigned_ignored = 0;
    switch (inst.op) {
    case Add: return ux + uy;
    case Sub: return ux - uy;
    case Mul: return ux * uy;
    case MulHigh: return uint64_t(__int128(x) * y >> 64);
    case UMulHigh: return uint64_t(static_cast<unsigned __int128>(ux) * uy >> 64);
    case Div: return faults ? 0 : x / y;
    case Rem: return faults ? 0 : x % y;
    case UDiv: return y == 0 ? 0 : ux / uy;
    case URem: return y == 0 ? 0 : ux % uy;
    case And: return ux & uy;
    case Or: return ux | uy;
    case Xor: return ux ^ uy;
    case Shl: return ux << count;
    case Shr: return x >> count;
    case UShr: return ux >> count;
    case RotateLeft: return std::rotl(ux, count);
    case AddOverflows: return __builtin_add_overflow(x, y, &ignored);
    case SubOverflows: return __builtin_sub_overflow(x, y, &ignored);
    case MulOverflows: return __builtin_mul_overflow(x, y, &ignored);
    case UMulOverflows: return __builtin_mul_overflow(ux, uy, &unsigned_ignored);
    default: {
        const Condition condition = inst.condition();
        return condition >= Condition::Below ? holds(condition, ux, uy) : holds(condition, x, y);
    }
    }
}

uint64_t bits_of(float x) { return std::bit_cast<uint32_t>(x); }
uint64_t bits_of(double x) { return std::bit_cast<uint64_t>(x); }

template <typename Number> uint64_t to_float(Type type, Number x) {
    return type == Type::F32 ? bits_of(float(x)) : bits_of(double(x));
}

template <typename Signed> uint64_t integer_unary(const Inst& inst, Signed x) {
    const auto ux = std::make_unsigned_t<Signed>(x);
    switch (inst.op) {
    case Neg: return -ux;
    case Not: return ~ux;
    case ByteSwap: return llvm::byteswap(ux);
    case PopCount: return std::popcount(ux);
    case LeadingZeros: return std::countl_zero(ux);
    case TrailingZeros: return std::countr_zero(ux);
    case ZeroExtend: return ux;
    case IntToFloat: return to_float(inst.type, x);
    case UIntToFloat: return to_float(inst.type, ux);
    case Extend: return extend_bits(inst.access(), ux);
    default: return x; // SignExtend, Narrow, BitCast and Expose keep the bits
    }
}

template <typename Float> uint64_t float_binary(const Inst& inst, Float x, Float y) {
    switch (inst.op) {
    case Add: return bits_of(x + y);
    case Sub: return bits_of(x - y);
    case Mul: return bits_of(x * y);
    case Div: return bits_of(x / y);
    default: return holds(inst.condition(), x, y);
    }
}

template <typename Integer> Integer saturate(double x) {
    using Limits = std::numeric_limits<Integer>;
    if (std::isnan(x)) return 0;
    if (x <= double(Limits::min())) return Limits::min();
    return x >= double(Limits::max()) ? Limits::max() : Integer(x);
}

template <typename Float> uint64_t float_unary(const Inst& inst, Float x) {
    switch (inst.op) {
    case Neg: return bits_of(-x);
    case Abs: return bits_of(std::fabs(x));
    case Sqrt: return bits_of(std::sqrt(x));
    case Floor: return bits_of(std::floor(x));
    case Ceiling: return bits_of(std::ceil(x));
    case Truncate: return bits_of(std::trunc(x));
    case Round: return bits_of(std::nearbyint(x));
    case FloatToInt: return inst.type == Type::I32 ? saturate<int32_t>(x) : saturate<int64_t>(x);
    case FloatToUInt: return inst.type == Type::I32 ? saturate<uint32_t>(x) : saturate<uint64_t>(x);
    case FloatResize: return to_float(inst.type, x);
    default: return bits_of(x); // BitCast
    }
}

uint64_t compute(const Inst& inst, Type from, int64_t a, int64_t b) {
    const auto integers = [&](auto x, auto y) {
        return info(inst.op).operands == 1 ? integer_unary(inst, x) : integer_binary(inst, x, y);
    };
    const auto floats = [&](auto x, auto y) {
        return info(inst.op).operands == 1 ? float_unary(inst, x) : float_binary(inst, x, y);
    };
    switch (from) {
    case Type::I32: return integers(int32_t(a), int32_t(b));
    case Type::F32: return floats(std::bit_cast<float>(int32_t(a)), std::bit_cast<float>(int32_t(b)));
    case Type::F64: return floats(std::bit_cast<double>(a), std::bit_cast<double>(b));
    default: return integers(a, b);
    }
}

} // namespace

int64_t evaluate(const Inst& inst, Type from, int64_t a, int64_t b) {
    return extend_bits(access_of(inst.type), compute(inst, from, a, b));
}

int64_t extend_bits(Access access, uint64_t bits) {
    const uint32_t width = 8 * size_of(access);
    const bool is_unsigned = access == Access::U8 || access == Access::U16;
    return is_unsigned ? int64_t(bits & llvm::maskTrailingOnes<uint64_t>(width)) : llvm::SignExtend64(bits, width);
}

} // namespace aotc
