// What an instruction can do to its operands for nothing: shifts, extensions, inversions, immediates and products.
#include "backend/arm64/select.h"

#include "backend/arm64/immediates.h"

#include <llvm/Support/MathExtras.h>

namespace aotc::arm64 {
namespace {

constexpr uint32_t kLongestFreeShift = 4; // also all that an extension allows

} // namespace

mir::InstrBuilder Selection::emit(Mnemonic mnemonic, uint32_t size, VReg into, llvm::ArrayRef<VReg> sources,
                                  int64_t immediate) {
    InstrBuilder instr = emit(mnemonic, size);
    if (into != VReg::None) instr.def(into);
    for (const VReg source : sources) instr.use(source);
    return instr.immediate(immediate);
}

// Whether the value is an `op` that each user may as well do again, if that takes no instruction.
bool Selection::folds(Value value, Op op) const {
    return ir_[value].op == op && selector_.is_in_current_loop(value) && !selector_.feeds_phi(value);
}

Selection::Source Selection::shifted(Value value, bool may_rotate) const {
    constexpr std::pair<Op, Shift> kShifts[] = {
        {Op::Shl, Shift::Lsl}, {Op::UShr, Shift::Lsr}, {Op::Shr, Shift::Asr}, {Op::RotateLeft, Shift::Ror}};
    for (const auto& [op, shift] : kShifts) {
        const auto count = folds(value, op) ? constant(right(value)) : std::nullopt;
        if (!count || (shift == Shift::Ror && !may_rotate)) continue;
        const uint32_t amount = uint32_t(shift == Shift::Ror ? -*count : *count) % (size(value) * 8);
        if (selector_.has_one_use(value) || (shift == Shift::Lsl && amount <= kLongestFreeShift))
            return {left(value), Extension::None, shift, amount};
    }
    return {value};
}

Selection::Source Selection::shifted_or_extended(Value value) const {
    constexpr Extension kBySmallAccess[] = {Extension::Sxtb, Extension::Uxtb, Extension::Sxth, Extension::Uxth};

    Source source = shifted(value);
    if (source.shift != Shift::Lsl || source.amount > kLongestFreeShift) return source;
    const Value inner = source.value;
    if (folds(inner, Op::SignExtend))
        source.extension = Extension::Sxtw;
    else if (folds(inner, Op::ZeroExtend) && !selector_.is_zero_extended(left(inner)))
        source.extension = Extension::Uxtw;
    else if (is_private(inner, Op::Extend))
        source.extension = kBySmallAccess[ir_[inner].detail];
    if (source.is_extended()) source.value = left(inner);
    return source;
}

// Of an operation that commutes.
bool Selection::is_better_second(Value a, Value b) const {
    const auto is_plain = [&](Value value) { return !constant(value) && shifted_or_extended(value).value == value; };
    return !is_plain(a) && is_plain(b);
}

void Selection::emit_arithmetic(Arithmetic forms, VReg into, Value a, Value b) {
    if (const auto number = constant(b)) {
        if (const auto same = arithmetic_immediate(*number))
            return void(emit(forms.with_immediate, size(a), into, use(a), *same));
        if (const auto opposite = arithmetic_immediate(-uint64_t(*number)))
            return void(emit(forms.with_negated, size(a), into, use(a), *opposite));
    }
    const Source source = shifted_or_extended(b);
    emit(forms.with_immediate + (source.is_extended() ? 2 : 1), size(a), into, {use(a), use(source.value)},
         source.immediate());
}

// The next two rows take a register, and its inverse.
void Selection::emit_logical(Mnemonic with_immediate, VReg into, Value a, Value b) {
    if (const auto number = constant(b))
        if (const auto pattern = logical_immediate(*number, size(a)))
            return void(emit(with_immediate, size(a), into, use(a), *pattern));
    const auto is_plain = [&](Value value) { return !folds(value, Op::Not) && shifted(value, true).value == value; };
    if (!is_plain(a) && is_plain(b)) std::swap(a, b);
    const bool inverts = folds(b, Op::Not);
    const Source source = shifted(inverts ? left(b) : b, true);
    emit(with_immediate + (inverts ? 2 : 1), size(a), into, {use(a), use(source.value)}, source.immediate());
}

// What has the I64 in its lower half, if the upper half only extends that.
Value Selection::narrow_factor(Value factor, bool is_signed) {
    if (ir_[factor].op == (is_signed ? Op::SignExtend : Op::ZeroExtend)) return left(factor);
    const auto number = constant(factor);
    if (!number || !(is_signed ? llvm::isInt<32>(*number) : llvm::isUInt<32>(*number))) return Value::None;
    return ir_.constant(Type::I32, int32_t(*number));
}

void Selection::emit_product(VReg into, Value product, Value addend, bool subtracts) {
    Mnemonic mnemonic = Mnemonic::Mul;
    Value a = left(product);
    Value b = right(product);
    for (const bool is_signed : {true, false}) {
        if (ir_[a].type != Type::I64) break;
        const Value narrow_a = narrow_factor(a, is_signed);
        const Value narrow_b = narrow_a == Value::None ? narrow_a : narrow_factor(b, is_signed);
        if (narrow_b == Value::None) continue;
        std::tie(mnemonic, a, b) = std::tuple(is_signed ? Mnemonic::MulLong : Mnemonic::UMulLong, narrow_a, narrow_b);
    }
    if (addend == Value::None)
        emit(mnemonic, size(product), into, {use(a), use(b)});
    else
        emit(mnemonic + (subtracts ? 2 : 1), size(product), into, {use(a), use(b), use(addend)});
}

// Extends the lowest `width` bits of a value, which may have been shifted down.
void Selection::emit_field(VReg into, uint32_t size, Value from, uint32_t width, bool is_signed) {
    Source source = shifted(from);
    const bool is_inside = source.shift != Shift::Lsl && source.amount + width <= this->size(from) * 8;
    if (!is_inside) source = {from};
    emit(is_signed ? Mnemonic::SignedField : Mnemonic::UnsignedField, size, into, use(source.value),
         fields(source.amount, source.amount + width - 1));
}

} // namespace aotc::arm64
