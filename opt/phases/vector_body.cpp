#include "opt/phases/vector_body.h"

#include "opt/ir/known.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

struct Counterpart {
    Op scalar;
    Op vector;
    Rounding rounding = {};
};

// The low bytes of what these give depend only on those of their operands.
constexpr Counterpart kCounterparts[] = {
    {Op::Add, Op::VectorAdd},
    {Op::Sub, Op::VectorSub},
    {Op::Mul, Op::VectorMul},
    {Op::Div, Op::VectorDiv},
    {Op::And, Op::VectorAnd},
    {Op::Or, Op::VectorOr},
    {Op::Xor, Op::VectorXor},
    {Op::Neg, Op::VectorNeg},
    {Op::Abs, Op::VectorAbs},
    {Op::Sqrt, Op::VectorSqrt},
    {Op::Round, Op::VectorRound, Rounding::ToEven},
    {Op::Floor, Op::VectorRound, Rounding::Down},
    {Op::Ceiling, Op::VectorRound, Rounding::Up},
    {Op::Truncate, Op::VectorRound, Rounding::TowardZero},
};

const Counterpart* counterpart_of(Op op) {
    const auto* found = std::ranges::find(kCounterparts, op, &Counterpart::scalar);
    return found == std::end(kCounterparts) ? nullptr : found;
}

Lane lane_for(Type type, uint32_t size) { return is_float(type) ? lane_of(access_of(type)) : integer_lane(size, true); }

} // namespace

FlatBody::FlatBody(LoopTrips& trips) : trips_(trips), function_(trips.function) {
    for (const Block block : llvm::drop_begin(trips.loop.blocks)) {
        for (const Value phi : function_.phis(block)) {
            const Value chosen = choose(phi, trips.survey.dominators.parent(block));
            selects_[phi] = chosen;
        }
    }
}

// What the phi becomes on the paths from the block; nothing if they all pass it by.
Value FlatBody::choose(Value phi, Block from) {
    const Block merge = function_[phi].block;
    llvm::SmallVector<Value, 2> arms;
    for (const Edge edge : function_[from].successors) {
        const Dominators& dominators = trips_.survey.dominators;
        const bool may_arrive = trips_.survey.loops.contains(trips_.loop, edge.to) && edge.to != trips_.loop.header &&
                                dominators.position(edge.to) < dominators.position(merge);
        const Value arm = edge.to == merge ? operand(phi, function_.predecessor_index(merge, from))
                          : may_arrive     ? choose(phi, edge.to)
                                           : Value::None;
        if (arm != Value::None && !llvm::is_contained(arms, arm)) arms.push_back(arm);
    }
    if (arms.size() < 2) return arms.empty() ? Value::None : arms[0];
    const Value select = function_.create({.op = Op::Select, .type = function_[phi].type},
                                          {function_.operand(function_.terminator(from), 0), arms[0], arms[1]});
    made_.insert(select);
    return select;
}

llvm::SmallVector<Value, 3> FlatBody::operands(Value value) const {
    return llvm::to_vector<3>(llvm::map_range(function_.operands(value), [&](Value input) { return meaning(input); }));
}

bool FlatBody::has_vector_form(Value value) const {
    const Inst& inst = function_[value];
    if (!is_integer(inst.type) && !is_float(inst.type)) return false;
    if (is_uniform(value)) return true;
    const auto from = [&] { return function_[operand(value, 0)].type; };
    switch (inst.op) {
    case Op::Mul: return inst.type != Type::I64;
    case Op::Div: return is_float(inst.type);
    case Op::Shl:
    case Op::Shr:
    case Op::UShr: return is_uniform(operand(value, 1));
    case Op::IntToFloat: return from() == Type::I32;
    case Op::FloatToInt: return from() == Type::F32 && inst.type == Type::I32;
    case Op::Not:
    case Op::Compare:
    case Op::Select:
    case Op::Extend:
    case Op::SignExtend:
    case Op::ZeroExtend:
    case Op::Narrow:
    case Op::FloatResize:
    case Op::BitCast: return true;
    default: return counterpart_of(inst.op) != nullptr;
    }
}

void VectorBody::define(Value value, Parts parts) { defined_[value] = std::move(parts); }

