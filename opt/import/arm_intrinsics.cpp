// The methods of System.Runtime.Intrinsics.Arm that compute. A method's name and signature say which form of its row's
// instruction it is: on whole vectors, on their lowest lanes, or with one lane of the last vector for all.
#include "opt/import/arm_intrinsics.h"

#include "frontend/runtime/vectors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace aotc::import {
namespace arm {
namespace {

using enum Op;
using S = const VectorSite&;

// How LLVM ends the names of an instruction. The examples are for vectors, then for scalars.
enum class Form : uint8_t {
    Lanes,      // the result's: v4f32, v1i32
    Arithmetic, // the same, but Srr for a scalar float
    Sized,      // the same, but 32 for a scalar float
    Integers,   // the result's, as if they were integers: v4i32
    Bytes,      // v16i8
    Source,     // the source's, as integers
    Across,     // v4i32v
    Resizing,   // the source's and the result's: v4i16_v4i32
    Doubling,   // the same, but i16 for a scalar
    LeftShift,  // v4i32_shift, s
    RightShift,
    AddendLast, // Srrr, and the first argument is the last operand
    Whole,      // the spelling is all of the name
};

struct Row {
    llvm::StringLiteral method;
    Form form;
    std::string_view spelling;
    Op op = Machine;
    bool swaps = false;
};

constexpr Row kRows[] = {
#define ROW(method, form, spelling) {#method, Form::form, spelling},
#define SAME(method, form, spelling, op) {#method, Form::form, spelling, op},
#define SWAPPED(method, form, spelling, op) {#method, Form::form, spelling, op, true},
#include "opt/import/arm_instructions.def"
};

const Row* row_named(llvm::StringRef name) {
    static const auto kByName = [] {
        llvm::StringMap<const Row*> rows;
        for (const Row& row : kRows) rows[row.method] = &row;
        return rows;
    }();
    return kByName.lookup(name);
}

struct Variant {
    bool is_scalar = false;
    bool is_by_lane = false; // the last vector gives one lane: the first, unless an index follows
};

// Takes from a method's name the words that say only which variant it is.
Variant strip_variant(std::string& name) {
    const auto strip = [&](std::string_view word) {
        const size_t at = name.find(word);
        if (at != std::string::npos) name.erase(at, word.size());
        return at != std::string::npos;
    };
    for (const std::string_view word : {"Lower", "Upper", "ToInt32", "ToInt64", "ToUInt32", "ToUInt64"}) strip(word);
    const bool is_by_lane = strip("BySelectedScalar") || strip("ByScalar") || name.ends_with("Quadruplet");
    return {strip("Scalar"), is_by_lane};
}

// One call, as the instruction of its row.
class Instance {
public:
    Instance(S s, const Row& row, Variant variant) : s_(s), row_(row), variant_(variant) {
        while (operands_.size() < s.arguments.size() && s.is_vector(operands_.size()))
            operands_.push_back(s[operands_.size()]);
        source_ = operands_.size() - 1 - variant.is_by_lane;
    }

    Value expand() {
        if (row_.swaps) std::swap(operands_[0], operands_[1]);
        if (row_.form == Form::AddendLast) std::ranges::rotate(operands_, operands_.begin() + 1);
        if (row_.op != Machine && !variant_.is_by_lane && (!variant_.is_scalar || s_.v.count() == 1))
            return s_.v(row_.op, operands_);

        const bool shifts = row_.form == Form::LeftShift || row_.form == Form::RightShift;
        if (operands_.size() == s_.arguments.size())
            return instruction(s_.e, Machine, name(), result().type, operands_,
                               shifts || variant_.is_by_lane ? std::optional(0) : std::nullopt);
        const uint32_t choices = shifts ? size_of(narrower().lane) * 8 : selectable_lanes();
        // A shift to the right is by 1 to the lane's bits, and its encoding has that modulo the bits.
        const int64_t least = row_.form == Form::RightShift;
        const Value above_least = checked_immediate(s_, operands_.size(), choices, least);
        const std::string spelled = name();
        operands_.push_back(s_.e.binary(And, s_.e.binary(Add, above_least, s_.e.i32(least)), s_.e.i32(choices - 1)));
        return choice_of_instructions(s_.e, spelled, result().type, operands_, choices);
    }

private:
    [[nodiscard]] Vectors source() const { return s_.of_parameter(source_); }
    [[nodiscard]] Vectors result() const { return s_.of_result(); }
    [[nodiscard]] Vectors narrower() const {
        return size_of(source().lane) < size_of(result().lane) ? source() : result();
    }
    // A dot product selects as many bytes as one lane of its result has.
    [[nodiscard]] uint32_t selectable_lanes() const {
        const Vectors selected = s_.of_parameter(source_ + 1);
        return (row_.form == Form::Source ? selected.as(result().lane) : selected).count();
    }

