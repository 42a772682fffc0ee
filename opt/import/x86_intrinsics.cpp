// The methods of System.Runtime.Intrinsics.X86 on vectors in registers. What the IR's own ops can say, they say, so
// that it is folded; the rest names its instruction.
#include "opt/import/x86_intrinsics.h"

#include <llvm/ADT/StringMap.h>

namespace aotc::import {
namespace x86 {
namespace {

using enum Op;
using S = const VectorSite&;

struct Row {
    llvm::StringLiteral method;
    std::string_view spelling;
    int immediate = -1;
    bool swaps = false;
    Op op = Machine;
};

constexpr Row kRows[] = {
#define SAME(method, op) {#method, "", -1, false, op},
#define ROW(method, spelling) {#method, spelling},
#define FIXED(method, spelling, immediate) {#method, spelling, immediate},
#define SWAPPED(method, spelling, immediate) {#method, spelling, immediate, true},
#include "opt/import/x86_instructions.def"
};

constexpr std::pair<llvm::StringLiteral, Condition> kScalarTests[] = {
    {"Equal", Condition::Eq},           {"NotEqual", Condition::Ne},    {"LessThan", Condition::Lt},
    {"LessThanOrEqual", Condition::Le}, {"GreaterThan", Condition::Gt}, {"GreaterThanOrEqual", Condition::Ge}};

Type result_of(S s) { return type_of(pieces_of(s.result_type())->front().access); }

Value with_last_as_immediate(S s, const std::string& name, Type result, llvm::ArrayRef<Value> operands) {
    constexpr int64_t kComparisonModes = 32;
    const bool is_mode = s.method->signature().parameters.back()->is_enum();
    if (is_mode)
        throw_out_of_range_if(s.e, s.e.compare(Condition::AboveEq, operands.back(), s.e.i32(kComparisonModes)));
    return choice_of_instructions(s.e, name, result, operands, is_mode ? kComparisonModes : UINT8_MAX + 1);
}

Value expand_row(S s, const Row& row, bool is_scalar) {
    llvm::SmallVector<Value, 4> operands;
    for (size_t index = 0; index < s.arguments.size(); ++index) operands.push_back(s[index]);
    if (row.op != Machine) return s.v(row.op, operands);
    if (is_scalar && operands.size() == 1) operands.push_back(operands[0]);
    if (row.swaps) std::swap(operands[0], operands[1]);

    std::string spelling(row.spelling);
    if (is_scalar) std::ranges::replace(spelling, '@', '#');
    const std::string name = spell(spelling, s.v.lane);
    const Type result = result_of(s);
    if (!s.is_vector(s.arguments.size() - 1)) {
        if (!is_float(result)) return with_last_as_immediate(s, name, result, operands);
        return s.e.unary(BitCast, result, with_last_as_immediate(s, name, Type::I32, operands));
    }
    const Value made = instruction(s.e, Machine, name, result, operands,
                                   row.immediate < 0 ? std::nullopt : std::optional(row.immediate));
    return is_scalar && row.swaps ? s.v.set(s[0], 0, s.v.get(made, 0)) : made;
}

VectorResult expand_by_table(S s, llvm::StringRef name) {
    static const auto kByName = [] {
        llvm::StringMap<const Row*> rows;
        for (const Row& row : kRows) rows[row.method] = &row;
        return rows;
    }();
    const auto [before, after] = name.split("Scalar");
    const Row* row = kByName.lookup((before + after).str());
    return row ? VectorResult(expand_row(s, *row, before != name)) : std::nullopt;
}

// The floating-point forms look only at the sign bits.
Value test_bits(S s, llvm::StringRef name) {
    const auto any = [&](Value bits) {
        return is_float(s.v.lane) ? s.e.compare(Condition::Ne, s.v(SignBits, bits), s.e.i32(0)) : s.v(AnySet, bits);
    };
    const auto common = [&] { return any(s.v(VectorAnd, {s[0], s[1]})); };
    const auto outside = [&] { return any(s.v(VectorAndNot, {s[1], s[0]})); };
    if (name != "NotZAndNotC") return s.e.compare(Condition::Eq, name == "Z" ? common() : outside(), s.e.i32(0));
    const Value first = common();
    return s.e.binary(And, first, outside());
}

VectorResult compare(S s, llvm::StringRef name) {
    if (!is_float(s.v.lane)) {
        const bool swaps = name == "LessThan";
        return s.v(name == "Equal" ? VectorEqual : VectorGreater, {s[swaps], s[!swaps]});
    }
    if (name.consume_front("ScalarOrdered") || name.consume_front("ScalarUnordered"))
        for (const auto& [test, condition] : kScalarTests)
            if (name == test) return s.e.compare(condition, s.v.get(s[0], 0), s.v.get(s[1], 0));
    return std::nullopt;
}

std::string packed_kind(Lane lane) { return spell("DQ|@", lane); }

// `name` is what follows "Convert".
Value convert(S s, llvm::StringRef name) {
    const std::string start = name.ends_with("WithTruncation") ? "CVTT" : "CVT";
    const Lane to = *lane_in(s.result_type());
    const Type result = result_of(s);
    const auto machine = [&](const std::string& spelled, llvm::ArrayRef<Value> operands) {
        return instruction(s.e, Machine, spelled, result, operands);
    };
    if (name.starts_with("Scalar")) {
        if (s.arguments.size() == 1) return s.v.set(s.v.zero(), 0, s[0]);
        const Lane from = *lane_in(s.parameter(1));
        return machine(start + spell(",,SI,SI64|#", from) + spell("2#", to), {s[0], s[1]});
    }
    if (!is_vector(result))
        return is_float(s.v.lane) ? machine(start + spell("#2", s.v.lane) + spell(",,SI,SI64", to), s[0])
                                  : s.v.get(s[0], 0);

    const Lane from = s.is_vector(0) ? s.v.lane : *lane_in(s.parameter(0)->element());
    if (is_float(from) || is_float(to)) return machine(start + packed_kind(from) + "2" + packed_kind(to), s[0]);
    Value source = s[0];
    if (!s.is_vector(0)) {
        const uint32_t bytes = s.v.count() * size_of(from);
        const Vectors read{s.e, Type::V128, bytes == size_of(Lane::Half) ? Lane::Half : integer_lane(bytes, false)};
        source = s.e.load(access_of(read.lane), s.e.dereference(s.arguments[0]));
        if (read.lane != Lane::Half) source = read.set(read.zero(), 0, source);
    }
    return machine((is_signed(from) ? "PMOVSX" : "PMOVZX") + spell("%", from) + spell("%", to), source);
}

VectorResult expand_vector(S s) {
    if (const VectorResult access = expand_memory(s)) return access;
    llvm::StringRef name = s.method->name();
    if (name == "AndNot") return s.v(VectorAndNot, {s[1], s[0]});
    if (name == "MoveScalar")
        return s.v.set(s.arguments.size() == 1 ? s.v.zero() : s[0], 0, s.v.get(s[s.arguments.size() - 1], 0));
    if (name.starts_with("BroadcastScalar")) return s.of_result()(Broadcast, s.v.get(s[0], 0));
    if (name.consume_front("Test")) return test_bits(s, name);
    if (name.consume_front("Convert")) return convert(s, name);
    if (name.consume_front("Compare"))
        if (const VectorResult test = compare(s, name)) return test;
    return expand_by_table(s, s.method->name());
}

} // namespace
} // namespace x86

Expansion expand_x86(const Site& site) {
    const std::optional<VectorSite> s = VectorSite::of(site);
    if (const VectorResult value = s ? x86::expand_vector(*s) : std::nullopt) return s->give(*value);
    return s ? std::nullopt : x86::expand_scalar(site);
}

} // namespace aotc::import
