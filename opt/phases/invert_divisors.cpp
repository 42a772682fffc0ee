// A hot loop that divides 32-bit integers by an invariant multiplies by its reciprocal instead, which one division
// before the loop has worked out (Granlund and Montgomery). With 62 or 64 bits of it, no divisor needs a shift or a
// correction.
#include "opt/phases/phases.h"

#include "opt/ir/builder.h"
#include "opt/phases/loop_trips.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr double kFewestDivisions = 12; // for each time that the loop is entered

bool is_signed(Op op) { return op == Op::Div || op == Op::Rem; }

class Reciprocal {
public:
    // The divisor may be 0 where the loop would not divide, or would throw first.
    Reciprocal(Builder& before, Value divisor, bool is_signed) : is_signed_(is_signed) {
        sign_ = is_signed ? before.binary(Op::Shr, divisor, before.i32(31)) : before.i32(0);
        magnitude_ = with_sign(before, divisor);
        const Value safe = before.binary(Op::Or, magnitude_, before.compare(Condition::Eq, magnitude_, before.i32(0)));
        const Value one = before.i64(is_signed ? int64_t(1) << 62 : -1);
        factor_ = before.offset(before.binary(Op::UDiv, one, before.unary(Op::ZeroExtend, Type::I64, safe)), is_signed);
    }

    Value apply(Builder& builder, Op op, Value dividend) const {
        const Value quotient = by_magnitude(builder, dividend);
        if (op == Op::Div || op == Op::UDiv) return with_sign(builder, quotient);
        return builder.binary(Op::Sub, dividend, builder.binary(Op::Mul, quotient, magnitude_));
    }

private:
    Value with_sign(Builder& builder, Value value) const {
        return builder.binary(Op::Sub, builder.binary(Op::Xor, value, sign_), sign_);
    }

    // The unsigned factor is rounded down, and the dividend makes up for it. The signed one is rounded up, and its
    // product with a negative dividend is rounded down by one too many.
    Value by_magnitude(Builder& builder, Value dividend) const {
        const Value wide = builder.unary(is_signed_ ? Op::SignExtend : Op::ZeroExtend, Type::I64, dividend);
        const Value high = is_signed_
                               ? builder.binary(Op::MulHigh, builder.binary(Op::Shl, wide, builder.i32(2)), factor_)
                               : builder.binary(Op::UMulHigh, builder.offset(wide, 1), factor_);
        const Value quotient = builder.unary(Op::Narrow, Type::I32, high);
        return is_signed_ ? builder.binary(Op::Add, quotient, builder.binary(Op::UShr, dividend, builder.i32(31)))
                          : quotient;
    }

    bool is_signed_;
    Value sign_;
    Value magnitude_;
    Value factor_;
};

bool invert(LoopSurvey& survey, const Loop& loop) {
    Function& function = survey.function;
    const auto pays = [&](Value value) {
        const Inst& inst = function[value];
        return inst.op >= Op::Div && inst.op <= Op::URem && inst.type == Type::I32 &&
               survey.is_outside(loop, function.operand(value, 1)) &&
               survey.weights[inst.block].exceeds(survey.entry_weight(loop) * kFewestDivisions);
    };
    llvm::MapVector<Block, llvm::SmallDenseSet<Value, 4>> divisions;
    for (const Block block : loop.blocks)
        for (const Value value : llvm::make_filter_range(function[block].insts, pays)) divisions[block].insert(value);
    if (divisions.empty()) return false;

    Builder before(function, make_preheader(function, loop.header, survey.entries(loop)));
    const Value jump = function[before.block].insts.pop_back_val();
    for (const auto& [block, chosen] : divisions) {
        Builder builder(function, block);
        for (const Value value : std::exchange(function[block].insts, {})) {
            if (!chosen.contains(value)) {
                builder.keep(value);
                continue;
            }
            const Inst& inst = function[value];
            const Reciprocal reciprocal(before, function.operand(value, 1), is_signed(inst.op));
            builder.attribute_to(inst);
            function.replace(value, reciprocal.apply(builder, inst.op, function.operand(value, 0)));
        }
    }
    before.keep(jump);
    function.sweep();
    return true;
}

} // namespace

Changes invert_divisors(Function& function) {
    return (change::Values | change::Flow | change::Uses).when(change_hot_loops(function, invert));
}

} // namespace aotc