void VectorBody::define_counter(Value phi, Value scalar, int64_t step) {
    const Vectors ints = vectors(Lane::I32);
    const Value same = ints(Op::Broadcast, scalar);
    Parts parts;
    for (uint32_t first = 0; first < lanes_; first += ints.count()) {
        const auto ahead = [&](uint32_t place) { return uint64_t((first + place) * step); };
        parts.push_back(ints(Op::VectorAdd, {same, vector_constant(function_, type_, Lane::I32, ahead)}));
    }
    define(phi, parts);
}

VectorBody::Parts VectorBody::get(Value value, uint32_t size) {
    if (const auto known = made_.find({value, size}); known != made_.end()) return known->second;
    const Parts parts = make(value, size);
    return made_[{value, size}] = parts;
}

VectorBody::Parts VectorBody::each(Op op, Lane lane, llvm::ArrayRef<Parts> operands, int64_t number) {
    Parts parts;
    for (size_t index = 0; index < operands[0].size(); ++index) {
        const auto inputs = llvm::to_vector<3>(llvm::map_range(operands, [&](const Parts& of) { return of[index]; }));
        parts.push_back(vectors(lane)(op, inputs, number));
    }
    return parts;
}

// Integers are extended by the lane's sign, or cut.
VectorBody::Parts VectorBody::resize(Parts parts, Lane from, uint32_t size) {
    if (size_of(from) == size) return parts;
    const bool widens = size_of(from) < size;
    const Vectors source = vectors(from);
    Parts resized;
    for (size_t index = 0; index < parts.size(); index += widens ? 1 : 2) {
        if (widens)
            resized.append({source(Op::VectorWiden, parts[index], 0), source(Op::VectorWiden, parts[index], 1)});
        else
            resized.push_back(source(Op::VectorNarrow, {parts[index], parts[index + 1]}));
    }
    if (is_float(from)) return resized;
    return resize(resized, integer_lane(widens ? size_of(from) * 2 : size_of(from) / 2, is_signed(from)), size);
}

VectorBody::Parts VectorBody::spread(Value value, uint32_t size) {
    const Type type = function_[value].type;
    if (type == Type::I64 && size < size_of(type)) value = before_.unary(Op::Narrow, Type::I32, value);
    return Parts(count_parts(size), Vectors{before_, type_, lane_for(type, size)}(Op::Broadcast, value));
}

VectorBody::Parts VectorBody::make(Value value, uint32_t size) {
    const Inst& inst = function_[value];
    const Lane lane = lane_for(inst.type, size);
    if (body_.is_uniform(value)) return spread(value, size);
    if (const auto given = defined_.find(value); given != defined_.end())
        return resize(given->second, lane_of(inst.op == Op::Load ? inst.access() : access_of(inst.type)), size);

    const Value a = body_.operand(value, 0);
    const auto extend = [&](Lane from) {
        return resize(get(a, std::min(size, size_of(from))), size < size_of(from) ? lane : from, size);
    };
    switch (inst.op) {
    case Op::Extend: return extend(lane_of(inst.access()));
    case Op::SignExtend: return extend(Lane::I32);
    case Op::ZeroExtend: return extend(Lane::U32);
    case Op::Narrow: return get(a, size);
    case Op::Not: return each(Op::VectorXor, lane, {get(a, size), all(lane, UINT64_MAX)});
    case Op::Compare: return each(Op::VectorNeg, lane, mask(value, size));
    case Op::Select: return select(value, size);
    default: break;
    }
    const Counterpart* counterpart = counterpart_of(inst.op);
    if (counterpart && (inst.op != Op::Mul || size > 1)) {
        llvm::SmallVector<Parts, 2> operands;
        for (const Value operand : body_.operands(value)) operands.push_back(get(operand, size));
        return each(counterpart->vector, lane, operands, int64_t(counterpart->rounding));
    }
    if (counterpart) return resize(get(value, 2), Lane::I16, size);
    if (size < size_of(inst.type)) return resize(get(value), lane_for(inst.type, size_of(inst.type)), size);
    return inst.op >= Op::Shl && inst.op <= Op::UShr ? shift(value, size) : convert(value);
}

VectorBody::Parts VectorBody::shift(Value value, uint32_t size) {
    const Op op = function_[value].op;
    const Value count = before_.binary(Op::And, body_.operand(value, 1), before_.i32(size * 8 - 1));
    return each(op == Op::Shl ? Op::VectorShl : Op::VectorShr, integer_lane(size, op == Op::Shr),
                {get(body_.operand(value, 0), size), Parts(count_parts(size), count)});
}

