// Arithmetic and conversions. A two-address instruction has a tied operand, and the allocator adds the copy if the
// operand lives on.
#include "backend/x64/select.h"

#include "backend/x64/select_vectors.h"
#include "frontend/errors.h"

#include <llvm/Support/MathExtras.h>

namespace aotc::x64 {
namespace {

struct BinaryForm {
    Op op;
    Mnemonic integer;
    Mnemonic floating = Mnemonic::Count;
};

constexpr BinaryForm kBinaryForms[] = {
    {Op::Add, Mnemonic::Add, Mnemonic::FloatAdd},
    {Op::Sub, Mnemonic::Sub, Mnemonic::FloatSub},
    {Op::Mul, Mnemonic::Imul, Mnemonic::FloatMul},
    {Op::Div, Mnemonic::Idiv, Mnemonic::FloatDiv},
    {Op::Or, Mnemonic::Or},
    {Op::Xor, Mnemonic::Xor},
};

struct ShiftForm {
    Op op;
    Mnemonic by_constant;
    Mnemonic by_cl;
    Mnemonic by_any = Mnemonic::Count;
};

constexpr ShiftForm kShiftForms[] = {
    {Op::Shl, Mnemonic::Shl, Mnemonic::ShlCl, Mnemonic::Shlx},
    {Op::Shr, Mnemonic::Sar, Mnemonic::SarCl, Mnemonic::Sarx},
    {Op::UShr, Mnemonic::Shr, Mnemonic::ShrCl, Mnemonic::Shrx},
    {Op::RotateLeft, Mnemonic::Rol, Mnemonic::RolCl},
};

template <typename Form, size_t kCount> const Form& form_of(const Form (&forms)[kCount], Op op) {
    return *std::ranges::find(forms, op, &Form::op);
}

} // namespace

std::optional<int32_t> Selection::immediate(Value value) const {
    const Inst& inst = ir_[value];
    if (inst.op != Op::Const || uses_float_register(inst.type) || !llvm::isInt<32>(inst.number)) return std::nullopt;
    return int32_t(inst.number);
}

// The operand that may be in memory.
mir::InstrBuilder Selection::add_source(InstrBuilder instr, Value value) {
    return can_read_in_place(value) ? instr.memory(address_of(value)) : instr.anywhere(use(value));
}

void Selection::select(Value value) {
    const Inst& inst = ir_[value];
    if (inst.op == Op::AnySet) return select_outcome(value);
    if (is_vector_op(inst.op) || is_machine(inst.op)) return Vectors(*this, value).select();
    if (inst.op >= Op::Add && inst.op <= Op::Mul && !is_float(inst.type) && is_made_by_check(value)) return;
    switch (inst.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Div:
    case Op::Or:
    case Op::Xor: {
        const BinaryForm& form = form_of(kBinaryForms, inst.op);
        const bool commutes = info(inst.op).effects & effect::Commutes;
        if (is_float(inst.type))
            return select_binary(form.floating, result(value), left(value), right(value), commutes, !features_.avx);
        if (inst.op == Op::Add) return select_add(value);
        if (inst.op == Op::Mul) return select_multiply(result(value), left(value), right(value));
        if (inst.op == Op::Div) return select_divide(value);
        return select_binary(form.integer, result(value), left(value), right(value), commutes);
    }
    case Op::And: return select_and(value);
    case Op::MulHigh: return select_wide_multiply(Mnemonic::Imul, value, result(value));
    case Op::UMulHigh: return select_wide_multiply(Mnemonic::Mul, value, result(value));
    case Op::UDiv:
    case Op::Rem:
    case Op::URem: return select_divide(value);
    case Op::Shl:
    case Op::Shr:
    case Op::UShr:
    case Op::RotateLeft: return select_shift(value);
    case Op::Neg:
        if (is_float(inst.type)) return select_float_unary(value);
        emit(Mnemonic::Neg, size(value)).def(result(value)).tied(use(left(value)));
        return;
    case Op::Not:
    case Op::ByteSwap:
        emit(inst.op == Op::Not ? Mnemonic::Not : Mnemonic::Bswap, size(value))
            .def(result(value))
            .tied(use(left(value)));
        return;
    case Op::PopCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: return select_count(value);
    case Op::Abs:
    case Op::Sqrt:
    case Op::Floor:
    case Op::Ceiling:
    case Op::Truncate:
    case Op::Round:
    case Op::FloatResize: return select_float_unary(value);
    case Op::Compare:
    case Op::AddOverflows:
    case Op::SubOverflows:
    case Op::MulOverflows:
    case Op::UMulOverflows: return select_outcome(value);
    case Op::Select: return select_choices(value);
    case Op::Extend: return extend(inst.access(), result(value), left(value));
    case Op::SignExtend:
    case Op::ZeroExtend:
    case Op::IntToFloat:
    case Op::UIntToFloat:
    case Op::FloatToInt:
    case Op::FloatToUInt:
    case Op::BitCast: return select_conversion(value);
    case Op::Load: return select_load(value);
    case Op::Store: return select_store(value);
    case Op::Exchange:
    case Op::ExchangeAdd:
    case Op::CompareExchange: return select_atomic(value);
    case Op::Fence:
        if (FenceKind(inst.detail) == FenceKind::Full) emit(Macro::FullFence);
        return;
    case Op::StackAlloc:
        emit(Macro::StackAlloc).def(result(value)).tied(use(left(value))).instr.condition = inst.detail;
        return;
    case Op::TryAllocate: return select_allocation(value);
    case Op::ThreadLocal: return select_thread_address(value);
    case Op::Trap: emit(Mnemonic::Int3); return;
    case Op::CheckNull:
    case Op::CheckBounds:
    case Op::ThrowIf: return select_guard(value);
    case Op::Branch: {
        const Cc cc = set_flags(left(value));
        selector_.emit(mir::Opcode::Branch).condition(uint8_t(cc));
        return;
    }
    case Op::Switch:
        selector_.emit(mir::Opcode::Switch)
            .early_def(selector_.temporary(Type::I64))
            .early_def(selector_.temporary(Type::I64))
            .use(use(left(value)))
            .immediate(inst.number)
            .instr.size = selector_.is_zero_extended(left(value)) ? 8 : 4;
        return;
    default: bug("x64 cannot select " + std::string(info(inst.op).name));
    }
}

void Selection::select_binary(Mnemonic mnemonic, VReg into, Value a, Value b, bool commutes, bool is_tied) {
    const auto folds = [&](Value value) { return immediate(value) || can_read_in_place(value); };
    if (commutes && folds(a) && !folds(b)) std::swap(a, b);
    InstrBuilder instr = emit(mnemonic, size(a)).def(into);
    is_tied ? instr.tied(use(a)) : instr.use(use(a));
    if (const auto constant = immediate(b))
        instr.immediate(*constant);
    else
        add_source(instr.flag(commutes && !folds(b) ? mir::kCommutes : 0), b);
}

void Selection::select_add(Value value) {
    const Value a = left(value);
    const Value b = right(value);
    if ((can_read_in_place(a) && !immediate(b)) || can_read_in_place(b))
        return select_binary(Mnemonic::Add, result(value), a, b, true);

    const Terms terms = match_terms(value, 0, false);
    const bool is_simple = terms.base == a && (terms.index == b || terms.index == Value::None);
    if (!is_simple || ir_[a].op == Op::SlotAddress)
        emit(size(value) == 4 ? Mnemonic::Lea32 : Mnemonic::Lea).def(result(value)).memory(operand_for(terms));
    else if (const auto constant = immediate(b))
        emit(Macro::Sum, size(value)).def(result(value)).use(use(a)).immediate(*constant);
    else
        emit(Macro::Sum, size(value)).def(result(value)).use(use(a)).anywhere(use(b)).flag(mir::kCommutes);
}

void Selection::select_and(Value value) {
    for (const auto& [a, b] : {std::pair(left(value), right(value)), std::pair(right(value), left(value))}) {
        const auto mask = ir_.constant_bits(b);
        if (mask == 0xFF || mask == 0xFFFF) return extend(mask == 0xFF ? Access::U8 : Access::U16, result(value), a);
        if (mask == UINT32_MAX) {
            emit(Mnemonic::Mov, 4).def(result(value)).anywhere(use(a));
        } else if (features_.bmi && is_private(a, Op::Not) && !immediate(b)) {
            add_source(emit(Mnemonic::Andn, size(value)).def(result(value)).use(use(left(a))), b);
        } else if (features_.bmi && is_private(a, Op::Add) && left(a) == b && immediate(right(a)) == -1) {
            emit(Mnemonic::Blsr, size(value)).def(result(value)).anywhere(use(b));
        } else {
            continue;
        }
        return;
    }
    select_binary(Mnemonic::And, result(value), left(value), right(value), true);
}

void Selection::select_multiply(VReg into, Value a, Value b) {
    if (immediate(a)) std::swap(a, b);
    const auto factor = immediate(b);
    if (!factor) return select_binary(Mnemonic::Imul, into, a, b, true);
    if (factor == 3 || factor == 5 || factor == 9)
        emit(size(a) == 4 ? Mnemonic::Lea32 : Mnemonic::Lea)
            .def(into)
            .memory({{.scale = uint8_t(*factor - 1)}, use(a), use(a)});
    else
        add_source(emit(Mnemonic::Imul, size(a)).def(into), a).immediate(*factor);
}

void Selection::select_wide_multiply(Mnemonic mnemonic, Value value, VReg high) {
    Value a = left(value);
    Value b = right(value);
    if (ir_[b].op == Op::Const) std::swap(a, b);
    emit(mnemonic, size(a)).fixed_def(high, rdx).fixed_use(use(a), rax).anywhere(use(b)).clobbers(bit(rax));
}

void Selection::select_divide(Value value) {
    const Op op = ir_[value].op;
    InstrBuilder instr = emit(op == Op::Div || op == Op::Rem ? Macro::Divide : Macro::DivideUnsigned, size(value));
    instr.fixed_def(result(value), op == Op::Div || op == Op::UDiv ? rax : rdx).fixed_use(use(left(value)), rax);
    add_source(instr.clobbers(bit(rax) | bit(rdx)), right(value));
}

void Selection::select_shift(Value value) {
    const ShiftForm& form = form_of(kShiftForms, ir_[value].op);
    const uint32_t bytes = size(value);
    const int32_t count_mask = int32_t(bytes * 8 - 1);
    const Value shifted = left(value);
    Value count = right(value);
    if (const auto constant = immediate(count)) {
        if (form.op == Op::RotateLeft && features_.bmi)
            add_source(emit(Mnemonic::Rorx, bytes).def(result(value)), shifted)
                .immediate(-int64_t(*constant) & count_mask);
        else if (form.op == Op::Shl && constant == 1)
            emit(Macro::Sum, bytes).def(result(value)).use(use(shifted)).use(use(shifted));
        else
            emit(form.by_constant, bytes).def(result(value)).tied(use(shifted)).immediate(*constant & count_mask);
        return;
    }
    if (ir_[count].op == Op::And && (immediate(right(count)).value_or(0) & count_mask) == count_mask)
        count = left(count);
    if (features_.bmi && form.by_any != Mnemonic::Count)
        add_source(emit(form.by_any, bytes).def(result(value)), shifted).use(use(count));
    else
        emit(form.by_cl, bytes).def(result(value)).tied(use(shifted)).fixed_use(use(count), rcx);
}

void Selection::select_count(Value value) {
    const Op op = ir_[value].op;
    const bool is_leading = op == Op::LeadingZeros;
    const bool is_native = op == Op::PopCount || features_.bmi;
    InstrBuilder instr = emit(is_native    ? Macro::CountBits
                              : is_leading ? Macro::LeadingZeros
                                           : Macro::TrailingZeros,
                              size(value));
    instr.def(result(value)).use(use(left(value)));
    instr.instr.condition = uint8_t(op == Op::PopCount ? Mnemonic::Popcnt
                                    : is_leading       ? Mnemonic::Lzcnt
                                                       : Mnemonic::Tzcnt);
}

void Selection::select_float_unary(Value value) {
    const Inst& inst = ir_[value];
    const VReg operand = use(left(value));
    if (inst.op == Op::Neg || inst.op == Op::Abs) {
        const uint64_t sign = uint64_t(1) << (size(value) * 8 - 1);
        const VReg mask = use(ir_.constant(inst.type, int64_t(inst.op == Op::Neg ? sign : sign - 1)));
        InstrBuilder instr = emit(inst.op == Op::Neg ? Mnemonic::Xorps : Mnemonic::Andps).def(result(value));
        (features_.avx ? instr.use(operand) : instr.tied(operand)).use(mask).flag(mir::kCommutes);
        return;
    }
    InstrBuilder instr = emit(Macro::FloatUnary, size(value)).def(result(value)).use(operand);
    Mnemonic mnemonic = Mnemonic::Round;
    switch (inst.op) {
    case Op::Round: instr.immediate(kQuietRounding | 0); break;
    case Op::Floor: instr.immediate(kQuietRounding | 1); break;
    case Op::Ceiling: instr.immediate(kQuietRounding | 2); break;
    case Op::Truncate: instr.immediate(kQuietRounding | 3); break;
    case Op::Sqrt: mnemonic = Mnemonic::Sqrt; break;
    default: mnemonic = inst.type == Type::F64 ? Mnemonic::Widen : Mnemonic::Shorten;
    }
    instr.instr.condition = uint8_t(mnemonic);
}

void Selection::extend(Access access, VReg into, Value from) {
    InstrBuilder instr = emit(extension_from(access), 4).def(into);
    const bool reads_less = selector_.can_fold_load(from) && size_of(access) <= size_of(ir_[from].access());
    reads_less ? instr.memory(address_of(from)) : instr.anywhere(use(from));
}

void Selection::select_conversion(Value value) {
    const Value from = left(value);
    const VReg into = result(value);
    const bool is_wide = size(from) == 8;
    switch (ir_[value].op) {
    case Op::SignExtend: add_source(emit(Mnemonic::SignExtend32).def(into), from); return;
    case Op::ZeroExtend: emit(Mnemonic::Mov, 4).def(into).anywhere(use(from)); return;
    case Op::BitCast:
        if (is_float(ir_[from].type))
            emit(is_wide ? Mnemonic::BitsToInt64 : Mnemonic::BitsToInt32).def(into).use(use(from));
        else
            emit(is_wide ? Mnemonic::Int64ToBits : Mnemonic::Int32ToBits).def(into).use(use(from));
        return;
    case Op::IntToFloat:
        add_source(emit(Macro::IntToFloat, size(value)).def(into), from).instr.condition = size(from);
        return;
    case Op::UIntToFloat:
        emit(Macro::UIntToFloat, size(value))
            .def(into)
            .use(use(from))
            .early_def(selector_.temporary(Type::I64))
            .instr.condition = size(from);
        return;
    default:
        emit(ir_[value].op == Op::FloatToInt ? Macro::FloatToInt : Macro::FloatToUInt, size(from))
            .def(into)
            .use(use(from))
            .instr.condition = size(value);
    }
}

} // namespace aotc::x64
