#include "opt/ir/vectors.h"

#include "frontend/runtime/runtime.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

namespace aotc {

std::optional<VectorBytes> constant_bytes(const Function& function, Value value) {
    const Inst& inst = function[value];
    if (inst.op == Op::Const && is_vector(inst.type)) return VectorBytes(size_of(inst.type));
    if (inst.op == Op::Const && inst.type == Type::F64) {
        VectorBytes bytes(sizeof(inst.number));
        llvm::support::endian::write64le(bytes.data(), inst.number);
        return bytes;
    }
    if (inst.op != Op::VectorConst) return std::nullopt;
    const std::string bytes = llvm::fromHex(inst.symbol()->external_name);
    return VectorBytes(bytes.begin(), bytes.end());
}

uint64_t lane_bits(llvm::ArrayRef<uint8_t> bytes, Lane lane, size_t place) {
    uint64_t bits = 0;
    for (const uint8_t byte : llvm::reverse(bytes.slice(place * size_of(lane), size_of(lane)))) bits = bits << 8 | byte;
    return is_signed(lane) ? llvm::SignExtend64(bits, size_of(lane) * 8) : bits;
}

Value vector_constant(Function& function, Type type, Lane lane, llvm::function_ref<uint64_t(uint32_t)> bits) {
    VectorBytes bytes;
    for (uint32_t place = 0; bytes.size() < size_of(type); ++place)
        for (uint64_t rest = bits(place), count = size_of(lane); count > 0; --count, rest >>= 8)
            bytes.push_back(uint8_t(rest));
    if (type == Type::F64) return function.constant(type, int64_t(lane_bits(bytes, Lane::U64, 0)));
    if (llvm::all_of(bytes, [](uint8_t byte) { return byte == 0; })) return function.constant(type, 0);
    return function.floating(
        {.op = Op::VectorConst, .type = type, .subject = function.runtime->symbols.external(llvm::toHex(bytes))});
}

Value splat(Function& function, Type type, Lane lane, uint64_t bits) {
    return vector_constant(function, type, lane, [&](uint32_t) { return bits; });
}

bool is_all_ones(const Inst& inst) {
    if (inst.op == Op::Const) return inst.type == Type::F64 && inst.number == -1;
    return inst.op == Op::VectorConst && inst.symbol()->external_name.find_first_not_of('F') == std::string::npos;
}

bool is_mask(const Function& function, Value vector, uint32_t lane_size, int depth) {
    const Inst& inst = function[vector];
    if (inst.op == Op::VectorEqual || inst.op == Op::VectorGreater || inst.op == Op::VectorGreaterEq)
        return size_of(Lane(inst.detail)) >= lane_size;
    const bool is_bitwise = inst.op >= Op::VectorAnd && inst.op <= Op::VectorAndNot;
    return is_all_ones(inst) || (depth > 0 && is_bitwise && llvm::all_of(function.operands(vector), [&](Value operand) {
                                     return is_mask(function, operand, lane_size, depth - 1);
                                 }));
}

Value Vectors::operator()(Op op, llvm::ArrayRef<Value> operands, int64_t number) const {
    const Type result = op == Op::GetLane                        ? type_of(access_of(lane))
                        : op == Op::SignBits || op == Op::AnySet ? Type::I32
                                                                 : type;
    if (count() == 1 && (op == Op::Broadcast || op == Op::GetLane || op == Op::SetLane))
        return is_float(lane) ? operands.back() : builder.unary(Op::BitCast, result, operands.back());
    return builder.emit({.op = op, .type = result, .detail = uint8_t(lane), .number = number}, operands);
}

std::string spell(std::string_view pattern, Lane lane) {
    const auto [for_integers, for_floats] = llvm::StringRef(pattern).split('|');
    llvm::SmallVector<llvm::StringRef, 4> by_size;
    (is_float(lane) && !for_floats.empty() ? for_floats : for_integers).split(by_size, ',');
    const size_t order = std::countr_zero(size_of(lane));

    std::string name;
    for (const char letter : by_size[std::min(order, by_size.size() - 1)]) {
        switch (letter) {
        case '%': name += "BWDQ"[order]; break;
        case '&': name += is_signed(lane) ? 'S' : 'U'; break;
        case '~': name += is_signed(lane) ? "" : "U"; break;
        case '!': name += std::to_string(size_of(lane) * 8); break;
        case '@': name += size_of(lane) == 4 ? "PS" : "PD"; break;
        case '#': name += size_of(lane) == 4 ? "SS" : "SD"; break;
        default: name += letter;
        }
    }
    return name;
}

std::string arrangement(uint32_t bytes, Lane lane) {
    return "v" + std::to_string(bytes / size_of(lane)) + spell("i!|f!", lane);
}

} // namespace aotc
