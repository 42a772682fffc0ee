#include "opt/ir/known.h"

#include "frontend/runtime/call_shape.h"
#include "frontend/runtime/dispatch.h"
#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/casting.h"
#include "frontend/types/type_system.h"
#include "opt/ir/initial_state.h"
#include "opt/ir/vectors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <bit>

namespace aotc {
namespace {

constexpr uint32_t kDepth = 4;
constexpr size_t kMostPhiOperands = 4;
constexpr int64_t kLongestArray = 0x7FFFFFC7; // Array.MaxLength; strings are shorter

uint64_t bits_up_to(int64_t max) { return llvm::maskTrailingOnes<uint64_t>(std::bit_width(uint64_t(max))); }

// The length of one dimension of an array of several. A field would have been named.
bool is_dimension(const Function& function, Value load) {
    const Inst& inst = function[load];
    return inst.place == Place::Immutable && inst.access() == Access::I32 && inst.number >= layout::kMdArrayLengths &&
           inst.field() == nullptr && function[function.operand(load, 0)].type == Type::Ref;
}

// A managed method extends what it returns.
std::optional<Access> small_result(const Inst& call) {
    if (!call.method() || call.type != Type::I32) return std::nullopt;
    const TypeDesc* type = call.method()->signature().result;
    const std::optional<Access> access = type->is_void() ? std::nullopt : scalar_access(type);
    return access && is_small(*access) ? access : std::nullopt;
}

// One question, with the depth that it has left.
class Inquiry {
public:
    Inquiry(const Function& function, Phis phis, uint32_t depth = kDepth)
        : function_(function), phis_(phis), depth_(depth) {}

    [[nodiscard]] KnownRange range(Value value) const;
    [[nodiscard]] uint64_t bits(Value value) const;
    [[nodiscard]] bool is_not_null(Value value) const;
    [[nodiscard]] const TypeDesc* exact_type(Value value) const;

private:
    [[nodiscard]] Inquiry deeper() const { return {function_, phis_, depth_ - 1}; }
    [[nodiscard]] KnownRange operand_range(Value value, size_t index) const {
        return deeper().range(function_.operand(value, index));
    }
    [[nodiscard]] uint64_t operand_bits(Value value, size_t index) const {
        return deeper().bits(function_.operand(value, index));
    }
    [[nodiscard]] std::optional<uint32_t> shift_count(Value shift) const;
    [[nodiscard]] llvm::ArrayRef<Value> alternatives(Value value) const;
    [[nodiscard]] std::optional<KnownRange> range_from_operands(Value value) const;
    [[nodiscard]] std::optional<KnownRange> arithmetic_range(Value value) const;
    [[nodiscard]] std::optional<KnownRange> bitwise_range(Value value) const;
    [[nodiscard]] std::optional<KnownRange> shifted_range(Value value) const;
    [[nodiscard]] std::optional<KnownRange> divided_range(Value value) const;

