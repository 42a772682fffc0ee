// Ops whose operands are all constants.
#include "opt/ir/evaluate.h"
#include "opt/ir/fold_rules.h"

namespace aotc::folding {
namespace {

using enum Op;

Outcome evaluate_constants(const Match& m) {
    if (m.type == Type::ByRef) return kDeclined; // there is no such constant
    return m.number(evaluate(m.inst, m.def(m.a).type, m.def(m.a).number, m.k));
}

constexpr Ops kBinary = {Add,  Sub,        Mul,     MulHigh,      UMulHigh,     Div,          UDiv,
                         Rem,  URem,       And,     Or,           Xor,          Shl,          Shr,
                         UShr, RotateLeft, Compare, AddOverflows, SubOverflows, MulOverflows, UMulOverflows};
constexpr Ops kUnary = {Neg,        Not,         ByteSwap,    PopCount, LeadingZeros, TrailingZeros,
                        Abs,        Sqrt,        Floor,       Ceiling,  Truncate,     Round,
                        Extend,     SignExtend,  ZeroExtend,  Narrow,   IntToFloat,   UIntToFloat,
                        FloatToInt, FloatToUInt, FloatResize, BitCast,  Expose};

constexpr Rule kRules[] = {
    {"evaluate-binary", kAll, kBinary, Const, Const, evaluate_constants},
    {"evaluate-unary", kAll, kUnary, Const, kAny, evaluate_constants},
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
