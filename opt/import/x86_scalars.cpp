// The methods of System.Runtime.Intrinsics.X86 that take no vector: bits, wide division, CRC, fences and hints.
#include "opt/import/x86_intrinsics.h"

#include <llvm/ADT/StringMap.h>

namespace aotc::import::x86 {
namespace {

using enum Op;
using S = const Site&;

Type width(S s) { return s.e.type_of(s.declared(0)); }
Value number(S s, int64_t value) { return s.e.function.constant(width(s), value); }
Value less_one(S s) { return s.e.binary(Add, s.declared(0), number(s, -1)); }

Value machine(S s, std::string_view spelling, Value second) {
    return instruction(s.e, Machine, spell(spelling, *lane_in(s.parameter(0))), width(s), {s.declared(0), second});
}

template <Op op> Expansion count(S s) { return s.e.unary(op, width(s), s.declared(0)); }

Expansion extract_field(S s) {
    Value control = s.declared(1);
    if (s.arguments.size() == 3) {
        const auto byte = [&](size_t index) { return s.e.extend(Access::U8, s.declared(index)); };
        control = s.e.binary(Or, byte(1), s.e.binary(Shl, byte(2), s.e.i32(8)));
    }
    return machine(s, "BEXTR!", control);
}

Expansion multiply_wide(S s) {
    const Value a = s.declared(0);
    const Value b = s.declared(1);
    if (s.arguments.size() == 3) s.e.store(access_of(width(s)), s.e.dereference(s.arguments[2]), s.e.binary(Mul, a, b));
    if (width(s) == Type::I64) return s.e.binary(UMulHigh, a, b);
    const Value product = s.e.binary(Mul, s.e.unary(ZeroExtend, Type::I64, a), s.e.unary(ZeroExtend, Type::I64, b));
    return s.e.unary(Narrow, Type::I32, s.e.binary(UShr, product, s.e.i32(32)));
}

// Of the number whose halves are `low` and `high`. The guards leave the instruction no cause to fault.
Value divide_unsigned(S s, Value low, Value high, Value divisor) {
    Emitter& e = s.e;
    e.throw_if(e.compare(Condition::Eq, divisor, number(s, 0)), Fault::DivideByZero);
    e.throw_if(e.compare(Condition::AboveEq, high, divisor), Fault::Overflow);
    return instruction(e, MachineAccess, width(s) == Type::I64 ? "DIV64" : "DIV32", width(s), {low, high, divisor});
}

Value divide_signed(S s, Value low, Value high, Value divisor) {
    Emitter& e = s.e;
    const auto is_negative = [&](Value x) { return e.compare(Condition::Lt, x, number(s, 0)); };
    const auto negated_if = [&](Value test, Value x) { return e.select(test, e.unary(Neg, width(s), x), x); };
    const Value borrows = e.compare(Condition::Ne, low, number(s, 0));
    const Value opposite_high = e.select(borrows, e.unary(Not, width(s), high), e.unary(Neg, width(s), high));
    const Value low_magnitude = negated_if(is_negative(high), low);
    const Value high_magnitude = e.select(is_negative(high), opposite_high, high);
    const Value magnitude =
        divide_unsigned(s, low_magnitude, high_magnitude, negated_if(is_negative(divisor), divisor));

    const Value differs = is_negative(e.binary(Xor, high, divisor));
    const int64_t least = width(s) == Type::I64 ? INT64_MIN : INT32_MIN;
    e.throw_if(e.compare(Condition::Above, magnitude, e.select(differs, number(s, least), number(s, ~least))),
               Fault::Overflow);
    return negated_if(differs, magnitude);
}

Expansion divide(S s) {
    const Value low = s.declared(0);
    const Value divisor = s.declared(2);
    const Value quotient =
        (is_signed(*lane_in(s.parameter(2))) ? divide_signed : divide_unsigned)(s, low, s.declared(1), divisor);
    const Value remainder = s.e.binary(Sub, low, s.e.binary(Mul, quotient, divisor));
    return s.e.join({quotient, remainder}, s.result_type(), *pieces_of(s.result_type()));
}

Expansion crc(S s) {
    return machine(s, spell("CRC32r32r8,CRC32r32r16,CRC32r32r32,CRC32r64r64", *lane_in(s.parameter(1))), s.declared(1));
}

Expansion store_past_cache(S s) {
    const Value address = s.e.address_of(s.e.dereference(s.arguments[0]));
    instruction(s.e, MachineAccess, spell(",,MOVNTI,MOVNTI_64", *lane_in(s.parameter(1))), Type::Void,
                {address, s.declared(1)});
    return no_result();
}

constexpr std::pair<llvm::StringLiteral, Expansion (*)(S)> kFunctions[] = {
    {"AndNot",
     [](S s) -> Expansion { return s.e.binary(And, s.e.unary(Not, width(s), s.declared(0)), s.declared(1)); }},
    {"ExtractLowestSetBit",
     [](S s) -> Expansion { return s.e.binary(And, s.declared(0), s.e.unary(Neg, width(s), s.declared(0))); }},
    {"GetMaskUpToLowestSetBit", [](S s) -> Expansion { return s.e.binary(Xor, s.declared(0), less_one(s)); }},
    {"ResetLowestSetBit", [](S s) -> Expansion { return s.e.binary(And, s.declared(0), less_one(s)); }},
    {"BitFieldExtract", extract_field},
    {"ParallelBitDeposit", [](S s) -> Expansion { return machine(s, "PDEP!", s.declared(1)); }},
    {"ParallelBitExtract", [](S s) -> Expansion { return machine(s, "PEXT!", s.declared(1)); }},
    {"ZeroHighBits", [](S s) -> Expansion { return machine(s, "BZHI!", s.declared(1)); }},
    {"LeadingZeroCount", count<LeadingZeros>},
    {"TrailingZeroCount", count<TrailingZeros>},
    {"PopCount", count<PopCount>},
    {"MultiplyNoFlags", multiply_wide},
    {"DivRem", divide},
    {"Crc32", crc},
    {"StoreNonTemporal", store_past_cache},
};

// These give nothing, and take at most a pointer.
constexpr std::pair<llvm::StringLiteral, std::string_view> kHints[] = {
    {"Prefetch0", "PREFETCHT0"}, {"Prefetch1", "PREFETCHT1"},
    {"Prefetch2", "PREFETCHT2"}, {"PrefetchNonTemporal", "PREFETCHNTA"},
    {"StoreFence", "SFENCE"},    {"LoadFence", "LFENCE"},
    {"MemoryFence", "MFENCE"},   {"Pause", "PAUSE"},
};

} // namespace

Expansion expand_scalar(S s) {
    const llvm::StringRef method = s.method->name();
    for (const auto& [name, expand] : kFunctions)
        if (name == method) return expand(s);
    for (const auto& [name, hint] : kHints) {
        if (name != method) continue;
        const Value pointer = s.arguments.empty() ? Value::None : s.declared(0);
        instruction(s.e, MachineAccess, hint, Type::Void, llvm::ArrayRef(&pointer, s.arguments.size()));
        return no_result();
    }
    return std::nullopt;
}

} // namespace aotc::import::x86
