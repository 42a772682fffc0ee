// The methods of System.Runtime.Intrinsics.Arm that move lanes: to and from memory, and within and between vectors.
// An instruction of the IR has one result, so a load of several vectors is plain loads, and then any permutation.
#include "opt/import/arm_intrinsics.h"

namespace aotc::import::arm {
namespace {

using enum Op;
using S = const VectorSite&;
using List = llvm::SmallVector<Value, 4>;

std::string list_name(size_t count) { return std::array{"One", "Two", "Three", "Four"}[count - 1]; }

// A lane whose place is not known lies in a copy in memory. Promotion undoes that if inlining makes it a constant.
Location lane_in_copy(Emitter& e, Vectors v, const Location& copy, Value vector, Value place) {
    e.store(access_of(v.type), copy, vector);
    const Value bytes = e.binary(Mul, e.unary(ZeroExtend, Type::I64, place), e.i64(size_of(v.lane)));
    return {e.binary(Add, e.address_of(copy), bytes)};
}

Value get_at(Emitter& e, Vectors v, Value vector, Value place) {
    if (const auto known = e.function.constant_bits(place)) return v.get(vector, *known);
    return e.load(access_of(v.lane), lane_in_copy(e, v, e.temporary(v.type), vector, place));
}

Value set_at(Emitter& e, Vectors v, Value vector, Value place, Value x) {
    if (const auto known = e.function.constant_bits(place)) return v.set(vector, *known, x);
    const Location copy = e.temporary(v.type);
    e.store(access_of(v.lane), lane_in_copy(e, v, copy, vector, place), x);
    return e.load(access_of(v.type), copy);
}

// The argument after a vector, or a tuple of them, names one of its lanes.
Value place_after(S s, size_t index) { return checked_immediate(s, index + 1, s.of_parameter(index).count()); }
Value selected(S s, size_t index) { return get_at(s.e, s.of_parameter(index), s[index], place_after(s, index)); }

List read(S s, size_t pointer, Access access) {
    const Location first = s.e.dereference(s.arguments[pointer]);
    List values;
    for (size_t index = 0; index < s.result_count(); ++index)
        values.push_back(s.e.load(access, part_of(first, int64_t(index * size_of(access)))));
    return values;
}

void write(S s, Access access, llvm::ArrayRef<Value> values) {
    const Location first = s.e.dereference(s.arguments[0]);
    for (const auto [index, value] : llvm::enumerate(values))
        s.e.store(access, part_of(first, int64_t(index * size_of(access))), value);
}

// The last operand is the indices, and `tables` come before it.
Value look_up(Emitter& e, std::string_view mnemonic, Type type, llvm::ArrayRef<Value> operands, size_t tables) {
    return instruction(e, Machine, std::string(mnemonic) + arrangement(size_of(type), Lane::U8) + list_name(tables),
                       type, operands);
}

// A table of 8 bytes still takes up the indices of 16.
List unzip_three(S s, const List& loaded) {
    const uint32_t lane = size_of(s.v.lane);
    const uint32_t size = size_of(s.v.type);
    List vectors;
    for (uint32_t which = 0; which < loaded.size(); ++which) {
        const Value indices = vector_constant(s.e.function, s.v.type, Lane::U8, [&](uint32_t byte) {
            const uint32_t offset = (byte / lane * 3 + which) * lane + byte % lane;
            return offset / size * size_of(Type::V128) + offset % size;
        });
        vectors.push_back(look_up(s.e, "TBL", s.v.type, {loaded[0], loaded[1], loaded[2], indices}, 3));
    }
    return vectors;
}

// Each round parts the even lanes from the odd.
List unzip(S s, List vectors) {
    if (vectors.size() == 3) return unzip_three(s, vectors);
    for (size_t ways = 1; ways < vectors.size(); ways *= 2) {
        List parted;
        for (const char* mnemonic : {"UZP1", "UZP2"})
            for (size_t at = 0; at < vectors.size(); at += 2)
                parted.push_back(instruction(s.e, Machine, mnemonic + integer_arrangement(s.v), s.v.type,
                                             {vectors[at], vectors[at + 1]}));
        vectors = parted;
    }
    return vectors;
}

List load(S s, llvm::StringRef name) {
    const Access element = access_of(s.v.lane);
    if (name == "AndInsertScalar") {
        const Value place = place_after(s, 0);
        List vectors = s.list(0);
        const List lanes = read(s, 2, element);
        for (const auto [vector, lane] : llvm::zip_equal(vectors, lanes))
            vector = set_at(s.e, s.v, vector, place, lane);
        return vectors;
    }
    const bool replicates = name.starts_with("AndReplicate");
    if (replicates || name.starts_with("PairScalar")) {
        List values = read(s, 0, element);
        for (Value& value : values) value = replicates ? s.v(Broadcast, value) : s.v.set(s.v.zero(), 0, value);
        return values;
    }
    const List vectors = read(s, 0, access_of(s.v.type));
    return name.ends_with("AndUnzip") ? unzip(s, vectors) : vectors;
}

void store(S s, llvm::StringRef name) {
    List values = s.list(1);
    if (name.starts_with("Pair")) values.push_back(s[2]);
    if (name == "VectorAndZip") {
        const std::string mnemonic = "ST" + std::to_string(values.size()) + list_name(values.size()) + "v" +
                                     std::to_string(s.v.count()) + spell("b,h,s,d", s.v.lane);
        values.push_back(s.e.address_of(s.e.dereference(s.arguments[0])));
        return void(instruction(s.e, MachineAccess, mnemonic, Type::Void, values));
    }
    if (!name.contains("Scalar")) return write(s, access_of(s.v.type), values);
    const Value place = name == "SelectedScalar" ? place_after(s, 1) : s.e.i32(0);
    for (Value& value : values) value = get_at(s.e, s.v, value, place);
    write(s, access_of(s.v.lane), values);
}

Value look_up_table(S s, bool keeps_others) {
    List operands;
    for (size_t index = 0; index < s.arguments.size(); ++index) operands.append(s.list(index));
    return look_up(s.e, keeps_others ? "TBX" : "TBL", s.of_result().type, operands, operands.size() - 1 - keeps_others);
}

Value extract_vector(S s) {
    const uint32_t size = size_of(s.v.type);
    const Value bytes = s.e.binary(Mul, place_after(s, 1), s.e.i32(size_of(s.v.lane)));
    return choice_of_instructions(s.e, "EXT" + arrangement(size, Lane::U8), s.v.type, {s[0], s[1], bytes}, size);
}

Value insert(S s, llvm::StringRef name) {
    const Value place = place_after(s, 0);
    const Value x = name.empty() ? s[2] : name == "Scalar" ? s.of_parameter(2).get(s[2], 0) : selected(s, 2);
    return set_at(s.e, s.v, s[0], place, x);
}

VectorResult move_in_registers(S s, llvm::StringRef name) {
    if (name == "Extract") return selected(s, 0);
    if (name.starts_with("ExtractVector")) return extract_vector(s);
    if (name.consume_front("Insert")) return insert(s, name);
    if (name.starts_with("Duplicate")) return s.of_result()(Broadcast, s.is_vector(0) ? selected(s, 0) : s[0]);
    if (name.starts_with("VectorTableLookup")) return look_up_table(s, name.ends_with("Extension"));
    uint32_t bits = 0;
    if (!name.consume_front("ReverseElement") || name.getAsInteger(10, bits)) return std::nullopt;
    const Vectors parts = s.v.as(integer_lane(bits / 8, false));
    return instruction(s.e, Machine, spell("REV!", s.v.lane) + integer_arrangement(parts), s.v.type, s[0]);
}

} // namespace

Expansion expand_move(S s) {
    llvm::StringRef name = s.method->name();
    if (name.consume_front("Load")) return s.give(load(s, name));
    if (name.consume_front("Store")) return store(s, name), no_result();
    const VectorResult value = move_in_registers(s, name);
    return value ? Expansion(s.give(*value)) : std::nullopt;
}

} // namespace aotc::import::arm
