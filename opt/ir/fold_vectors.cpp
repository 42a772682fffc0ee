// Vectors: constants, lanes that are put in only to be taken out again, and a few identities.
#include "opt/ir/fold_rules.h"
#include "opt/ir/vectors.h"

namespace aotc::folding {
namespace {

using enum Op;

constexpr Ops kConstants{Const, VectorConst};

Lane lane(const Inst& inst) { return Lane(inst.detail); }
// Of the bytes that a GetLane or a SetLane is about.
uint32_t start(const Inst& inst) { return inst.number * size_of(lane(inst)); }
uint32_t end(const Inst& inst) { return start(inst) + size_of(lane(inst)); }

std::optional<uint64_t> evaluate(Op op, Lane lane, uint64_t x, uint64_t y) {
    switch (op) {
    case VectorAnd: return x & y;
    case VectorOr: return x | y;
    case VectorXor: return x ^ y;
    case VectorAndNot: return x & ~y;
    case VectorShl: return x << y;
    case VectorShr: return is_signed(lane) ? uint64_t(int64_t(x) >> y) : x >> y;
    default: break;
    }
    if (is_float(lane)) return std::nullopt;
    return op == VectorAdd ? x + y : op == VectorSub ? x - y : x * y;
}

Outcome evaluate_lanes(M m) {
    const Lane each = lane(m.inst);
    if (!evaluate(m.op, each, 0, 0)) return kDeclined;
    const VectorBytes left = *constant_bytes(m.function, m.a);
    const std::optional<VectorBytes> right = constant_bytes(m.function, m.b);
    return vector_constant(m.function, m.type, each, [&](uint32_t place) {
        return *evaluate(m.op, each, lane_bits(left, each, place), right ? lane_bits(*right, each, place) : m.k);
    });
}

Outcome get_constant(M m) {
    const VectorBytes bytes = *constant_bytes(m.function, m.a);
    if (lane(m.inst) != Lane::Half) return m.number(lane_bits(bytes, lane(m.inst), m.inst.number));
    return vector_constant(m.function, m.type, Lane::U8, [&](uint32_t place) { return bytes[start(m.inst) + place]; });
}

Outcome set_constant(M m) {
    const VectorBytes whole = *constant_bytes(m.function, m.a);
    const std::optional<VectorBytes> half = constant_bytes(m.function, m.b);
    return vector_constant(m.function, m.type, Lane::U8, [&](uint32_t place) -> uint64_t {
        if (place < start(m.inst) || place >= end(m.inst)) return whole[place];
        return half ? (*half)[place - start(m.inst)] : m.k >> (place - start(m.inst)) * 8;
    });
}

// What the GetLane gives, of a lane of its own size that was filled from `x`.
Value as_taken(M m, Value x) {
    const Access access = access_of(lane(m.inst));
    if (is_small(access)) return m.builder.extend(access, x);
    return m.def(x).type == m.type ? x : m.builder.unary(BitCast, m.type, x);
}

Outcome get_from(M m, Value vector, uint32_t offset) {
    m.inst.number = offset / size_of(lane(m.inst));
    return m.become(GetLane, {vector});
}

Outcome get_after_set(M m) {
    const Inst& set = m.def(m.a);
    if (end(set) <= start(m.inst) || end(m.inst) <= start(set)) return get_from(m, m.left(m.a), start(m.inst));
    if (size_of(lane(set)) == size_of(lane(m.inst))) return as_taken(m, m.right(m.a));
    return lane(set) == Lane::Half ? get_from(m, m.right(m.a), start(m.inst) - start(set)) : kDeclined;
}

Outcome get_of_broadcast(M m) {
    const Lane filled = lane(m.def(m.a));
    if (lane(m.inst) == Lane::Half) return Vectors{m.builder, m.type, filled}(Broadcast, m.left(m.a));
    return size_of(filled) == size_of(lane(m.inst)) ? as_taken(m, m.left(m.a)) : kDeclined;
}

// A vector that was taken apart and put together again, from its first byte to its last.
Outcome reassemble(M m) {
    if (m.op_of(m.b) != GetLane || m.def(m.left(m.b)).type != m.type) return kDeclined;
    const Value source = m.left(m.b);
    const auto copies = [&](const Inst& set, Value x) {
        return m.op_of(x) == GetLane && m.left(x) == source && start(m.def(x)) == start(set) &&
               end(m.def(x)) == end(set);
    };
    if (!copies(m.inst, m.b)) return kDeclined;
    if (m.a == source) return source;
    uint32_t lowest = start(m.inst);
    for (Value rest = m.a; m.op_of(rest) == SetLane && end(m.def(rest)) == lowest && copies(m.def(rest), m.right(rest));
         rest = m.left(rest))
        lowest = start(m.def(rest));
    return only_if(lowest == 0 && end(m.inst) == size_of(m.type), source);
}

constexpr std::pair<Op, Op> kScalarTwins[] = {{VectorAdd, Add}, {VectorSub, Sub}, {VectorMul, Mul},  {VectorDiv, Div},
                                              {VectorNeg, Neg}, {VectorAbs, Abs}, {VectorSqrt, Sqrt}};

const std::pair<Op, Op>* scalar_twin(Op op) {
    const auto* found = std::ranges::find(kScalarTwins, op, &std::pair<Op, Op>::first);
    return found == std::end(kScalarTwins) ? nullptr : found;
}

// Whether each lane can be had from scalars, with a few operations.
bool is_made_of_scalars(M m, Value vector, int depth) {
    const Inst& inst = m.def(vector);
    if (kConstants.has(inst.op)) return true;
    if (lane(inst) != lane(m.inst)) return false;
    if (inst.op == Broadcast) return true;
    if (inst.op == SetLane) return is_made_of_scalars(m, m.left(vector), depth);
    return depth > 0 && scalar_twin(inst.op) && llvm::all_of(m.function.operands(vector), [&](Value operand) {
               return is_made_of_scalars(m, operand, depth - 1);
           });
}

// Vector2 and Vector3 stay in scalars, and the library widens them for each operation.
Outcome compute_one_lane(M m) {
    constexpr int kDeepest = 3;
    const auto* twin = scalar_twin(m.op_of(m.a));
    if (!twin || !is_float(lane(m.inst)) || !is_made_of_scalars(m, m.a, kDeepest)) return kDeclined;
    llvm::SmallVector<Value, 2> scalars;
    for (const Value operand : m.function.operands(m.a))
        scalars.push_back(Vectors{m.builder, m.def(m.a).type, lane(m.inst)}.get(operand, m.inst.number));
    return m.builder.emit({.op = twin->second, .type = m.type}, scalars);
}

Outcome and_not(M m, Value kept, Value inverse) {
    return is_all_ones(m.def(m.right(inverse))) ? m.become(VectorAndNot, {kept, m.left(inverse)}) : kDeclined;
}

Outcome choose_now(M m) {
    const std::optional<int64_t> choice = m.bits(m.candidate.operands.back());
    if (!choice) return kDeclined;
    m.candidate.operands.pop_back();
    m.inst.op = Machine;
    m.inst.number = uint8_t(*choice);
    return kRewritten;
}

constexpr Ops kEvaluated{VectorAdd, VectorSub,    VectorMul, VectorAnd, VectorOr,
                         VectorXor, VectorAndNot, VectorShl, VectorShr};
constexpr Ops kCommuting{VectorAnd, VectorOr, VectorXor, VectorEqual, VectorAdd, VectorMul};

constexpr Rule kRules[] = {
    {"vector-constants", kAll, kEvaluated, kConstants, kConstants, evaluate_lanes},
    {"vector-constant-right", kAll, kCommuting, kConstants, kAny,
     [](M m) { return kConstants.has(m.op_of(m.b)) ? kDeclined : m.become(m.op, {m.b, m.a}); }},
    {"vector-with-zero",
     kAll,
     {VectorOr, VectorXor, VectorAndNot, VectorShl, VectorShr},
     kAny,
     Const,
     [](M m) { return only_if(m.k == 0, m.a); }},
    {"and-inverse", kAll, VectorAnd, kAny, VectorXor, [](M m) { return and_not(m, m.a, m.b); }},
    {"inverse-and", kAll, VectorAnd, VectorXor, kAny, [](M m) { return and_not(m, m.b, m.a); }},
    {"broadcast-constant", kAll, Broadcast, Const, kAny,
     [](M m) -> Outcome { return splat(m.function, m.type, lane(m.inst), m.def(m.a).number); }},
    {"set-constant", kAll, SetLane, kConstants, kConstants, set_constant},
    {"reassemble", kAll, SetLane, kAny, GetLane, reassemble},
    {"get-constant", kAll, GetLane, kConstants, kAny, get_constant},
    {"get-after-set", kAll, GetLane, SetLane, kAny, get_after_set},
    {"get-of-broadcast", kAll, GetLane, Broadcast, kAny, get_of_broadcast},
    {"compute-one-lane", kAll, GetLane, kAny, kAny, compute_one_lane},
    {"choose-now", kAll, MachineChoice, kAny, kAny, choose_now},
};

} // namespace

std::span<const Rule> vector_rules() { return kRules; }

} // namespace aotc::folding