    [[nodiscard]] std::string name() const {
        std::string start = spell(row_.spelling, source().lane);
        std::ranges::replace(start, '^', is_signed(s_.v.lane) ? 'S' : 'U');
        std::ranges::replace(start, '$', is_signed(result().lane) ? 'S' : 'U');
        return start + ending();
    }

    [[nodiscard]] std::string ending() const {
        const Lane lane = result().lane;
        const bool is_plain_scalar = variant_.is_scalar && !variant_.is_by_lane;
        const std::string indexed = variant_.is_by_lane ? "_indexed" : "";
        switch (row_.form) {
        case Form::Whole: return "";
        case Form::Bytes: return arrangement(size_of(result().type), Lane::U8);
        case Form::Source: return integer_arrangement(source());
        case Form::Across: return integer_arrangement(source()) + "v";
        case Form::LeftShift:
        case Form::RightShift:
            return variant_.is_scalar ? spell("b,h,s,d", lane) : integer_arrangement(narrower()) + "_shift";
        case Form::Doubling:
            if (variant_.is_scalar) return is_plain_scalar ? spell("i!", source().lane) : spell("v1i!_indexed", lane);
            [[fallthrough]];
        case Form::Resizing:
            return integer_arrangement(source()) + (indexed.empty() ? "_" + integer_arrangement(result()) : indexed);
        case Form::AddendLast:
        case Form::Arithmetic:
            if (is_plain_scalar && is_float(lane)) return spell(",,S,D", lane) + std::string(operands_.size(), 'r');
            break;
        case Form::Sized:
            if (is_plain_scalar && is_float(lane)) return spell("!", lane);
            break;
        default: break;
        }
        if (variant_.is_scalar) return spell("v1i!", lane) + indexed;
        if (variant_.is_by_lane || row_.form == Form::Integers) return integer_arrangement(result()) + indexed;
        const bool converts_floats = is_float(source().lane) && !is_float(lane);
        return arrangement(size_of(result().type), converts_floats ? source().lane : lane);
    }

