#include "opt/statics/vector_ops.h"

#include "opt/ir/vectors.h"

#include <llvm/Support/MathExtras.h>

namespace aotc::statics {
namespace {

// Extended by the lane's sign.
int64_t lane_of(Datum vector, Lane lane, uint32_t place) {
    const int64_t bits = load(vector + int64_t(place) * size_of(lane), access_of(lane)).number();
    return lane == Lane::U32 ? uint32_t(bits) : bits;
}

uint64_t compute_lane(Op op, Lane lane, uint64_t x, uint64_t y) {
    const auto is_greater = [&](uint64_t a, uint64_t b) { return is_signed(lane) ? int64_t(a) > int64_t(b) : a > b; };
    switch (op) {
    case Op::VectorAnd: return x & y;
    case Op::VectorOr: return x | y;
    case Op::VectorXor: return x ^ y;
    case Op::VectorAndNot: return x & ~y;
    case Op::VectorAdd: return x + y;
    case Op::VectorSub: return x - y;
    case Op::VectorMin: return is_greater(x, y) ? y : x;
    case Op::VectorMax: return is_greater(x, y) ? x : y;
    case Op::VectorEqual: return -uint64_t(x == y);
    case Op::VectorGreater: return -uint64_t(is_greater(x, y));
    case Op::VectorGreaterEq: return -uint64_t(!is_greater(y, x));
    default: decline("needs " + std::string(info(op).name));
    }
}

Datum gather_bits(Op op, Lane lane, Datum vector) {
    uint32_t signs = 0;
    bool has_any = false;
    for (uint32_t place = 0; place < vector.base->bytes.size() / size_of(lane); ++place) {
        const int64_t bits = lane_of(vector, lane, place);
        signs |= uint32_t((bits & sign_bit(lane)) != 0) << place;
        has_any |= bits != 0;
    }
    return {.bits = op == Op::AnySet ? has_any : int32_t(signs)};
}

} // namespace

Datum make_vector(Arena& arena, const Function& function, Value constant) {
    const VectorBytes bytes = *constant_bytes(function, constant);
    Storage* vector = arena.allocate(Storage::Kind::Temporary, bytes.size());
    vector->bytes.assign(bytes.begin(), bytes.end());
    return {vector};
}

Datum compute_vector(Arena& arena, const Function& function, Value value, llvm::ArrayRef<Datum> operands) {
    const Inst& inst = function[value];
    const auto lane = Lane(inst.detail);
    const auto has_vector = [&](size_t index) {
        return index < operands.size() && is_vector(function[function.operand(value, index)].type);
    };
    if (is_float(lane) || !(inst.op == Op::Broadcast ? is_vector(inst.type) : has_vector(0)))
        decline("needs vectors of floats, or short ones");
    if (inst.op == Op::SignBits || inst.op == Op::AnySet) return gather_bits(inst.op, lane, operands[0]);
    const int64_t offset = inst.number * size_of(lane);
    if (inst.op == Op::GetLane && lane != Lane::Half) return load(operands[0] + offset, access_of(lane));

    const uint32_t size = size_of(inst.type);
    const Datum result{arena.allocate(Storage::Kind::Temporary, size)};
    if (inst.op == Op::GetLane) {
        move_bytes(result, operands[0] + offset, size);
    } else if (inst.op == Op::SetLane) {
        move_bytes(result, operands[0], size);
        if (has_vector(1))
            move_bytes(result + offset, operands[1], size_of(lane));
        else
            store(result + offset, access_of(lane), operands[1]);
    } else if (lane != Lane::Half && (inst.op == Op::Broadcast || has_vector(1))) {
        for (uint32_t place = 0; place < size / size_of(lane); ++place) {
            const auto of = [&](size_t index) { return lane_of(operands[index], lane, place); };
            const auto bits =
                inst.op == Op::Broadcast ? operands[0].number() : int64_t(compute_lane(inst.op, lane, of(0), of(1)));
            store(result + int64_t(place) * size_of(lane), access_of(lane), {.bits = bits});
        }
    } else {
        decline("needs " + std::string(info(inst.op).name));
    }
    return result;
}

} // namespace aotc::statics
