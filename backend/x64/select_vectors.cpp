// The IR's vector ops in SSE4.2 and AVX2, which lack many of them for some lanes. Most 256-bit instructions work on
// each half by itself.
#include "backend/x64/select_vectors.h"

#include "frontend/errors.h"

#include <llvm/ADT/Sequence.h>

namespace aotc::x64 {
namespace {

constexpr uint32_t kHalf = size_of(Type::V128);

// Immediates of the instructions that pick four 32-bit lanes, or four 64-bit ones.
constexpr int64_t pick(int a, int b, int c, int d) { return a | b << 2 | c << 4 | d << 6; }

// The predicates of CMPPS.
constexpr int64_t kEqual = 0, kLess = 1, kLessOrEqual = 2, kOrdered = 7;

constexpr std::pair<Op, std::string_view> kDirect[] = {
    {Op::VectorAdd, "PADD%|ADD@"},   {Op::VectorSub, "PSUB%|SUB@"},      {Op::VectorMul, "PMULL%|MUL@"},
    {Op::VectorDiv, "DIV@"},         {Op::VectorAddSaturate, "PADD~S%"}, {Op::VectorSubSaturate, "PSUB~S%"},
    {Op::VectorMin, "PMIN&%|MIN@"},  {Op::VectorMax, "PMAX&%|MAX@"},     {Op::VectorAnd, "PAND|ANDPS"},
    {Op::VectorOr, "POR|ORPS"},      {Op::VectorXor, "PXOR|XORPS"},      {Op::VectorSqrt, "SQRT@"},
    {Op::VectorMulAdd, "FMADD213@"},
};

} // namespace

Selection::Vectors::Vectors(Selection& selection, Value value)
    : s_(selection), ir_(selection.ir_), value_(value), inst_(ir_[value]), lane_(Lane(inst_.detail)),
      type_(inst_.type == Type::V256 ? Type::V256 : Type::V128) {
    const llvm::ArrayRef<Value> operands = ir_.operands(value);
    if (!operands.empty()) a_ = operands[0];
    if (operands.size() > 1) b_ = operands[1];
    for (const Value operand : operands)
        if (ir_[operand].type == Type::V256) type_ = Type::V256;
}

void Selection::Vectors::select() {
    if (inst_.op == Op::MachineAccess) return select_access();
    build();
    last_->operands[0].vreg = s_.result(value_);
}

void Selection::Vectors::build() {
    const auto* direct = std::ranges::find(kDirect, inst_.op, &std::pair<Op, std::string_view>::first);
    if (direct != std::end(kDirect)) {
        auto inputs = llvm::to_vector_of<Input>(ir_.operands(value_));
        if (inst_.has(effect::Commutes) && s_.can_read_in_place(a_) && !ir_[b_].has(effect::Floats))
            std::swap(inputs[0], inputs[1]);
        return void(step(direct->second, inputs));
    }
    switch (inst_.op) {
    case Op::Machine: return select_machine();
    case Op::Broadcast: return broadcast();
    case Op::GetLane: return get_lane();
    case Op::SetLane: return set_lane();
    case Op::VectorGreaterEq: return greater_or_equal();
    case Op::VectorShuffle: return shuffle();
    case Op::VectorWiden: return widen();
    case Op::VectorNarrow: return narrow();
    case Op::VectorConvert: return convert();
    case Op::VectorAndNot: step("PANDN|ANDNPS", {b_, a_}); return;
    case Op::VectorEqual: step("PCMPEQ%|CMP@", {a_, b_}, is_float(lane_) ? Immediate(kEqual) : std::nullopt); return;
    case Op::VectorGreater: greater(a_, b_); return;
    case Op::VectorShl: shift(a_, true, false); return;
    case Op::VectorShr: shift(a_, false, is_signed(lane_)); return;
    case Op::VectorRound: step("ROUND@", Input(a_), kQuietRounding | inst_.number); return;
    case Op::SignBits: sign_bits(a_); return;
    case Op::VectorNeg:
        is_float(lane_) ? step("XORPS", {a_, all(sign_bit(lane_))}) : step("PSUB%", {all(0), a_});
        return;
    case Op::VectorAbs:
        is_float(lane_) ? step("ANDPS", {a_, all(sign_bit(lane_) - 1)}) : step("PABS%", Input(a_));
        return;
    case Op::VectorSelect: {
        const VReg mask = in_register(a_);
        if (is_mask(ir_, a_, 1)) return void(step("PBLENDVB", {ir_.operand(value_, 2), b_, mask}));
        const VReg others = step("PANDN", {mask, ir_.operand(value_, 2)});
        step("POR", {step("PAND", {mask, b_}), others});
        return;
    }
    default: bug("x64 cannot select " + std::string(info(inst_.op).name));
    }
}

// The lower half of a register is a register.
Selection::Vectors::Input Selection::Vectors::half_of(Value vector, bool upper) {
    if (!upper) return in_register(vector);
    return instruction("EXTRACTI128", 2 * kHalf, Type::V128, Input(in_register(vector)), 1);
}

// With the scalar in its lowest lane. An integer has zeros above it.
mir::VReg Selection::Vectors::to_vector(Value scalar) {
    if (is_float(ir_[scalar].type)) return in_register(scalar);
    return half_step(size_of(lane_) == 8 && scalar != b_ ? "MOV64toPQI" : "MOVDI2PDI", Input(scalar));
}

void Selection::Vectors::broadcast() {
    const bool is_from_vector =
        ir_[a_].op == Op::GetLane && ir_[a_].number == 0 && size_of(Lane(ir_[a_].detail)) == size_of(lane_);
    const bool is_read = s_.features_.avx && size_of(lane_) >= 4 && s_.can_read_in_place(a_);
    const Input source = is_from_vector ? in_register(s_.left(a_)) : is_read ? Input(a_) : to_vector(a_);
    if (s_.features_.avx)
        step("PBROADCAST%", source);
    else if (size_of(lane_) == 1)
        step("PSHUFB", {source, all(0)});
    else if (size_of(lane_) == 2)
        step("PSHUFD", Input(step("PSHUFLW", source, 0)), 0);
    else
        step("PSHUFD", source, size_of(lane_) == 4 ? 0 : pick(0, 1, 0, 1));
}

void Selection::Vectors::get_lane() {
    const uint32_t offset = inst_.number * size_of(lane_);
    const Input half = half_of(a_, offset >= kHalf);
    const uint32_t place = offset % kHalf / size_of(lane_);
    if (lane_ == Lane::Half && offset != 0) return;
    if (lane_ == Lane::Half || (is_float(lane_) && place == 0)) {
        instruction("MOVUPS", kHalf, inst_.type, half);
    } else if (is_float(lane_)) {
        half_step("PSHUFD", half, lane_ == Lane::F32 ? place : pick(2, 3, 2, 3), inst_.type);
    } else if (place == 0 && size_of(lane_) >= 4) {
        half_step(",,MOVPDI2DI,MOVPQIto64", half, {}, inst_.type);
    } else if (const VReg bits = half_step("PEXTR%", half, place, inst_.type);
               lane_ == Lane::I8 || lane_ == Lane::I16) {
        last_ = &s_.emit(extension_from(access_of(lane_)), 4).def(VReg::None).use(bits).instr;
    }
}

mir::VReg Selection::Vectors::set_in_half(Input half, uint32_t place) {
    if (lane_ == Lane::F32) return half_step("INSERTPS", {half, b_}, place << 4);
    if (lane_ == Lane::F64) return half_step(place == 0 ? "MOVSD" : "MOVLHPS", {half, b_});
    return half_step("PINSR%", {half, b_}, place);
}

// An AVX instruction on a half clears the other one.
void Selection::Vectors::set_lane() {
    const uint32_t offset = inst_.number * size_of(lane_);
    const uint32_t place = offset % kHalf / size_of(lane_);
    if (offset == 0 && ir_[a_].op == Op::Const && size_of(lane_) >= 4) {
        if (lane_ == Lane::Half) return void(instruction("MOVUPS", kHalf, type_, Input(in_register(b_))));
        if (lane_ == Lane::F32) return void(half_step("INSERTPS", {b_, b_}, 0b1110));
        return void(half_step(",,MOVDI2PDI,MOV64toPQI|MOVZPQILo2PQI", Input(b_)));
    }
    if (type_ == Type::V128) return void(set_in_half(a_, place));
    const Input half = lane_ == Lane::Half ? Input(b_) : set_in_half(half_of(a_, offset >= kHalf), place);
    instruction("INSERTI128", 2 * kHalf, type_, {a_, half}, offset / kHalf);
}

// Integers are compared only with their signs.
mir::VReg Selection::Vectors::greater(Input a, Input b) {
    if (is_float(lane_)) return step("CMP@", {b, a}, kLess);
    const auto biased = [&](Input input) -> Input {
        if (is_signed(lane_)) return input;
        const auto known = constant_bytes(ir_, input.value);
        if (!known) return step("PXOR", {input, all(sign_bit(lane_))});
        return vector_constant(ir_, type_, lane_,
                               [&](uint32_t place) { return lane_bits(*known, lane_, place) ^ sign_bit(lane_); });
    };
    return step("PCMPGT%", {biased(a), biased(b)});
}

void Selection::Vectors::greater_or_equal() {
    if (is_float(lane_)) return void(step("CMP@", {b_, a_}, kLessOrEqual));
    if (size_of(lane_) == 8) return void(step("PXOR", {greater(b_, a_), all(UINT64_MAX)}));
    const bool keeps_first = !ir_[a_].has(effect::Floats);
    const VReg kept = in_register(keeps_first ? a_ : b_);
    step("PCMPEQ%", {step(keeps_first ? "PMAX&%" : "PMIN&%", {kept, keeps_first ? b_ : a_}), kept});
}

// Bytes are shifted in pairs, and then masked. A missing arithmetic shift extends the sign from where it has gone to.
mir::VReg Selection::Vectors::shift(Input vector, bool is_left, bool keeps_sign) {
    const auto count = ir_.constant_bits(b_);
    if (keeps_sign && (size_of(lane_) == 1 || size_of(lane_) == 8)) {
        const Input sign = count ? Input(all(sign_bit(lane_) >> *count)) : shift(all(sign_bit(lane_)), false, false);
        return step("PSUB%", {step("PXOR", {shift(vector, false, false), sign}), sign});
    }
    const std::string_view name = is_left ? "PSLLW,PSLL%" : keeps_sign ? "PSRA%" : "PSRLW,PSRL%";
    const auto by_count = [&](Input from) {
        return count ? step(name, from, *count) : step(name, {from, to_vector(b_)});
    };
    const VReg shifted = by_count(vector);
    if (size_of(lane_) != 1) return shifted;
    if (count) return step("PAND", {shifted, all(is_left ? UINT8_MAX << *count : UINT8_MAX >> *count)});
    return step("PAND", {shifted, step("PSHUFB", {by_count(splat(ir_, type_, Lane::U16, UINT8_MAX)), all(0)})});
}

// PSHUFB gives 0 where the index has its top bit, and otherwise looks only at the lowest four.
mir::VReg Selection::Vectors::shuffle_bytes(Input places, bool zeroes) {
    const auto pick_within = [&](Input half, Input from) {
        return step("PSHUFB", {half, step("PADDUSB", {from, bytes([](uint32_t) { return 0x80 - kHalf; })})});
    };
    if (type_ == Type::V128) return zeroes ? pick_within(a_, places) : step("PSHUFB", {a_, places});
    const VReg whole = in_register(a_);
    const VReg indices = in_register(places);
    const VReg from_lower = pick_within(step("PERMQ", Input(whole), pick(0, 1, 0, 1)), indices);
    const VReg upper = step("PERMQ", Input(whole), pick(2, 3, 2, 3));
    return step("POR",
                {from_lower, pick_within(upper, step("PXOR", {indices, bytes([](uint32_t) { return kHalf; })}))});
}

void Selection::Vectors::shuffle_by_constant(const VectorBytes& places) {
    constexpr uint64_t kNowhere = 0x80;
    const uint32_t size = size_of(lane_);
    const auto source = [&](uint32_t byte) {
        const uint64_t place = lane_bits(places, lane_, byte / size);
        return place < places.size() / size ? place * size + byte % size : kNowhere;
    };
    const auto each_byte = llvm::seq<uint32_t>(0, places.size());
    const bool picks_words =
        size >= 4 && llvm::none_of(each_byte, [&](uint32_t byte) { return source(byte) == kNowhere; });
    if (picks_words && type_ == Type::V128)
        step("PSHUFD", Input(a_),
             pick(int(source(0) / 4), int(source(4) / 4), int(source(8) / 4), int(source(12) / 4)));
    else if (picks_words)
        step("PERMD",
             {vector_constant(ir_, type_, Lane::U32, [&](uint32_t word) { return source(word * 4) / 4; }), a_});
    else if (llvm::all_of(each_byte, [&](uint32_t byte) {
                 return source(byte) == kNowhere || source(byte) / kHalf == byte / kHalf;
             }))
        step("PSHUFB", {a_, bytes(source)});
    else
        shuffle_bytes(bytes(source), true);
}

void Selection::Vectors::shuffle() {
    if (const auto places = constant_bytes(ir_, b_)) return shuffle_by_constant(*places);
    const bool zeroes = inst_.number != kUnchecked;
    const uint32_t size = size_of(lane_);
    if (size == 1) return void(shuffle_bytes(b_, zeroes));

    // Each byte gets the index of its lane's first byte, and then its own.
    const VReg places = in_register(b_);
    const VReg firsts = step("PSHUFB", {step("PSLL%", Input(places), std::countr_zero(size)),
                                        bytes([&](uint32_t byte) { return byte % kHalf / size * size; })});
    const VReg picked = shuffle_bytes(step("POR", {firsts, bytes([&](uint32_t byte) { return byte % size; })}), false);
    if (zeroes) step("PAND", {picked, greater(all(size_of(type_) / size), places)});
}

void Selection::Vectors::widen() {
    Input source = a_;
    if (inst_.number != 0) source = type_ == Type::V256 ? half_of(a_, true) : step("PSHUFD", source, pick(2, 3, 2, 3));
    step(is_signed(lane_) ? "PMOVSXBW,PMOVSXWD,PMOVSXDQ" : "PMOVZXBW,PMOVZXWD,PMOVZXDQ|CVTPS2PD", source);
}

void Selection::Vectors::narrow() {
    if (lane_ == Lane::F64) {
        const Input halves[] = {instruction("CVTPD2PS", size_of(type_), Type::V128, Input(a_)),
                                instruction("CVTPD2PS", size_of(type_), Type::V128, Input(b_))};
        return void(type_ == Type::V256 ? step("INSERTI128", halves, 1) : step("MOVLHPS", halves));
    }
    const auto cut = [&](Value vector) { return step("PAND", {vector, all((uint64_t(1) << size_of(lane_) * 4) - 1)}); };
    const VReg packed = size_of(lane_) == 8 ? step("SHUFPS", {a_, b_}, pick(0, 2, 0, 2))
                                            : step(",PACKUSWB,PACKUSDW", {cut(a_), cut(b_)});
    if (type_ == Type::V256) step("PERMQ", Input(packed), pick(0, 2, 1, 3));
}

// The hardware gives the least integer for all that is out of range.
void Selection::Vectors::convert() {
    if (lane_ == Lane::I32 || inst_.number == kUnchecked) return void(step("CVTDQ2PS|CVTTPS2DQ", Input(a_)));
    const VReg given = in_register(a_);
    const VReg is_too_large = step("CMPPS", {all(std::bit_cast<uint32_t>(0x1p31F)), given}, kLessOrEqual);
    const VReg without_nan = step("ANDPS", {step("CMPPS", {given, given}, kOrdered), given});
    step("PXOR", {step("CVTTPS2DQ", Input(without_nan)), is_too_large});
}

mir::VReg Selection::Vectors::sign_bits(Value vector) {
    if (size_of(lane_) != 2)
        return instruction(spell("PMOVMSKB,,MOVMSK@", lane_), size_of(type_), Type::I32, Input(vector));
    const Input upper = type_ == Type::V256 ? half_of(vector, true) : all(0);
    return half_step("PMOVMSKB", Input(half_step("PACKSSWB", {half_of(vector, false), upper})), {}, Type::I32);
}

// PTEST sets the zero flag if its operands have no bit in common, and the carry if the first has all of the second's.
Cc Selection::Vectors::set_flags(bool may_read) {
    may_read_ = may_read && s_.selector_.has_one_use(a_);
    const auto test = [&](Input x, Input y) { instruction("PTEST", size_of(type_), Type::Void, {x, y}); };
    if (s_.is_private(a_, Op::VectorAnd)) return test(s_.left(a_), s_.right(a_)), Cc::Ne;
    if (s_.is_private(a_, Op::VectorAndNot)) return test(s_.right(a_), s_.left(a_)), Cc::Ae;
    if (s_.is_private(a_, Op::VectorXor) && is_all_ones(ir_[s_.right(a_)]))
        return test(s_.left(a_), s_.right(a_)), Cc::Ae;
    const VReg vector = in_register(a_);
    test(vector, vector);
    return Cc::Ne;
}

} // namespace aotc::x64