VectorBody::Parts VectorBody::convert(Value value) {
    const Inst& inst = function_[value];
    const Value from = body_.operand(value, 0);
    Parts source = get(from);
    const Lane lane = lane_of(access_of(function_[from].type));
    if (inst.op == Op::BitCast) return source;
    if (inst.op == Op::FloatResize) return resize(source, lane, size_of(inst.type));
    if (inst.type != Type::F64) return each(Op::VectorConvert, lane, source);

    // With its sign bit flipped, the integer is the low end of the double 2^52 + 2^31 + itself.
    const auto bias = std::bit_cast<uint64_t>(0x1p52 + 0x1p31);
    const Parts biased =
        each(Op::VectorXor, Lane::I64, {resize(source, Lane::U32, sizeof(double)), all(Lane::I64, bias)});
    return each(Op::VectorSub, Lane::F64, {biased, all(Lane::F64, bias)});
}

VectorBody::Parts VectorBody::select(Value value, uint32_t size) {
    const Type type = function_[value].type;
    const llvm::SmallVector<Value, 3> operands = body_.operands(value);
    const Inst& test = function_[operands[0]];
    const bool is_order = test.op == Op::Compare && test.condition() > Condition::Ne && !body_.is_uniform(operands[0]);
    if (is_order && type == Type::I32 && size == size_of(type) &&
        std::is_permutation(operands.begin() + 1, operands.end(), body_.operands(operands[0]).begin())) {
        using enum Condition;
        const bool asks_if_less = llvm::is_contained({Lt, Le, Below, BelowEq}, test.condition());
        const bool takes_least = asks_if_less == (operands[1] == body_.operand(operands[0], 0));
        return each(takes_least ? Op::VectorMin : Op::VectorMax, integer_lane(size, test.condition() < Below),
                    {get(operands[1]), get(operands[2])});
    }
    const Parts chosen = mask(operands[0], size);
    return each(Op::VectorSelect, lane_for(type, size), {chosen, get(operands[1], size), get(operands[2], size)});
}

// All ones in the lanes where the I32 is not 0.
VectorBody::Parts VectorBody::mask(Value test, uint32_t size) {
    const bool compares = function_[test].op == Op::Compare && !body_.is_uniform(test);
    const Value a = compares ? body_.operand(test, 0) : test;
    const Value b = compares ? body_.operand(test, 1) : function_.constant(Type::I32, 0);
    const Condition condition = compares ? function_[test].condition() : Condition::Ne;
    const Type type = function_[a].type;
    Lane lane = is_float(type) ? lane_for(type, 0) : integer_lane(size_of(type), condition < Condition::Below);
    // Small numbers are compared as they are. Among those that cannot be negative, both orders agree.
    for (const Access small : {Access::I16, Access::U16, Access::I8, Access::U8}) {
        const auto fits = [&](Value value) { return known_range(function_, value).is_within(Range::of(small)); };
        if (type == Type::I32 && count_parts(size_of(small)) != 0 && fits(a) && fits(b))
            lane = integer_lane(size_of(small), is_signed(lane_of(small)) && condition < Condition::Below);
    }
    const Parts left = get(a, size_of(lane));
    const Parts right = get(b, size_of(lane));
    return resize(compare(condition, lane, left, right), integer_lane(size_of(lane), true), size);
}

VectorBody::Parts VectorBody::compare(Condition condition, Lane lane, const Parts& a, const Parts& b) {
    using enum Condition;
    const bool is_inverse = is_float(lane) ? condition == Ne || condition >= Below
                                           : llvm::is_contained({Ne, Le, Ge, BelowEq, AboveEq}, condition);
    if (is_inverse)
        return each(Op::VectorXor, lane,
                    {compare(negated(condition, type_of(access_of(lane))), lane, a, b), all(lane, UINT64_MAX)});
    if (condition == Eq) return each(Op::VectorEqual, lane, {a, b});
    if (condition == Lt || condition == Le || condition == Below) return compare(mirrored(condition), lane, b, a);
    return each(condition == Ge ? Op::VectorGreaterEq : Op::VectorGreater, lane, {a, b});
}

} // namespace aotc
