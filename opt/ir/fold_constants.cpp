// Computes ops whose operands are all constants, exactly as the machine would. It assumes that the host's float and
// double are IEEE 754 and round to nearest.
#include "opt/ir/fold_rules.h"

#include <llvm/ADT/bit.h>
#include <llvm/Support/MathExtras.h>

#include <bit>
#include <cmath>
#include <limits>

namespace aotc::folding {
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

template <typename Signed> Outcome integer_binary(const Match& m) {
    using Unsigned = std::make_unsigned_t<Signed>;
    const auto x = Signed(m.def(m.a).number);
    const auto y = Signed(m.k);
    const auto ux = Unsigned(x);
    const auto uy = Unsigned(y);
    const int count = int(uy % std::numeric_limits<Unsigned>::digits);
    const bool faults = y == 0 || (y == -1 && x == std::numeric_limits<Signed>::min()); // so the op is never reached
    Signed ignored = 0;
    Unsigned unsigned_ignored = 0;
    switch (m.op) {
    case Add: return m.number(ux + uy);
    case Sub: return m.number(ux - uy);
    case Mul: return m.number(ux * uy);
    case MulHigh: return m.number(uint64_t(__int128(x) * y >> 64));
    case UMulHigh: return m.number(uint64_t(static_cast<unsigned __int128>(ux) * uy >> 64));
    case Div: return m.number(faults ? 0 : x / y);
    case Rem: return m.number(faults ? 0 : x % y);
    case UDiv: return m.number(y == 0 ? 0 : ux / uy);
    case URem: return m.number(y == 0 ? 0 : ux % uy);
    case And: return m.number(ux & uy);
    case Or: return m.number(ux | uy);
    case Xor: return m.number(ux ^ uy);
    case Shl: return m.number(ux << count);
    case Shr: return m.number(x >> count);
    case UShr: return m.number(ux >> count);
    case RotateLeft: return m.number(std::rotl(ux, count));
    case AddOverflows: return m.number(__builtin_add_overflow(x, y, &ignored));
    case SubOverflows: return m.number(__builtin_sub_overflow(x, y, &ignored));
    case MulOverflows: return m.number(__builtin_mul_overflow(x, y, &ignored));
    case UMulOverflows: return m.number(__builtin_mul_overflow(ux, uy, &unsigned_ignored));
    default: {
        const Condition condition = m.inst.condition();
        return m.number(condition >= Condition::Below ? holds(condition, ux, uy) : holds(condition, x, y));
    }
    }
}

template <typename Integer> Value to_float(const Match& m, Integer x) {
    return m.function.float_constant(m.type, m.type == Type::F32 ? double(float(x)) : double(x));
}

template <typename Signed> Outcome integer_unary(const Match& m) {
    const auto x = Signed(m.def(m.a).number);
    const auto ux = std::make_unsigned_t<Signed>(x);
    switch (m.op) {
    case Neg: return m.number(-ux);
    case Not: return m.number(~ux);
    case ByteSwap: return m.number(llvm::byteswap(ux));
    case PopCount: return m.number(std::popcount(ux));
    case LeadingZeros: return m.number(std::countl_zero(ux));
    case TrailingZeros: return m.number(std::countr_zero(ux));
    case ZeroExtend: return m.number(ux);
    case IntToFloat: return to_float(m, x);
    case UIntToFloat: return to_float(m, ux);
    case Extend: {
        const KnownRange small = KnownRange::of(m.inst.access());
        return m.number(small.min < 0 ? llvm::SignExtend64(ux, 8 * size_of(m.inst.access())) : ux & small.max);
    }
    default: return m.number(x); // SignExtend, Narrow, BitCast and Expose keep the bits
    }
}

template <typename Float> using BitsOf = std::conditional_t<sizeof(Float) == 4, int32_t, int64_t>;

template <typename Float> Float float_of(const Match& m, Value constant) {
    return std::bit_cast<Float>(BitsOf<Float>(m.def(constant).number));
}

template <typename Float> Value float_result(const Match& m, Float x) {
    return m.number(std::bit_cast<BitsOf<Float>>(x));
}

template <typename Float> Outcome float_binary(const Match& m) {
    const auto x = float_of<Float>(m, m.a);
    const auto y = float_of<Float>(m, m.b);
    switch (m.op) {
    case Add: return float_result(m, x + y);
    case Sub: return float_result(m, x - y);
    case Mul: return float_result(m, x * y);
    case Div: return float_result(m, x / y);
    default: return m.number(holds(m.inst.condition(), x, y));
    }
}

template <typename Integer> Integer saturate(double x) {
    using Limits = std::numeric_limits<Integer>;
    if (std::isnan(x)) return 0;
    if (x <= double(Limits::min())) return Limits::min();
    return x >= double(Limits::max()) ? Limits::max() : Integer(x);
}

template <typename Float> Outcome float_unary(const Match& m) {
    const auto x = float_of<Float>(m, m.a);
    switch (m.op) {
    case Neg: return float_result(m, -x);
    case Abs: return float_result(m, std::fabs(x));
    case Sqrt: return float_result(m, std::sqrt(x));
    case Floor: return float_result(m, std::floor(x));
    case Ceiling: return float_result(m, std::ceil(x));
    case Truncate: return float_result(m, std::trunc(x));
    case Round: return float_result(m, std::nearbyint(x));
    case FloatToInt: return m.number(m.type == Type::I32 ? saturate<int32_t>(x) : saturate<int64_t>(x));
    case FloatToUInt: return m.number(m.type == Type::I32 ? saturate<uint32_t>(x) : saturate<uint64_t>(x));
    case FloatResize: return m.function.float_constant(m.type, x);
    default: return m.number(m.def(m.a).number); // BitCast
    }
}

Outcome evaluate_binary(const Match& m) {
    switch (m.def(m.a).type) {
    case Type::I32: return integer_binary<int32_t>(m);
    case Type::F32: return float_binary<float>(m);
    case Type::F64: return float_binary<double>(m);
    default: return m.type == Type::ByRef ? kDeclined : integer_binary<int64_t>(m); // there is no such constant
    }
}

Outcome evaluate_unary(const Match& m) {
    switch (m.def(m.a).type) {
    case Type::I32: return integer_unary<int32_t>(m);
    case Type::F32: return float_unary<float>(m);
    case Type::F64: return float_unary<double>(m);
    default: return integer_unary<int64_t>(m);
    }
}

constexpr Ops kBinary = {Add,  Sub,        Mul,     MulHigh,      UMulHigh,     Div,          UDiv,
                         Rem,  URem,       And,     Or,           Xor,          Shl,          Shr,
                         UShr, RotateLeft, Compare, AddOverflows, SubOverflows, MulOverflows, UMulOverflows};
constexpr Ops kUnary = {Neg,        Not,         ByteSwap,    PopCount, LeadingZeros, TrailingZeros,
                        Abs,        Sqrt,        Floor,       Ceiling,  Truncate,     Round,
                        Extend,     SignExtend,  ZeroExtend,  Narrow,   IntToFloat,   UIntToFloat,
                        FloatToInt, FloatToUInt, FloatResize, BitCast,  Expose};

constexpr Rule kRules[] = {
    {"evaluate-binary", kAll, kBinary, Const, Const, evaluate_binary},
    {"evaluate-unary", kAll, kUnary, Const, kAny, evaluate_unary},
    {"constant-to-the-right", kAll, kBinary, Const, kAny,
     [](const Match& m) {
         if (m.op == Compare) return m.become(mirrored(m.inst.condition()), m.b, m.a);
         return (info(m.op).effects & effect::Commutes) && m.type != Type::ByRef ? m.become(m.op, {m.b, m.a})
                                                                                 : kDeclined;
     }},
};

} // namespace

std::span<const Rule> constant_rules() { return kRules; }

} // namespace aotc::folding
