// The functions of Math, BitOperations and their neighbours that are one instruction or a few.
#include "frontend/runtime/vectors.h"
#include "opt/import/vector_site.h"

namespace aotc::import {
namespace {

bool takes_floats(const Site& s) {
    return s.parameter(0)->kind() == TypeKind::R4 || s.parameter(0)->kind() == TypeKind::R8;
}

template <Op op> Expansion float_function(const Site& s) {
    if (s.arguments.size() != 1 || !takes_floats(s)) return std::nullopt;
    const Value value = s.declared(0);
    return s.e.unary(op, s.e.type_of(value), value);
}

// The instruction of that class, if the target has it, with the arguments as its operands.
Expansion float_instruction(const Site& s, std::string_view set, std::string_view spelling) {
    if (!has_instruction_set(s.e.runtime.target, set)) return std::nullopt;
    llvm::SmallVector<Value, 3> operands;
    for (size_t index = 0; index < s.arguments.size(); ++index) operands.push_back(s.declared(index));
    return instruction(s.e, Op::Machine, spell(spelling, *lane_in(s.parameter(0))), s.e.type_of(operands[0]), operands);
}

Expansion fused_multiply_add(const Site& s) {
    if (Expansion fused = float_instruction(s, "Fma", "FMADD213#")) return fused;
    return float_instruction(s, "AdvSimd", ",,FMADDSrrr,FMADDDrrr");
}

// The floating-point overloads order NaNs and signed zeros. Where no instruction does, they are left to their IL.
template <Condition if_signed, Condition if_unsigned> Expansion pick(const Site& s) {
    if (takes_floats(s))
        return float_instruction(s, "AdvSimd", if_signed == Condition::Lt ? ",,FMINSrr,FMINDrr" : ",,FMAXSrr,FMAXDrr");
    const TypeKind kind = s.parameter(0)->kind();
    const bool is_signed = kind == TypeKind::I4 || kind == TypeKind::I8 || kind == TypeKind::IntPtr;
    if (!is_signed && kind != TypeKind::U4 && kind != TypeKind::U8 && kind != TypeKind::UIntPtr) return std::nullopt;
    const Value a = s.declared(0);
    const Value b = s.declared(1);
    return s.e.select(s.e.compare(is_signed ? if_signed : if_unsigned, a, b), a, b);
}

Expansion big_multiply(const Site& s) {
    if (s.arguments.size() != 3 || s.parameter(0) != s.parameter(1)) return std::nullopt;
    const Value a = s.declared(0);
    const Value b = s.declared(1);
    s.e.store(Access::I64, s.e.dereference(s.arguments[2]), s.e.binary(Op::Mul, a, b));
    return s.e.binary(s.parameter(0)->kind() == TypeKind::I8 ? Op::MulHigh : Op::UMulHigh, a, b);
}

template <Op op> Expansion count_bits(const Site& s) {
    const Value value = s.declared(0);
    return s.e.scalar(s.e.unary(op, s.e.type_of(value), value), Type::I32);
}

// That of 0 is 0.
Expansion log2(const Site& s) {
    const Type type = s.e.type_of(s.declared(0));
    const Value odd = s.e.binary(Op::Or, s.declared(0), s.e.function.constant(type, 1));
    const Value zeros = s.e.scalar(s.e.unary(Op::LeadingZeros, type, odd), Type::I32);
    return s.e.binary(Op::Xor, zeros, s.e.i32(size_of(type) * 8 - 1));
}

template <bool left> Expansion rotate(const Site& s) {
    const Value count = s.declared(1);
    return s.e.binary(Op::RotateLeft, s.declared(0), left ? count : s.e.unary(Op::Neg, Type::I32, count));
}

Expansion reverse_bytes(const Site& s) {
    if (s.arguments.size() != 1 || !s.parameter(0)->is_primitive() || s.parameter(0)->size() < sizeof(int32_t))
        return std::nullopt;
    const Value value = s.declared(0);
    return s.e.unary(Op::ByteSwap, s.e.type_of(value), value);
}

template <Type to> Expansion bits_as(const Site& s) { return s.e.unary(Op::BitCast, to, s.declared(0)); }

constexpr std::string_view kBits = "System.Numerics.BitOperations";
constexpr std::string_view kConverter = "System.BitConverter";

constexpr Intrinsic kRows[] = {
    {"System.Math", "Abs", float_function<Op::Abs>, kSometimes},
    {"System.Math", "Sqrt", float_function<Op::Sqrt>},
    {"System.Math", "Floor", float_function<Op::Floor>, kSometimes},
    {"System.Math", "Ceiling", float_function<Op::Ceiling>, kSometimes},
    {"System.Math", "Truncate", float_function<Op::Truncate>, kSometimes},
    {"System.Math", "Round", float_function<Op::Round>, kSometimes},
    {"System.MathF", "Abs", float_function<Op::Abs>},
    {"System.MathF", "Sqrt", float_function<Op::Sqrt>},
    {"System.MathF", "Floor", float_function<Op::Floor>},
    {"System.MathF", "Ceiling", float_function<Op::Ceiling>},
    {"System.MathF", "Truncate", float_function<Op::Truncate>},
    {"System.MathF", "Round", float_function<Op::Round>, kSometimes},
    {"System.Math", "Min", pick<Condition::Lt, Condition::Below>, kSometimes},
    {"System.Math", "Max", pick<Condition::Gt, Condition::Above>, kSometimes},
    {"System.Math", "FusedMultiplyAdd", fused_multiply_add, kSometimes},
    {"System.MathF", "FusedMultiplyAdd", fused_multiply_add, kSometimes},
    {"System.Math", "BigMul", big_multiply, kSometimes},

    {kBits, "LeadingZeroCount", count_bits<Op::LeadingZeros>},
    {kBits, "TrailingZeroCount", count_bits<Op::TrailingZeros>},
    {kBits, "PopCount", count_bits<Op::PopCount>},
    {kBits, "Log2", log2},
    {kBits, "RotateLeft", rotate<true>},
    {kBits, "RotateRight", rotate<false>},
    {"System.Buffers.Binary.BinaryPrimitives", "ReverseEndianness", reverse_bytes, kSometimes},

    {kConverter, "DoubleToInt64Bits", bits_as<Type::I64>},
    {kConverter, "DoubleToUInt64Bits", bits_as<Type::I64>},
    {kConverter, "Int64BitsToDouble", bits_as<Type::F64>},
    {kConverter, "UInt64BitsToDouble", bits_as<Type::F64>},
    {kConverter, "SingleToInt32Bits", bits_as<Type::I32>},
    {kConverter, "SingleToUInt32Bits", bits_as<Type::I32>},
    {kConverter, "Int32BitsToSingle", bits_as<Type::F32>},
    {kConverter, "UInt32BitsToSingle", bits_as<Type::F32>},
};

} // namespace

llvm::ArrayRef<Intrinsic> number_intrinsics() { return kRows; }

} // namespace aotc::import
