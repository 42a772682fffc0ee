// The interpreter's numbers are LLVM's arbitrary-precision ones, so that it shares nothing with constant folding.
#include "testsuite/unit/interpreter.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>

#include <cmath>
#include <stdexcept>
#include <tuple>

namespace aotc::testing {
namespace {

using llvm::APFloat;
using llvm::APInt;

constexpr auto kNearest = APFloat::rmNearestTiesToEven;

const llvm::fltSemantics& semantics(Type type) {
    return type == Type::F32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
}

APInt test(bool holds) { return {32, holds}; }

bool compare(Condition condition, bool is_equal, bool is_less, bool is_greater, bool is_below, bool is_above) {
    const bool outcomes[] = {is_equal,   !is_equal,
                             is_less,    is_less || is_equal,
                             is_greater, is_greater || is_equal,
                             is_below,   is_below || is_equal,
                             is_above,   is_above || is_equal};
    return outcomes[uint8_t(condition)];
}

APInt divide(Op op, const APInt& a, const APInt& b) {
    const bool is_signed = op == Op::Div || op == Op::Rem;
    if (b.isZero() || (is_signed && b.isAllOnes() && a.isMinSignedValue()))
        throw std::logic_error("a division ran without its guard");
    if (is_signed) return op == Op::Div ? a.sdiv(b) : a.srem(b);
    return op == Op::UDiv ? a.udiv(b) : a.urem(b);
}

APInt overflows(APInt (APInt::*operation)(const APInt&, bool&) const, const APInt& a, const APInt& b) {
    bool overflow = false;
    std::ignore = (a.*operation)(b, overflow);
    return test(overflow);
}

std::optional<APInt> compute_integer(const Inst& inst, const APInt& a, const APInt& b) {
    const unsigned width = a.getBitWidth();
    const unsigned count = b.getZExtValue() % width;
    switch (inst.op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::MulHigh: return llvm::APIntOps::mulhs(a, b);
    case Op::UMulHigh: return llvm::APIntOps::mulhu(a, b);
    case Op::Div:
    case Op::UDiv:
    case Op::Rem:
    case Op::URem: return divide(inst.op, a, b);
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return a.shl(count);
    case Op::Shr: return a.ashr(count);
    case Op::UShr: return a.lshr(count);
    case Op::RotateLeft: return a.rotl(count);
    case Op::Neg: return -a;
    case Op::Not: return ~a;
    case Op::ByteSwap: return a.byteSwap();
    case Op::PopCount: return APInt(width, a.popcount());
    case Op::LeadingZeros: return APInt(width, a.countl_zero());
    case Op::TrailingZeros: return APInt(width, a.countr_zero());
    case Op::Compare: return test(compare(inst.condition(), a == b, a.slt(b), a.sgt(b), a.ult(b), a.ugt(b)));
    case Op::AddOverflows: return overflows(&APInt::sadd_ov, a, b);
    case Op::SubOverflows: return overflows(&APInt::ssub_ov, a, b);
    case Op::MulOverflows: return overflows(&APInt::smul_ov, a, b);
    case Op::UMulOverflows: return overflows(&APInt::umul_ov, a, b);
    case Op::Extend: {
        const APInt small = a.trunc(8 * size_of(inst.access()));
        return inst.access() == Access::I8 || inst.access() == Access::I16 ? small.sext(32) : small.zext(32);
    }
    case Op::SignExtend: return a.sext(64);
    case Op::ZeroExtend: return a.zext(64);
    case Op::Narrow: return a.trunc(32);
    case Op::BitCast:
    case Op::Expose: return a;
    case Op::IntToFloat:
    case Op::UIntToFloat: {
        APFloat result(semantics(inst.type));
        result.convertFromAPInt(a, inst.op == Op::IntToFloat, kNearest);
        return result.bitcastToAPInt();
    }
    default: return std::nullopt;
    }
}

std::optional<APInt> compute_float(const Inst& inst, APFloat a, const APFloat& b) {
    bool ignored = false;
    switch (inst.op) {
    case Op::Add: a.add(b, kNearest); break;
    case Op::Sub: a.subtract(b, kNearest); break;
    case Op::Mul: a.multiply(b, kNearest); break;
    case Op::Div: a.divide(b, kNearest); break;
    case Op::Neg: a.changeSign(); break;
    case Op::Abs: a.clearSign(); break;
    case Op::Sqrt:
        a = inst.type == Type::F32 ? APFloat(std::sqrt(a.convertToFloat())) : APFloat(std::sqrt(a.convertToDouble()));
        break;
    case Op::Floor: a.roundToIntegral(APFloat::rmTowardNegative); break;
    case Op::Ceiling: a.roundToIntegral(APFloat::rmTowardPositive); break;
    case Op::Truncate: a.roundToIntegral(APFloat::rmTowardZero); break;
    case Op::Round: a.roundToIntegral(kNearest); break;
    case Op::FloatResize: a.convert(semantics(inst.type), kNearest, &ignored); break;
    case Op::BitCast: break;
    case Op::Compare: {
        const bool is_unordered = a.isNaN() || b.isNaN();
        return test(compare(inst.condition(), a == b, a<b, a> b, a < b || is_unordered, a > b || is_unordered));
    }
    case Op::FloatToInt:
    case Op::FloatToUInt: {
        llvm::APSInt result(8 * size_of(inst.type), inst.op == Op::FloatToUInt);
        a.convertToInteger(result, APFloat::rmTowardZero, &ignored); // saturates, and gives 0 for NaN
        return result;
    }
    default: return std::nullopt;
    }
    return a.bitcastToAPInt();
}

} // namespace

std::optional<int64_t> compute(const Inst& inst, Type from, int64_t a, int64_t b) {
    if (from == Type::Void || from == Type::V128) return std::nullopt;
    const APInt x = APInt(64, a).trunc(8 * size_of(from));
    const APInt y = APInt(64, b).trunc(8 * size_of(from));
    const std::optional<APInt> result =
        is_float(from) ? compute_float(inst, APFloat(semantics(from), x), APFloat(semantics(from), y))
                       : compute_integer(inst, x, y);
    return result ? std::optional(result->getSExtValue()) : std::nullopt;
}

} // namespace aotc::testing
