// Arithmetic and conversions. The machine's division never faults and its conversions saturate, just as the IR's do.
#include "backend/arm64/select.h"

#include "backend/arm64/select_vectors.h"
#include "frontend/errors.h"

#include <llvm/Support/MathExtras.h>

namespace aotc::arm64 {
namespace {

// Ops that are one instruction on registers.
struct DirectForm {
    Op op;
    Mnemonic integer;
    Mnemonic floating = Mnemonic::Count;
};

constexpr Mnemonic kIrregular = Mnemonic::Count;
constexpr DirectForm kDirectForms[] = {
    {Op::Add, kIrregular, Mnemonic::FloatAdd},
    {Op::Sub, kIrregular, Mnemonic::FloatSub},
    {Op::Mul, kIrregular, Mnemonic::FloatMul},
    {Op::Div, Mnemonic::Div, Mnemonic::FloatDiv},
    {Op::UDiv, Mnemonic::UDiv},
    {Op::MulHigh, Mnemonic::MulHigh},
    {Op::UMulHigh, Mnemonic::UMulHigh},
    {Op::Neg, kIrregular, Mnemonic::FloatNeg},
    {Op::ByteSwap, Mnemonic::ReverseBytes},
    {Op::LeadingZeros, Mnemonic::Clz},
    {Op::Abs, kIrregular, Mnemonic::Abs},
    {Op::Sqrt, kIrregular, Mnemonic::Sqrt},
    {Op::Floor, kIrregular, Mnemonic::Floor},
    {Op::Ceiling, kIrregular, Mnemonic::Ceiling},
    {Op::Truncate, kIrregular, Mnemonic::Truncate},
    {Op::Round, kIrregular, Mnemonic::Round},
    {Op::BitCast, Mnemonic::FloatToBits, Mnemonic::BitsToFloat},
};

} // namespace

void Selection::select(Value value) {
    if (select_direct(value)) return;
    const Inst& inst = ir_[value];
    if (inst.op == Op::AnySet) return select_choice(value);
    if (is_vector_op(inst.op) || is_machine(inst.op)) return Vectors(*this, value).select();
    if (inst.op >= Op::Add && inst.op <= Op::Mul && is_made_by_check(value)) return;
    switch (inst.op) {
    case Op::Add:
    case Op::Sub: return select_sum(value);
    case Op::Mul: return select_product(value);
    case Op::Rem:
    case Op::URem: return select_remainder(value);
    case Op::And: return select_and(value);
    case Op::Or: return emit_logical(Mnemonic::OrImmediate, result(value), left(value), right(value));
    case Op::Xor: return emit_logical(Mnemonic::XorImmediate, result(value), left(value), right(value));
    case Op::Shl:
    case Op::Shr:
    case Op::UShr:
    case Op::RotateLeft: return select_shift(value);
    case Op::Neg:
    case Op::Not: {
        const Source source = shifted(left(value));
        emit(inst.op == Op::Neg ? Mnemonic::Neg : Mnemonic::Not, size(value), result(value), use(source.value),
             source.immediate());
        return;
    }
    case Op::PopCount:
    case Op::TrailingZeros: return select_count(value);
    case Op::Compare:
    case Op::AddOverflows:
    case Op::SubOverflows:
    case Op::MulOverflows:
    case Op::UMulOverflows:
    case Op::Select: return select_choice(value);
    case Op::Extend:
    case Op::SignExtend:
    case Op::ZeroExtend:
    case Op::IntToFloat:
    case Op::UIntToFloat:
    case Op::FloatToInt:
    case Op::FloatToUInt:
    case Op::FloatResize: return select_conversion(value);
    case Op::Load: return select_load(value);
    case Op::Store: return select_store(value);
    case Op::Exchange:
    case Op::ExchangeAdd:
    case Op::CompareExchange: return select_atomic(value);
    case Op::Fence:
        emit(Mnemonic::Barrier).immediate(FenceKind(inst.detail) == FenceKind::Acquire ? kOrderLoads : kOrderAll);
        return;
    case Op::StackAlloc:
        emit(Macro::StackAlloc).def(result(value)).use(use(left(value))).instr.condition = inst.detail;
        return;
    case Op::TryAllocate: return select_allocation(value);
    case Op::ThreadLocal: return emit_thread_address(result(value), inst.symbol());
    case Op::Trap: emit(Mnemonic::Break); return;
    case Op::CheckNull:
    case Op::CheckBounds:
    case Op::ThrowIf: return select_guard(value);
    case Op::Branch: {
        const Test test = decide(left(value));
        return add_test(selector_.emit(mir::Opcode::Branch).condition(uint8_t(test.cc)), test);
    }
    case Op::Switch: selector_.emit(mir::Opcode::Switch).use(use(left(value))).immediate(inst.number); return;
    default: bug("arm64 cannot select " + std::string(info(inst.op).name));
    }
}

bool Selection::select_direct(Value value) {
    const auto* form = std::ranges::find(kDirectForms, ir_[value].op, &DirectForm::op);
    if (form == std::end(kDirectForms)) return false;
    const Mnemonic mnemonic = is_float(ir_[value].type) ? form->floating : form->integer;
    if (mnemonic == kIrregular) return false;
    InstrBuilder instr = emit(mnemonic, size(value)).def(result(value));
    for (const Value operand : ir_.operands(value)) instr.use(use(operand));
    return true;
}

void Selection::select_sum(Value value) {
    const bool subtracts = ir_[value].op == Op::Sub;
    Value a = left(value);
    Value b = right(value);
    if (!subtracts && (is_better_second(a, b) || (is_private(a, Op::Mul) && !constant(b)))) std::swap(a, b);
    if (is_private(b, Op::Mul)) return emit_product(result(value), b, a, subtracts);
    const Arithmetic adding{Mnemonic::AddImmediate, Mnemonic::SubImmediate};
    emit_arithmetic(subtracts ? Arithmetic{adding.with_negated, adding.with_immediate} : adding, result(value), a, b);
}

void Selection::select_product(Value value) {
    const Value a = left(value);
    const int64_t factor = constant(right(value)).value_or(0);
    if (factor > 2 && std::has_single_bit(uint64_t(factor - 1)))
        emit(Mnemonic::Add, size(value), result(value), {use(a), use(a)},
             shifted_by(Shift::Lsl, std::countr_zero(uint64_t(factor - 1))));
    else
        emit_product(result(value), value);
}

void Selection::select_remainder(Value value) {
    const VReg a = use(left(value));
    const VReg b = use(right(value));
    const VReg quotient = selector_.temporary(ir_[value].type);
    emit(ir_[value].op == Op::Rem ? Mnemonic::Div : Mnemonic::UDiv, size(value), quotient, {a, b});
    emit(Mnemonic::MulSub, size(value), result(value), {quotient, b, a});
}

void Selection::select_and(Value value) {
    const int64_t mask = constant(right(value)).value_or(0);
    if (mask > 0 && llvm::isMask_64(mask))
        emit_field(result(value), size(value), left(value), std::countr_one(uint64_t(mask)), false);
    else
        emit_logical(Mnemonic::AndImmediate, result(value), left(value), right(value));
}

void Selection::select_shift(Value value) {
    const Op op = ir_[value].op;
    const uint32_t top = size(value) * 8 - 1;
    Value count = right(value);
    if (const auto number = constant(count)) {
        const uint32_t amount = *number & top;
        if (op == Op::Shl) return select_left_shift(value, amount);
        const VReg from = use(left(value));
        if (op == Op::RotateLeft)
            emit(Mnemonic::Extr, size(value), result(value), {from, from}, -amount & top);
        else
            emit(op == Op::Shr ? Mnemonic::SignedField : Mnemonic::UnsignedField, size(value), result(value), from,
                 fields(amount, top));
        return;
    }
    if (ir_[count].op == Op::And && (constant(right(count)).value_or(0) & top) == top) count = left(count);
    VReg by = use(count);
    if (op == Op::RotateLeft) {
        const VReg leftwards = std::exchange(by, selector_.temporary(Type::I32));
        emit(Mnemonic::Neg, 4, by, leftwards);
    }
    const Mnemonic mnemonic = op == Op::Shl    ? Mnemonic::Lsl
                              : op == Op::Shr  ? Mnemonic::Asr
                              : op == Op::UShr ? Mnemonic::Lsr
                                               : Mnemonic::Ror;
    emit(mnemonic, size(value), result(value), {use(left(value)), by});
}

// The instruction inserts a field into zeros, so it can extend or mask as well.
void Selection::select_left_shift(Value value, uint32_t amount) {
    const uint32_t bits = size(value) * 8;
    Value from = left(value);
    const bool is_signed = folds(from, Op::SignExtend);
    const int64_t mask = is_private(from, Op::And) ? constant(right(from)).value_or(0) : 0;
    uint32_t width = bits;
    if (is_signed || folds(from, Op::ZeroExtend)) width = 32;
    if (mask > 0 && llvm::isMask_64(mask)) width = std::countr_one(uint64_t(mask));
    if (width != bits) from = left(from);
    emit(is_signed ? Mnemonic::SignedField : Mnemonic::UnsignedField, size(value), result(value), use(from),
         fields(-amount % bits, std::min(width, bits - amount) - 1));
}

void Selection::select_count(Value value) {
    const auto step = [&](Mnemonic mnemonic, Type type, VReg from) {
        const VReg made = selector_.temporary(type);
        emit(mnemonic, size(value), made, from);
        return made;
    };
    const VReg operand = use(left(value));
    if (ir_[value].op == Op::TrailingZeros) {
        const VReg reversed = step(Mnemonic::ReverseBits, ir_[value].type, operand);
        emit(Mnemonic::Clz, size(value), result(value), reversed);
        return;
    }
    // Only the vector unit counts bits.
    VReg bits = operand;
    for (const Mnemonic mnemonic : {Mnemonic::BitsToFloat, Mnemonic::CountInBytes, Mnemonic::SumBytes})
        bits = step(mnemonic, Type::F64, bits);
    emit(Mnemonic::FloatToBits, 4, result(value), bits);
}

void Selection::select_conversion(Value value) {
    const Inst& inst = ir_[value];
    const Value from = left(value);
    const VReg into = result(value);
    const auto convert = [&](Mnemonic narrow, Value integer, Value floating) {
        emit(narrow + (size(integer) == 8), size(floating), into, use(from));
    };
    switch (inst.op) {
    case Op::Extend:
        return emit_field(into, 4, from, size_of(inst.access()) * 8,
                          inst.access() == Access::I8 || inst.access() == Access::I16);
    case Op::SignExtend:
        if (selector_.can_fold_load(from) && ir_[from].access() == Access::I32)
            return emit_access(from, Transfer::SignedWord, into);
        return emit_field(into, 8, from, 32, true);
    case Op::ZeroExtend: emit(Mnemonic::Mov, 4, into, use(from)); return;
    case Op::IntToFloat: return convert(Mnemonic::Int32ToFloat, from, value);
    case Op::UIntToFloat: return convert(Mnemonic::UInt32ToFloat, from, value);
    case Op::FloatToInt: return convert(Mnemonic::FloatToInt32, value, from);
    case Op::FloatToUInt: return convert(Mnemonic::FloatToUInt32, value, from);
    default: emit(inst.type == Type::F64 ? Mnemonic::Widen : Mnemonic::Shorten, 8, into, use(from));
    }
}

} // namespace aotc::arm64
