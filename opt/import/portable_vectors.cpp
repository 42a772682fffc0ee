// The methods of Vector64, Vector128, Vector256 and Vector, in the IR's vector ops. What is declined or left out here
// has IL that builds on these, or that works lane by lane.
#include "frontend/runtime/vectors.h"
#include "opt/import/vector_site.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace aotc::import {
namespace {

using enum Op;
using S = const VectorSite&;

VectorResult only_if(bool holds, llvm::function_ref<Value()> make) {
    return holds ? VectorResult(make()) : std::nullopt;
}

template <Op op> VectorResult binary(S s) { return s.v(op, {s.vector(0), s.vector(1)}); }
template <Op op> VectorResult on_floats(S s) { return is_float(s.v.lane) ? binary<op>(s) : std::nullopt; }
template <Op op> VectorResult saturating(S s) { return size_of(s.v.lane) <= 2 ? binary<op>(s) : std::nullopt; }

// Not every machine multiplies bytes, and none 64-bit integers.
Value multiply(Vectors v, Value a, Value b) {
    if (size_of(v.lane) == 1) {
        const Vectors pairs = v.as(Lane::U16);
        const Value low = pairs.all(UINT8_MAX);
        const Value upper = pairs(VectorMul, {pairs(VectorShr, {a, v.builder.i32(8)}), pairs(VectorAndNot, {b, low})});
        return pairs(VectorOr, {upper, pairs(VectorAnd, {pairs(VectorMul, {a, b}), low})});
    }
    if (access_of(v.lane) != Access::I64) return v(VectorMul, {a, b});
    Value product = v.zero();
    for (uint32_t place = 0; place < v.count(); ++place)
        product = v.set(product, place, v.builder.binary(Mul, v.get(a, place), v.get(b, place)));
    return product;
}

template <bool is_estimate> VectorResult multiply_add(S s) {
    if (is_float(s.v.lane) && s.e.runtime.target.has_fused_multiply_add) return s.v(VectorMulAdd, {s[0], s[1], s[2]});
    return only_if(is_estimate, [&] { return s.v(VectorAdd, {multiply(s.v, s[0], s[1]), s[2]}); });
}

// Min and Max of floats order NaNs and signed zeros, and are left to their IL.
template <bool is_max, bool is_native> VectorResult extreme(S s) {
    if (is_float(s.v.lane) && !is_native) return std::nullopt;
    if (access_of(s.v.lane) != Access::I64) return binary<is_max ? VectorMax : VectorMin>(s);
    return s.v(VectorSelect, {s.v(VectorGreater, {s[!is_max], s[is_max]}), s[0], s[1]});
}

VectorResult absolute(S s) {
    if (!is_signed(s.v.lane) && !is_float(s.v.lane)) return s[0];
    if (s.v.lane != Lane::I64) return s.v(VectorAbs, s[0]);
    const Value sign = s.v(VectorGreater, {s.v.zero(), s[0]});
    return s.v(VectorSub, {s.v(VectorXor, {s[0], sign}), sign});
}

template <Rounding mode> VectorResult round(S s) {
    if (s.arguments.size() != 1) return std::nullopt;
    return is_float(s.v.lane) ? s.v(VectorRound, s[0], int64_t(mode)) : s[0];
}

// `>>` of floats shifts their bits, with the sign.
template <Op op, bool keeps_sign> VectorResult shift(S s) {
    if (s.is_vector(1)) return std::nullopt;
    const Lane lane = integer_lane(size_of(s.v.lane), keeps_sign && (is_signed(s.v.lane) || is_float(s.v.lane)));
    return s.v.as(lane)(op, {s[0], s.e.binary(And, s[1], s.e.i32(size_of(lane) * 8 - 1))});
}

Value is_zero(S s, Value test) { return s.e.compare(Condition::Eq, test, s.e.i32(0)); }

template <Op op, bool swaps = false> VectorResult compare(S s) { return s.v(op, {s[swaps], s[!swaps]}); }
template <Op op, bool swaps = false> VectorResult any(S s) { return s.v(AnySet, *compare<op, swaps>(s)); }
template <Op op, bool swaps = false> VectorResult all(S s) {
    const bool compares_bits = op == VectorEqual && !is_float(s.v.lane);
    return is_zero(s, s.v(AnySet, compares_bits ? *binary<VectorXor>(s) : s.v.inverse(*compare<op, swaps>(s))));
}

// Floats are added in pairs, as the library's own code does.
Value sum(Vectors v, Value vector, uint32_t first, uint32_t count) {
    if (count == 1) return v.get(vector, first);
    if (is_float(v.lane)) {
        const Value lower = sum(v, vector, first, count / 2);
        return v.builder.binary(Add, lower, sum(v, vector, first + count / 2, count / 2));
    }
    if (v.type == Type::V256) {
        const Vectors half{v.builder, Type::V128, v.lane};
        const Vectors halves = v.as(Lane::Half);
        return sum(half, half(VectorAdd, {halves.get(vector, 0), halves.get(vector, 1)}), 0, count / 2);
    }
    const Value across =
        vector_constant(v.builder.function, v.type, v.lane, [&](uint32_t place) { return place ^ count / 2; });
    return sum(v, v(VectorAdd, {vector, v(VectorShuffle, {vector, across})}), 0, count / 2);
}

// The argument's bytes, cut or filled with zeros.
VectorResult reinterpret(S s) {
    const Type wanted = s.of_result().type;
    if (wanted == s.v.type) return s[0];
    const Type wider = std::max(wanted, s.v.type);
    const Vectors halves{s.e, wider, half_lane(wider)};
    return wanted == wider ? halves.set(halves.zero(), 0, s[0]) : halves.get(s[0], 0);
}

Value assemble(S s, Vectors v, size_t first) {
    if (v.type == Type::V256) {
        const Vectors half{s.e, Type::V128, v.lane};
        const Value lower = v.as(Lane::Half).set(v.zero(), 0, assemble(s, half, 0));
        return v.as(Lane::Half).set(lower, 1, assemble(s, half, half.count()));
    }
    Value vector = v.zero();
    for (uint32_t place = 0; place < v.count(); ++place) vector = v.set(vector, place, s[first + place]);
    return vector;
}

VectorResult create(S s) {
    const Vectors v = s.of_result();
    const Vectors halves = v.as(half_lane(v.type));
    if (s.is_vector(0)) return halves.set(halves.set(v.zero(), 0, s[0]), 1, s[s.arguments.size() - 1]);
    if (lane_in(s.parameter(0)) != v.lane) return std::nullopt;
    return s.arguments.size() == 1 ? s.vector(0) : assemble(s, v, 0);
}

// With another index, the IL goes through memory, which promotion undoes if inlining makes the index a constant.
template <bool sets> VectorResult element(S s) {
    const auto place = uint64_t(s.e.function.constant_bits(s[1]).value_or(-1));
    return only_if(place < s.v.count(),
                   [&] { return sets ? s.v.set(s[0], int64_t(place), s[2]) : s.v.get(s[0], int64_t(place)); });
}

template <int place> VectorResult get_half(S s) { return s.v.as(half_lane(s.v.type)).get(s[0], place); }
template <int place> VectorResult set_half(S s) { return s.v.as(half_lane(s.v.type)).set(s[0], place, s[1]); }

// The pointer may be followed by an offset in elements.
Location location(S s, size_t pointer) {
    if (s.arguments.size() == pointer + 1) return s.e.dereference(s.arguments[pointer]);
    const Value bytes = s.e.binary(Mul, s[pointer + 1], s.e.i64(size_of(s.v.lane)));
    return s.e.dereference(s.e.binary(Add, s[pointer], bytes));
}

VectorResult load(S s) { return s.e.load(access_of(s.v.type), location(s, 0)); }

VectorResult store(S s) {
    s.e.store(access_of(s.v.type), location(s, 1), s[0]);
    return Value::None;
}

template <int64_t number> VectorResult shuffle(S s) {
    return s.v.as(integer_lane(size_of(s.v.lane), false))(VectorShuffle, {s[0], s[1]}, number);
}

template <Lane from, int64_t number = 0> VectorResult convert(S s) {
    return only_if(s.v.lane == from, [&] { return s.v(VectorConvert, s[0], number); });
}

VectorResult one(S s) {
    return s.v(Broadcast, is_float(s.v.lane) ? s.e.function.float_constant(type_of(access_of(s.v.lane)), 1)
                                             : s.e.function.constant(type_of(access_of(s.v.lane)), 1));
}

struct Row {
    llvm::StringLiteral names;
    VectorResult (*expand)(S);
};

constexpr Row kRows[] = {
    {"Add op_Addition", binary<VectorAdd>},
    {"Subtract op_Subtraction", binary<VectorSub>},
    {"Multiply op_Multiply", [](S s) -> VectorResult { return multiply(s.v, s.vector(0), s.vector(1)); }},
    {"Divide op_Division", on_floats<VectorDiv>},
    {"AddSaturate", saturating<VectorAddSaturate>},
    {"SubtractSaturate", saturating<VectorSubSaturate>},
    {"FusedMultiplyAdd", multiply_add<false>},
    {"MultiplyAddEstimate", multiply_add<true>},
    {"Negate op_UnaryNegation", [](S s) -> VectorResult { return s.v(VectorNeg, s[0]); }},
    {"Abs", absolute},
    {"Sqrt SquareRoot", [](S s) { return only_if(is_float(s.v.lane), [&] { return s.v(VectorSqrt, s[0]); }); }},
    {"Min", extreme<false, false>},
    {"Max", extreme<true, false>},
    {"MinNative", extreme<false, true>},
    {"MaxNative", extreme<true, true>},
    {"Round", round<Rounding::ToEven>},
    {"Floor", round<Rounding::Down>},
    {"Ceiling", round<Rounding::Up>},
    {"Truncate", round<Rounding::TowardZero>},
    {"Sum", [](S s) -> VectorResult { return sum(s.v, s[0], 0, s.v.count()); }},
    {"Dot", [](S s) -> VectorResult { return sum(s.v, multiply(s.v, s[0], s[1]), 0, s.v.count()); }},

    {"BitwiseAnd op_BitwiseAnd", binary<VectorAnd>},
    {"BitwiseOr op_BitwiseOr", binary<VectorOr>},
    {"Xor op_ExclusiveOr", binary<VectorXor>},
    {"AndNot", binary<VectorAndNot>},
    {"OnesComplement op_OnesComplement", [](S s) -> VectorResult { return s.v.inverse(s[0]); }},
    {"ConditionalSelect", [](S s) -> VectorResult { return s.v(VectorSelect, {s[0], s[1], s[2]}); }},
    {"ShiftLeft op_LeftShift", shift<VectorShl, false>},
    {"ShiftRightArithmetic op_RightShift", shift<VectorShr, true>},
    {"ShiftRightLogical op_UnsignedRightShift", shift<VectorShr, false>},
    {"ExtractMostSignificantBits", [](S s) -> VectorResult { return s.v(SignBits, s[0]); }},

    {"Equals", compare<VectorEqual>},
    {"EqualsAny", any<VectorEqual>},
    {"EqualsAll op_Equality", all<VectorEqual>},
    {"op_Inequality", [](S s) -> VectorResult { return is_zero(s, *all<VectorEqual>(s)); }},
    {"GreaterThan", compare<VectorGreater>},
    {"GreaterThanAny", any<VectorGreater>},
    {"GreaterThanAll", all<VectorGreater>},
    {"GreaterThanOrEqual", compare<VectorGreaterEq>},
    {"GreaterThanOrEqualAny", any<VectorGreaterEq>},
    {"GreaterThanOrEqualAll", all<VectorGreaterEq>},
    {"LessThan", compare<VectorGreater, true>},
    {"LessThanAny", any<VectorGreater, true>},
    {"LessThanAll", all<VectorGreater, true>},
    {"LessThanOrEqual", compare<VectorGreaterEq, true>},
    {"LessThanOrEqualAny", any<VectorGreaterEq, true>},
    {"LessThanOrEqualAll", all<VectorGreaterEq, true>},

    {"get_Zero", [](S s) -> VectorResult { return s.v.zero(); }},
    {"get_AllBitsSet", [](S s) -> VectorResult { return s.v.all(UINT64_MAX); }},
    {"get_One", one},
    {"Create", create},
    {"CreateScalar CreateScalarUnsafe", [](S s) -> VectorResult { return s.v.set(s.v.zero(), 0, s[0]); }},
    {"ToScalar", [](S s) -> VectorResult { return s.v.get(s[0], 0); }},
    {"GetElement", element<false>},
    {"WithElement", element<true>},
    {"GetLower", get_half<0>},
    {"GetUpper", get_half<1>},
    {"WithLower", set_half<0>},
    {"WithUpper", set_half<1>},
    {"As AsByte AsSByte AsInt16 AsUInt16 AsInt32 AsUInt32 AsInt64 AsUInt64 AsNInt AsNUInt AsSingle AsDouble AsVector "
     "AsVector128 AsVector256 AsVector4 AsQuaternion AsPlane ToVector128 ToVector128Unsafe ToVector256 "
     "ToVector256Unsafe AsVectorByte AsVectorSByte "
     "AsVectorInt16 AsVectorUInt16 AsVectorInt32 AsVectorUInt32 AsVectorInt64 AsVectorUInt64 AsVectorNInt "
     "AsVectorNUInt AsVectorSingle AsVectorDouble",
     reinterpret},
    {"Load LoadUnsafe LoadAligned LoadAlignedNonTemporal", load},
    {"Store StoreUnsafe StoreAligned StoreAlignedNonTemporal", store},

    {"Shuffle", shuffle<0>},
    {"ShuffleNative", shuffle<kUnchecked>},
    {"WidenLower", [](S s) -> VectorResult { return s.v(VectorWiden, s[0], 0); }},
    {"WidenUpper", [](S s) -> VectorResult { return s.v(VectorWiden, s[0], 1); }},
    {"Narrow", binary<VectorNarrow>},
    {"ConvertToSingle", convert<Lane::I32>},
    {"ConvertToInt32", convert<Lane::F32>},
    {"ConvertToInt32Native", convert<Lane::F32, kUnchecked>},
};

} // namespace

Expansion expand_portable(const Site& site) {
    static const auto kByName = [] {
        llvm::StringMap<const Row*> rows;
        for (const Row& row : kRows)
            for (const llvm::StringRef name : llvm::split(row.names, ' ')) rows[name] = &row;
        return rows;
    }();

    if (is_accelerated(site.method->owner()) != true) return std::nullopt;
    if (Expansion direct = expand_portable_for_arm(site)) return direct;
    const Row* row = kByName.lookup(site.method->name());
    const std::optional<VectorSite> s = row ? VectorSite::of(site) : std::nullopt;
    const VectorResult value = s ? row->expand(*s) : std::nullopt;
    return value ? Expansion(s->give(*value)) : std::nullopt;
}

} // namespace aotc::import
