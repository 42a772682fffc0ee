// The IR's vector ops in Advanced SIMD, and the instructions that a Machine names.
#include "backend/arm64/select_vectors.h"

#include "backend/arm64/opcodes.h"
#include "frontend/errors.h"
#include "frontend/runtime/symbol.h"

namespace aotc::arm64 {
namespace {

// The allocator knows nothing of neighbours, or of half the registers, so such operands have fixed places.
constexpr Reg kLowRegister = v0 + 7;

// Each kind of list has its own, so that a loop can keep its tables there.
Reg list_start(llvm::StringRef name) {
    return v0 + (name.starts_with("ST") ? 28 : name.starts_with("TBX") ? 24 : name.ends_with("Four") ? 20 : 16);
}

struct Direct {
    Op op;
    std::string_view pattern;
    bool is_bitwise = false;
};

constexpr Direct kDirect[] = {
    {Op::VectorAdd, "ADD|FADD"},      {Op::VectorSub, "SUB|FSUB"},      {Op::VectorMul, "MUL|FMUL"},
    {Op::VectorDiv, "FDIV"},          {Op::VectorSqrt, "FSQRT"},        {Op::VectorNeg, "NEG|FNEG"},
    {Op::VectorAbs, "ABS|FABS"},      {Op::VectorMin, "&MIN|FMIN"},     {Op::VectorMax, "&MAX|FMAX"},
    {Op::VectorAddSaturate, "&QADD"}, {Op::VectorSubSaturate, "&QSUB"}, {Op::VectorAnd, "AND", true},
    {Op::VectorOr, "ORR", true},      {Op::VectorXor, "EOR", true},     {Op::VectorAndNot, "BIC", true},
};

constexpr std::string_view kRoundings[] = {"FRINTN", "FRINTM", "FRINTP", "FRINTZ"}; // by Rounding

} // namespace

Selection::Vectors::Vectors(Selection& selection, Value value)
    : s_(selection), ir_(selection.ir_), value_(value), inst_(ir_[value]), lane_(Lane(inst_.detail)),
      type_(inst_.type) {
    const llvm::ArrayRef<Value> operands = ir_.operands(value);
    if (!operands.empty()) a_ = operands[0];
    if (operands.size() > 1) b_ = operands[1];
    if (is_vector_op(inst_.op) && inst_.op != Op::Broadcast) type_ = ir_[a_].type;
}

void Selection::Vectors::select() {
    build();
    if (inst_.type != Type::Void) last_->operands[0].vreg = s_.result(value_);
}

// The lowest float of a vector, or its lower half, is already where an instruction looks for it.
mir::VReg Selection::Vectors::in(Value value) {
    const Inst& inst = ir_[value];
    const bool is_lowest = inst.op == Op::GetLane && inst.number == 0 && is_float(inst.type);
    return s_.use(is_lowest && s_.selector_.is_in_current_block(value) ? s_.left(value) : value);
}

mir::VReg Selection::Vectors::instruction(const std::string& name, Type result, Inputs inputs, int64_t immediate) {
    const Named named = find_named(name);
    const VReg made = result == Type::Void ? VReg::None : s_.selector_.temporary(result);
    InstrBuilder instr = s_.selector_.emit(opcode(named)).immediate(immediate);
    if (made != VReg::None) instr.def(made);
    for (const SourceRule rule : source_rules(named)) {
        require(inputs.size() >= rule.count, "an arm64 instruction lacks operands");
        if (rule.count > 1)
            for (Reg place = 0; place < rule.count; ++place) instr.fixed_use(inputs[place], list_start(name) + place);
        else if (rule.is_low)
            instr.fixed_use(inputs[0], kLowRegister);
        else
            rule.is_tied ? instr.tied(inputs[0]) : instr.use(inputs[0]);
        inputs = inputs.drop_front(rule.count);
    }
    last_ = &instr.instr;
    return made;
}

// A vector of one lane is worked on as the lower half of two.
mir::VReg Selection::Vectors::step(std::string_view pattern, Lane lane, std::string_view ending, Inputs inputs,
                                   int64_t immediate) {
    const uint32_t bytes = std::max(size_of(type_), 2 * size_of(lane));
    return instruction(spell(pattern, lane) + arrangement(bytes, lane) + std::string(ending), type_, inputs, immediate);
}

void Selection::Vectors::build() {
    const auto all_operands = [&] {
        return llvm::to_vector<6>(llvm::map_range(ir_.operands(value_), [&](Value operand) { return in(operand); }));
    };
    if (inst_.op == Op::VectorXor && is_all_ones(ir_[b_])) return void(byte_step("NOT", in(a_)));
    if (const auto* direct = std::ranges::find(kDirect, inst_.op, &Direct::op); direct != std::end(kDirect))
        return void(step(direct->pattern, direct->is_bitwise ? Lane::U8 : lane_, "", all_operands()));
    switch (inst_.op) {
    case Op::Machine:
    case Op::MachineAccess: instruction(inst_.symbol()->external_name, type_, all_operands(), inst_.number); return;
    case Op::Broadcast: return broadcast();
    case Op::GetLane: return get_lane();
    case Op::SetLane: return set_lane();
    case Op::VectorEqual:
    case Op::VectorGreater:
    case Op::VectorGreaterEq: return compare();
    case Op::VectorSelect: return choose_bits();
    case Op::VectorShl:
    case Op::VectorShr: return shift();
    case Op::VectorShuffle: return shuffle();
    case Op::VectorWiden: return widen();
    case Op::VectorNarrow: return narrow();
    case Op::SignBits: return sign_bits();
    case Op::VectorRound: step(kRoundings[inst_.number], in(a_)); return;
    case Op::VectorMulAdd: step("FMLA", {in(ir_.operand(value_, 2)), in(a_), in(b_)}); return;
    case Op::VectorConvert: step(is_float(lane_) ? "FCVTZS" : "SCVTF", Lane::F32, "", in(a_)); return;
    default: bug("arm64 cannot select " + std::string(info(inst_.op).name));
    }
}

// A lane takes only the low bits of a scalar.
Value Selection::Vectors::as_stored(Value scalar) const {
    const bool keeps_lane = ir_[scalar].op == Op::Extend && size_of(ir_[scalar].access()) >= size_of(lane_);
    return keeps_lane ? s_.left(scalar) : scalar;
}

// Whether the scalar can come straight from the vector that has it.
bool Selection::Vectors::is_lane(Value scalar) const {
    return ir_[scalar].op == Op::GetLane && size_of(Lane(ir_[scalar].detail)) == size_of(lane_) &&
           s_.selector_.is_in_current_loop(scalar);
}

void Selection::Vectors::broadcast() {
    const Value scalar = as_stored(a_);
    if (is_lane(scalar))
        step("DUP", integers(), "lane", in(s_.left(scalar)), ir_[scalar].number);
    else
        step("DUP", integers(), is_float(lane_) ? "lane" : "gpr", in(scalar));
}

void Selection::Vectors::get_lane() {
    const bool extends_sign = is_signed(lane_) && size_of(lane_) < 4;
    instruction(spell(extends_sign ? "SMOVvi!to32" : "UMOVvi!|DUPi!", lane_), inst_.type, in(a_), inst_.number);
}

// An instruction that writes a scalar clears the rest of its register.
void Selection::Vectors::set_lane() {
    const Value scalar = as_stored(b_);
    const bool is_copied = is_lane(scalar);
    const VReg source = in(is_copied ? s_.left(scalar) : scalar);
    const int64_t from = is_copied ? ir_[scalar].number : 0;
    const bool is_in_vector = is_copied || is_float(lane_);
    if (inst_.number == 0 && s_.constant(a_) == 0 && (is_in_vector || size_of(lane_) >= 4))
        instruction(spell(is_in_vector ? "DUPi!" : ",,FMOVWSr,FMOVXDr", lane_), type_, source, from);
    else if (is_in_vector)
        instruction(spell("INSvi!lane", lane_), type_, {in(a_), source}, fields(inst_.number, from));
    else
        instruction(spell("INSvi!gpr", lane_), type_, {in(a_), source}, inst_.number);
}

void Selection::Vectors::compare() {
    const size_t which = uint8_t(inst_.op) - uint8_t(Op::VectorEqual);
    const bool is_unsigned = !is_signed(lane_) && !is_float(lane_);
    const auto name = [&](std::array<const char*, 3> conditions) { return spell("CM|FCM", lane_) + conditions[which]; };
    if (is_unsigned && inst_.op != Op::VectorEqual)
        step(name({"", "HI", "HS"}), {in(a_), in(b_)});
    else if (s_.constant(b_) == 0)
        step(name({"EQ", "GT", "GE"}), integers(), "rz", in(a_));
    else if (s_.constant(a_) == 0)
        step(name({"EQ", "LT", "LE"}), integers(), "rz", in(b_));
    else
        step(name({"EQ", "GT", "GE"}), {in(a_), in(b_)});
}

// There is an instruction for each operand that the result may overwrite.
void Selection::Vectors::choose_bits() {
    const Value otherwise = ir_.operand(value_, 2);
    const auto dies = [&](Value value) {
        return !ir_[value].has(effect::Floats) && s_.is_private(value, ir_[value].op);
    };
    if (dies(a_))
        byte_step("BSL", {in(a_), in(b_), in(otherwise)});
    else if (dies(b_))
        byte_step("BIF", {in(b_), in(otherwise), in(a_)});
    else
        byte_step("BIT", {in(otherwise), in(b_), in(a_)});
}

// A count in a vector is the lowest byte of each lane, and is negative for a shift to the right.
void Selection::Vectors::shift() {
    const bool is_left = inst_.op == Op::VectorShl;
    if (const int64_t known = s_.constant(b_).value_or(0); known != 0)
        return void(step(is_left ? "SHL" : "&SHR", lane_, "_shift", in(a_), known));
    const VReg counts = step("DUP", Lane::U8, "gpr", in(b_));
    step("&SHL", {in(a_), is_left ? counts : byte_step("NEG", counts)});
}

// TBL gives 0 for an index beyond its table, which has 16 bytes.
void Selection::Vectors::shuffle() {
    const uint32_t size = size_of(lane_);
    const auto pick = [&](VReg table, VReg places) { return step("TBL", Lane::U8, "One", {table, places}); };
    if (const auto known = constant_bytes(ir_, b_)) {
        pick(in(a_), lanes(Lane::U8, [&](uint32_t byte) {
                 const uint64_t place = lane_bits(*known, lane_, byte / size);
                 return place < count() ? place * size + byte % size : UINT8_MAX;
             }));
        return;
    }
    VReg bytes = in(b_);
    if (size > 1) {
        // Each byte gets the index of its lane's first byte, and then its own.
        const VReg firsts = pick(step("SHL", lane_, "_shift", bytes, std::countr_zero(size)),
                                 lanes(Lane::U8, [&](uint32_t byte) { return byte / size * size; }));
        bytes = byte_step("ORR", {firsts, lanes(Lane::U8, [&](uint32_t byte) { return byte % size; })});
    }
    const VReg picked = pick(in(a_), bytes);
    if (inst_.number != kUnchecked && count() < size_of(Type::V128))
        byte_step("AND", {picked, step("CMHI", {lanes(lane_, [&](uint32_t) { return count(); }), in(b_)})});
}

void Selection::Vectors::widen() {
    const bool is_upper = inst_.number != 0;
    const std::string source = arrangement(is_upper ? size_of(type_) : size_of(Type::F64), integers());
    const std::string name = is_float(lane_) ? "FCVTL" + source : spell("&SHLL", lane_) + source + "_shift";
    if (is_upper && type_ == Type::F64)
        instruction("DUPi64", type_, instruction(name, Type::V128, in(a_)), 1);
    else
        instruction(name, type_, in(a_));
}

void Selection::Vectors::narrow() {
    if (!is_float(lane_))
        step("UZP1", integer_lane(size_of(lane_) / 2, false), "", {in(a_), in(b_)});
    else if (type_ == Type::F64)
        instruction("FCVTNv2i32", type_, instruction("ZIP1v2i64", Type::V128, {in(a_), in(b_)}));
    else
        instruction("FCVTNv4i32", type_, {instruction("FCVTNv2i32", Type::F64, in(a_)), in(b_)});
}

// Each lane becomes its own bit, and the lanes are added. Sixteen bytes are paired with those eight places on, so that
// their sum has room.
void Selection::Vectors::sign_bits() {
    const Lane lane = integers();
    const VReg mask = is_mask(ir_, a_, size_of(lane)) ? in(a_) : step("CMLT", lane, "rz", in(a_));
    VReg bits = byte_step("AND", {mask, lanes(lane, [](uint32_t place) { return 1U << place % 8; })});
    if (count() == 16)
        bits = step("ADDV", Lane::U16, "v", byte_step("ZIP1", {bits, step("EXT", lane, "", {bits, bits}, 8)}));
    else if (count() > 2)
        bits = step("ADDV", lane, "v", bits);
    else if (count() == 2)
        bits = step("ADDP", lane, "", {bits, bits});
    instruction("FMOVSWr", Type::I32, bits);
}

mir::VReg Selection::Vectors::any_bits() {
    const VReg vector = in(a_);
    return instruction("FMOVDXr", Type::I64,
                       type_ == Type::F64 ? vector : step("UMAXP", Lane::U32, "", {vector, vector}));
}

} // namespace aotc::arm64