    const Function& function_;
    Phis phis_;
    uint32_t depth_;
};

std::optional<uint32_t> Inquiry::shift_count(Value shift) const {
    const std::optional<int64_t> count = function_.constant_bits(function_.operand(shift, 1));
    return count ? std::optional(uint32_t(*count) % bit_width(function_[shift].type)) : std::nullopt;
}

// The values of which a Select or a phi is one, if they may be looked at. They are not resolved.
llvm::ArrayRef<Value> Inquiry::alternatives(Value value) const {
    if (depth_ == 0) return {};
    const llvm::ArrayRef<Value> operands = function_.operands(value);
    if (function_[value].op == Op::Select) return operands.drop_front();
    if (function_[value].op == Op::Phi && phis_ == Phis::Transparent && operands.size() <= kMostPhiOperands)
        return operands;
    return {};
}

KnownRange Inquiry::range(Value value) const {
    value = function_.resolve(value);
    const Inst& inst = function_[value];
    switch (inst.op) {
    case Op::Const: return {inst.number, inst.number};
    case Op::Compare:
    case Op::AddOverflows:
    case Op::SubOverflows:
    case Op::MulOverflows:
    case Op::UMulOverflows:
    case Op::AnySet:
    case Op::IsInstance: return {0, 1};
    case Op::GetLane:
        return is_integer(inst.type) ? KnownRange::of(access_of(Lane(inst.detail))) : KnownRange::of(inst.type);
    case Op::SignBits: {
        const uint32_t lanes = size_of(function_[function_.operand(value, 0)].type) / size_of(Lane(inst.detail));
        return lanes < bit_width(inst.type) ? KnownRange{0, (int64_t(1) << lanes) - 1} : KnownRange::of(inst.type);
    }
    case Op::PopCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: return {0, bit_width(inst.type)};
    case Op::Load:
        return is_length(function_, value) || is_dimension(function_, value) ? KnownRange{0, kLongestArray}
                                                                             : KnownRange::of(inst.access());
    case Op::Extend: return KnownRange::of(inst.access());
    case Op::Call:
    case Op::CallVirtual:
        if (const std::optional<Access> small = small_result(inst)) return KnownRange::of(*small);
        break;
    default: break;
    }
    const KnownRange whole = KnownRange::of(inst.type);
    if (depth_ == 0 || !is_integer(inst.type)) return whole;
    const std::optional<KnownRange> unwrapped = range_from_operands(value);
    return unwrapped && unwrapped->is_within(whole) ? *unwrapped : whole;
}

// The range of the result before it wraps to its type.
std::optional<KnownRange> Inquiry::range_from_operands(Value value) const {
    switch (function_[value].op) {
    case Op::SignExtend:
    case Op::Narrow: return operand_range(value, 0);
    case Op::ZeroExtend: {
        const KnownRange a = operand_range(value, 0);
        return a.is_non_negative() ? a : KnownRange{0, UINT32_MAX};
    }
    case Op::Add:
    case Op::Sub:
    case Op::Mul: return arithmetic_range(value);
    case Op::And:
    case Op::Or:
    case Op::Xor: return bitwise_range(value);
    case Op::Shl:
    case Op::Shr:
    case Op::UShr: return shifted_range(value);
    case Op::UDiv:
    case Op::URem: return divided_range(value);
    default: break;
    }
    std::optional<KnownRange> hull;
    for (const Value alternative : alternatives(value)) {
        const KnownRange one = deeper().range(alternative);
        hull = hull ? KnownRange{std::min(hull->min, one.min), std::max(hull->max, one.max)} : one;
    }
    return hull;
}

std::optional<KnownRange> Inquiry::arithmetic_range(Value value) const {
    const Op op = function_[value].op;
    const KnownRange b = operand_range(value, 1);
    if (KnownRange::of(function_[value].type).is_within(b)) return std::nullopt;
    const KnownRange a = operand_range(value, 0);
    KnownRange result{INT64_MAX, INT64_MIN};
    for (const int64_t x : {a.min, a.max}) {
        for (const int64_t y : {b.min, b.max}) {
            int64_t corner = 0;
            const bool overflows = op == Op::Add   ? llvm::AddOverflow(x, y, corner)
                                   : op == Op::Sub ? llvm::SubOverflow(x, y, corner)
                                                   : llvm::MulOverflow(x, y, corner);
            if (overflows) return std::nullopt;
            result = {std::min(result.min, corner), std::max(result.max, corner)};
        }
    }
    return result;
}

std::optional<KnownRange> Inquiry::bitwise_range(Value value) const {
    const KnownRange a = operand_range(value, 0);
    const KnownRange b = operand_range(value, 1);
    const bool both = a.is_non_negative() && b.is_non_negative();
    if (function_[value].op != Op::And)
        return both ? std::optional(KnownRange{0, int64_t(bits_up_to(a.max | b.max))}) : std::nullopt;
    if (both) return KnownRange{0, std::min(a.max, b.max)};
    if (a.is_non_negative() || b.is_non_negative()) return KnownRange{0, a.is_non_negative() ? a.max : b.max};
    return std::nullopt;
}

std::optional<KnownRange> Inquiry::shifted_range(Value value) const {
    const Inst& inst = function_[value];
    const KnownRange a = operand_range(value, 0);
    const std::optional<uint32_t> count = shift_count(value);
    if (!count) return inst.op != Op::Shl && a.is_non_negative() ? std::optional(KnownRange{0, a.max}) : std::nullopt;
    if (inst.op == Op::Shl) {
        const bool fits = a.is_within({INT64_MIN >> *count, INT64_MAX >> *count});
        return fits ? std::optional(KnownRange{a.min << *count, a.max << *count}) : std::nullopt;
    }
    if (inst.op == Op::Shr || a.is_non_negative() || *count == 0) return KnownRange{a.min >> *count, a.max >> *count};
    return KnownRange{0, int64_t(all_bits(inst.type) >> *count)};
}

std::optional<KnownRange> Inquiry::divided_range(Value value) const {
    if (function_[value].op == Op::URem)
        if (const KnownRange b = operand_range(value, 1); b.is_non_negative() && b.max > 0)
            return KnownRange{0, b.max - 1};
    const KnownRange a = operand_range(value, 0);
    return a.is_non_negative() ? std::optional(KnownRange{0, a.max}) : std::nullopt;
}

uint64_t Inquiry::bits(Value value) const {
    value = function_.resolve(value);
    const Inst& inst = function_[value];
    const uint64_t all = all_bits(inst.type);
    if (inst.op == Op::Const) return uint64_t(inst.number) & all;
    if (depth_ > 0) {
        switch (inst.op) {
        case Op::And: return operand_bits(value, 0) & operand_bits(value, 1);
        case Op::Or:
        case Op::Xor: return operand_bits(value, 0) | operand_bits(value, 1);
        case Op::ZeroExtend:
        case Op::Narrow: return bits(function_.operand(value, 0)) & all;
        case Op::Shl:
        case Op::UShr:
            if (const std::optional<uint32_t> count = shift_count(value))
                return inst.op == Op::Shl ? operand_bits(value, 0) << *count & all : operand_bits(value, 0) >> *count;
            break;
        default: break;
        }
    }
    const KnownRange known = range(value);
    return known.is_non_negative() ? bits_up_to(known.max) : all;
}

bool Inquiry::is_not_null(Value value) const {
    value = function_.resolve(value);
    const Inst& inst = function_[value];
    if (inst.flags & kNotNull) return true;
    switch (inst.op) {
    case Op::Const: return inst.number != 0;
    case Op::New:
    case Op::NewArray:
    case Op::TypeObject:
    case Op::GcStatics:
    case Op::ThreadStatics:
    case Op::ThreadLocal:
    case Op::HandlerEntry: return true;
    case Op::Load:
        return inst.place == Place::Immutable && inst.number == layout::kMethodTable && inst.type == Type::I64 &&
               function_[function_.operand(value, 0)].type == Type::Ref;
    // A plain integer may be added up to 0, but a ByRef stays inside its object.
    case Op::Add: return inst.type == Type::ByRef && depth_ > 0 && deeper().is_not_null(function_.operand(value, 0));
    default: break;
    }
    const llvm::ArrayRef<Value> all = alternatives(value);
    return !all.empty() && llvm::all_of(all, [&](Value one) { return deeper().is_not_null(one); });
}

const TypeDesc* frozen_type(Runtime& runtime, const Symbol& symbol) {
    switch (symbol.kind) {
    case SymbolKind::StringLiteral: return runtime.types.well_known(WellKnown::String);
    case SymbolKind::RuntimeType: return runtime.types.well_known(WellKnown::RuntimeType);
    default: return symbol.type;
    }
}

const TypeDesc* Inquiry::exact_type(Value value) const {
    value = function_.resolve(value);
    const Inst& inst = function_[value];
    if (inst.type != Type::Ref || function_.runtime == nullptr) return nullptr;
    switch (inst.op) {
    case Op::New:
    case Op::NewArray: return inst.type_desc();
    case Op::Address: return frozen_type(*function_.runtime, *inst.symbol());
    case Op::TypeObject: return function_.runtime->types.well_known(WellKnown::RuntimeType);
    case Op::Load: {
        const InitialStatics::HeapObject* object = initial_object(function_, value);
        return object ? object->type : nullptr;
    }
    default: break;
    }
    const TypeDesc* shared = nullptr;
    for (const Value alternative : alternatives(value)) {
        const TypeDesc* one = deeper().exact_type(alternative);
        if (one == nullptr || (shared != nullptr && one != shared)) return nullptr;
        shared = one;
    }
    return shared;
}

template <typename T> std::optional<bool> decide_less(T a_min, T a_max, T b_min, T b_max) {
    if (a_max < b_min) return true;
    if (a_min >= b_max) return false;
    return std::nullopt;
}

// Negative numbers keep their order as unsigned ones, at either width, but a range across 0 holds both extremes.
std::pair<uint64_t, uint64_t> as_unsigned(KnownRange range) {
    if (range.min < 0 && range.max >= 0) return {0, UINT64_MAX};
    return {uint64_t(range.min), uint64_t(range.max)};
}

} // namespace

KnownRange known_range(const Function& function, Value value, Phis phis) {
    return Inquiry(function, phis).range(value);
}

uint64_t possible_bits(const Function& function, Value value, Phis phis) { return Inquiry(function, phis).bits(value); }

std::optional<bool> decide(Condition condition, KnownRange a, KnownRange b) {
    switch (condition) {
    case Condition::Eq:
        if (a.max < b.min || b.max < a.min) return false;
        return a.min == a.max && b.min == b.max ? std::optional(true) : std::nullopt;
    case Condition::Lt: return decide_less(a.min, a.max, b.min, b.max);
    case Condition::Below: {
        const auto [a_min, a_max] = as_unsigned(a);
        const auto [b_min, b_max] = as_unsigned(b);
        return decide_less(a_min, a_max, b_min, b_max);
    }
    case Condition::Gt:
    case Condition::Above: return decide(mirrored(condition), b, a);
    default: {
        const std::optional<bool> opposite = decide(negated(condition, Type::I64), a, b);
        return opposite ? std::optional(!*opposite) : std::nullopt;
    }
    }
}

bool is_length(const Function& function, Value value) {
    const Inst& inst = function[value];
    return inst.op == Op::Load && inst.place == Place::Immutable && inst.number == layout::kLength &&
           inst.access() == Access::I32 && function[function.operand(value, 0)].type == Type::Ref;
}

bool is_null(const Function& function, Value pointer) { return function.constant_bits(function.resolve(pointer)) == 0; }

bool is_not_null(const Function& function, Value pointer, Phis phis) {
    return Inquiry(function, phis).is_not_null(pointer);
}

const TypeDesc* exact_type(const Function& function, Value object, Phis phis) {
    return Inquiry(function, phis).exact_type(object);
}

const TypeDesc* method_table_type(const Function& function, Value value) {
    const Inst& inst = function[function.resolve(value)];
    const bool is_table = inst.op == Op::Address && inst.number == 0 && inst.symbol()->is_method_table();
    return is_table ? inst.symbol()->type : nullptr;
}

std::optional<bool> decide_cast(const TypeDesc* from, const TypeDesc* to) {
    if (can_cast(from, to)) return true;
    if (from->is_canonical() || to->is_canonical()) return std::nullopt;
    if (to->is_interface() && casts_dynamically(from)) return std::nullopt;
    return false;
}

bool always_throws(const Function& function, Value value) {
    const auto operand = [&](size_t index) { return function.operand(value, index); };
    switch (function[value].op) {
    case Op::CheckNull: return is_null(function, operand(0));
    case Op::ThrowIf: return function.constant_bits(operand(0)).value_or(0) != 0;
    case Op::CheckBounds:
        return operand(0) == operand(1) ||
               decide(Condition::Below, known_range(function, operand(0)), known_range(function, operand(1))) == false;
    case Op::CheckCast: {
        const TypeDesc* type = exact_type(function, operand(0));
        return type != nullptr && decide_cast(type, function[value].type_desc()) == false;
    }
    default: return false;
    }
}

} // namespace aotc