    S s_;
    const Row& row_;
    const Variant variant_;
    llvm::SmallVector<Value, 4> operands_;
    size_t source_; // the last whole operand
};

// The plain shifts take any count, as the instruction that has its counts in a vector does.
VectorResult shift(S s, llvm::StringRef name) {
    const bool is_left = name == "ShiftLeftLogical";
    if (!is_left && name != "ShiftRightLogical" && name != "ShiftRightArithmetic") return std::nullopt;
    const Vectors v = s.v.as(integer_lane(size_of(s.v.lane), name == "ShiftRightArithmetic"));
    if (const auto count = s.e.function.constant_bits(s[1]); count && *count < int64_t(size_of(v.lane)) * 8)
        return v(is_left ? VectorShl : VectorShr, {s[0], s[1]});
    const Value counts = v.as(Lane::I8)(Broadcast, is_left ? s[1] : s.e.unary(Neg, Type::I32, s[1]));
    return instruction(s.e, Machine, spell("&SHL", v.lane) + integer_arrangement(v), v.type, {s[0], counts});
}

VectorResult expand_vector(S s) {
    const llvm::StringRef method = s.method->name();
    std::string name = method.str();
    const Variant variant = strip_variant(name);
    if (const VectorResult shifted = shift(s, name)) return shifted;

    const bool is_mixed = s.arguments.size() == 2 && s.is_vector(1) && s.of_parameter(1).lane != s.v.lane;
    for (const std::string& key :
         {is_mixed ? name + "Mixed" : "", method.str(), name, std::string(s.method->owner()->name()) + name})
        if (const Row* row = row_named(key)) return Instance(s, *row, variant).expand();
    return std::nullopt;
}

Expansion expand_scalar(const Site& s) {
    constexpr int64_t kYieldHint = 1;
    const llvm::StringRef name = s.method->name();
    if (name == "Yield") return instruction(s.e, MachineAccess, "HINT", Type::Void, {}, kYieldHint), no_result();

    const Value first = s.declared(0);
    const Type type = s.e.type_of(first);
    const Lane last = *lane_in(s.parameter(s.arguments.size() - 1));
    const auto unary = [&](std::string_view spelling) {
        return instruction(s.e, Machine, spell(spelling, last), type, first);
    };
    const auto as_count = [&](Value count) { return type == Type::I64 ? s.e.unary(Narrow, Type::I32, count) : count; };
    if (name == "LeadingZeroCount") return as_count(s.e.unary(LeadingZeros, type, first));
    if (name == "LeadingSignCount") return as_count(unary(",,CLSWr,CLSXr"));
    if (name == "ReverseElementBits") return unary(",,RBITWr,RBITXr");
    if (name == "MultiplyHigh") return s.e.binary(is_signed(last) ? MulHigh : UMulHigh, first, s.declared(1));
    if (!name.starts_with("ComputeCrc32")) return std::nullopt;
    return instruction(s.e, Machine, (name.ends_with("C") ? "CRC32C" : "CRC32") + spell("Brr,Hrr,Wrr,Xrr", last), type,
                       {first, s.declared(1)});
}

// The portable methods that are one of the rows for some lanes.
struct Portable {
    llvm::StringLiteral names;
    llvm::StringLiteral row;
    bool (*takes)(Lane);
};

constexpr bool is_byte(Lane lane) { return size_of(lane) == 1; }
constexpr bool is_whole_number(Lane lane) { return !is_float(lane); }

constexpr Portable kPortable[] = {
    {"Multiply op_Multiply", "Multiply", is_byte},
    {"Abs", "Abs", is_signed},
    {"Min", "Min", is_float},
    {"Max", "Max", is_float},
    {"AddSaturate", "AddSaturate", is_whole_number},
    {"SubtractSaturate", "SubtractSaturate", is_whole_number},
    {"ConvertToSingle ConvertToDouble", "ConvertToSingle", is_whole_number},
    {"ConvertToUInt32 ConvertToUInt32Native ConvertToInt64 ConvertToInt64Native ConvertToUInt64 ConvertToUInt64Native",
     "ConvertRoundToZero", is_float},
};

// Floats are added in pairs, as the library's own code does.
Value sum(S s) {
    const Vectors v = s.v;
    Value rest = s[0];
    if (!is_float(v.lane) && v.count() > 2)
        rest = instruction(s.e, Machine, "ADDV" + integer_arrangement(v) + "v", v.type, rest);
    else
        for (uint32_t count = v.count(); count > 1; count /= 2)
            rest = instruction(s.e, Machine, spell("ADDP|FADDP", v.lane) + arrangement(size_of(v.type), v.lane), v.type,
                               {rest, rest});
    return v.get(rest, 0);
}

} // namespace

Value checked_immediate(S s, size_t index, uint32_t choices, int64_t least) {
    const Value choice = s.e.binary(Add, s[index], s.e.i32(-least));
    throw_out_of_range_if(s.e, s.e.compare(Condition::AboveEq, choice, s.e.i32(choices)));
    return s.e.binary(And, choice, s.e.i32(choices - 1));
}

} // namespace arm

Expansion expand_arm(const Site& site) {
    const std::optional<VectorSite> s = VectorSite::of(site);
    if (!s) return arm::expand_scalar(site);
    if (Expansion moved = arm::expand_move(*s)) return moved;
    const VectorResult value = arm::expand_vector(*s);
    return value ? Expansion(s->give(*value)) : std::nullopt;
}

Expansion expand_portable_for_arm(const Site& site) {
    if (!has_instruction_set(site.e.runtime.target, "AdvSimd")) return std::nullopt;
    const llvm::StringRef name = site.method->name();
    const std::optional<VectorSite> s = VectorSite::of(site);
    if (!s || s->arguments.empty() || !s->is_vector(0) || !s->is_vector(s->arguments.size() - 1)) return std::nullopt;
    if (name == "Sum") return s->give(arm::sum(*s));
    for (const arm::Portable& portable : arm::kPortable)
        if (portable.takes(s->v.lane) && llvm::is_contained(llvm::split(portable.names, ' '), name))
            return s->give(arm::Instance(*s, *arm::row_named(portable.row), {.is_scalar = s->v.count() == 1}).expand());
    return std::nullopt;
}

} // namespace aotc::import
