#include "frontend/profile/jit_identity.h"

#include "frontend/il/reader.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <bit>

namespace aotc::profile {
namespace {

constexpr uint32_t mix(uint32_t hash, int rotation) { return hash + std::rotl(hash, rotation); }

uint32_t name_hash(std::string_view name) {
    if (name.empty()) return 0;
    uint32_t lanes[2] = {0x6DA3B944, 0};
    for (size_t index = 0; index < name.size(); ++index)
        lanes[index % 2] = mix(lanes[index % 2], 5) ^ uint32_t(int8_t(name[index]));
    return mix(lanes[0], 8) ^ mix(lanes[1], 8);
}

uint32_t type_hash(const TypeDesc* type);

uint32_t instantiate(uint32_t hash, TypeList arguments) {
    if (arguments.empty()) return hash;
    for (const TypeDesc* argument : arguments)
        hash = mix(hash, 13) ^
               type_hash(argument->is_value_type() ? argument : argument->system().well_known(WellKnown::Canon));
    return mix(hash, 15);
}

uint32_t type_hash(const TypeDesc* type) {
    const TypeDesc* outer = type->definition()->enclosing_type();
    const uint32_t own = name_hash(type->name_space()) ^ name_hash(type->name());
    return instantiate(outer ? mix(type_hash(outer), 11) ^ own : own, type->arguments());
}

// xxHash32 with a seed of 0. LLVM has only the 64-bit kinds.
uint32_t xxhash32(llvm::ArrayRef<uint32_t> words) {
    constexpr uint32_t kPrimes[] = {0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F, 0x165667B1};
    uint32_t hash = uint32_t(words.size() * sizeof(uint32_t));
    if (words.size() >= 4) {
        uint32_t lanes[] = {kPrimes[0] + kPrimes[1], kPrimes[1], 0, 0 - kPrimes[0]};
        for (; words.size() >= 4; words = words.drop_front(4))
            for (size_t lane = 0; lane < 4; ++lane)
                lanes[lane] = std::rotl(lanes[lane] + words[lane] * kPrimes[1], 13) * kPrimes[0];
        hash += std::rotl(lanes[0], 1) + std::rotl(lanes[1], 7) + std::rotl(lanes[2], 12) + std::rotl(lanes[3], 18);
    } else {
        hash += kPrimes[4];
    }
    for (const uint32_t word : words) hash = std::rotl(hash + word * kPrimes[2], 17) * kPrimes[3];
    hash = (hash ^ hash >> 15) * kPrimes[1];
    hash = (hash ^ hash >> 13) * kPrimes[2];
    return hash ^ hash >> 16;
}

// `bytes` are those of one instruction, as it is encoded.
void add_instruction(std::vector<uint32_t>& words, metadata::Bytes bytes) {
    const bool is_long = bytes[0] == il::kTwoByteEscape;
    const uint32_t opcode = is_long ? 0xFE00 | bytes[1] : 0xFF00 | bytes[0];
    const il::Operand operand = il::info(il::Opcode(is_long ? 0x100 | bytes[1] : bytes[0])).operand;
    words.insert(words.end(), operand == il::Operand::Switch ? 2 : 1, opcode);
    if (operand >= il::Operand::Type) return;
    for (const auto [index, byte] : llvm::enumerate(bytes.subspan(is_long ? 2 : 1))) {
        if (index % 4 == 0) words.push_back(0);
        words.back() |= uint32_t(byte) << 8 * (index % 4);
    }
}

std::string simple_name(const TypeDesc* type) {
    if (type->element())
        return simple_name(type->element()) + type->full_name().substr(type->element()->full_name().size());
    return type->is_named() ? std::string(type->name()) : type->full_name();
}

// clang-format off
constexpr std::pair<llvm::StringRef, llvm::StringRef> kKeywords[] = {
    {"bool", "Boolean"},  {"wchar", "Char"},  {"float32", "Single"}, {"float64", "Double"}, {"void", "Void"},
    {"int8", "SByte"},    {"unsigned int8", "Byte"},    {"int16", "Int16"}, {"unsigned int16", "UInt16"},
    {"int32", "Int32"},   {"unsigned int32", "UInt32"}, {"int64", "Int64"}, {"unsigned int64", "UInt64"},
    {"int", "IntPtr"},    {"unsigned int", "UIntPtr"},
};
// clang-format on

// `parameter` has no generic arguments left.
std::string simple_name(llvm::StringRef parameter) {
    const llvm::StringRef type = parameter.take_front(parameter.find_first_of("[*&"));
    const auto* keyword = llvm::find_if(kKeywords, [&](const auto& row) { return row.first == type; });
    const llvm::StringRef name =
        keyword != std::end(kKeywords) ? keyword->second : type.substr(type.find_last_of(" .") + 1);
    return (name + parameter.drop_front(type.size())).str();
}

} // namespace

uint32_t jit_method_hash(const MethodDesc* method) {
    return type_hash(method->owner()) ^ instantiate(name_hash(method->name()), method->arguments());
}

uint64_t jit_il_hash(const il::Body& body) {
    constexpr uint32_t kClauseFlags[] = {/* Catch */ 0, /* Filter */ 1, /* Finally */ 2, /* Fault */ 4};
    std::vector<uint32_t> words;
    for (const il::ExceptionClause& clause : body.clauses) {
        words.insert(words.end(),
                     {kClauseFlags[size_t(clause.kind)], clause.try_begin, clause.try_end - clause.try_begin,
                      clause.handler_end - clause.handler_begin, clause.handler_begin});
        if (clause.kind == il::ExceptionClause::Kind::Filter) words.push_back(clause.filter_begin);
    }
    words.insert(words.end(), {body.max_stack, uint32_t(body.clauses.size())});
    for (il::Reader reader(body); !reader.at_end();) {
        const il::Instruction instruction = reader.next();
        add_instruction(words, body.code().subspan(instruction.offset, instruction.next - instruction.offset));
    }
    return jit_il_hash(xxhash32(words), uint32_t(body.code().size()));
}

std::string jit_parameter_list(const MethodDesc* method) {
    std::vector<std::string> names;
    for (const TypeDesc* type : method->definition()->signature().parameters) names.push_back(simple_name(type));
    return '(' + llvm::join(names, ",") + ')';
}

std::string jit_parameter_list(llvm::StringRef signature) {
    std::string plain;
    int depth = 0;
    for (const char character : signature.split("  (").second.rsplit(')').first) {
        depth += character == '<';
        if (depth == 0) plain += character;
        depth -= character == '>';
    }
    std::vector<std::string> names;
    for (const llvm::StringRef parameter : llvm::split(plain, ',')) names.push_back(simple_name(parameter));
    return '(' + llvm::join(names, ",") + ')';
}

} // namespace aotc::profile
