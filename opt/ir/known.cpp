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

    [[nodiscard]] Range range(Value value) const;
    [[nodiscard]] uint64_t bits(Value value) const;
    [[nodiscard]] bool is_not_null(Value value) const;
    [[nodiscard]] const TypeDesc* exact_type(Value value) const;

private:
    [[nodiscard]] Inquiry deeper() const { return {function_, phis_, depth_ - 1}; }
    [[nodiscard]] Range operand_range(Value value, size_t index) const {
        return deeper().range(function_.operand(value, index));
    }
    [[nodiscard]] uint64_t operand_bits(Value value, size_t index) const {
        return deeper().bits(function_.operand(value, index));
    }
    [[nodiscard]] std::optional<uint32_t> shift_count(Value shift) const;
    [[nodiscard]] llvm::ArrayRef<Value> alternatives(Value value) const;
    [[nodiscard]] Range range_from_operands(Value value) const;
    [[nodiscard]] Range divided_range(Value value) const;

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

Range Inquiry::range(Value value) const {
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
    case Op::GetLane: return is_integer(inst.type) ? Range::of(access_of(Lane(inst.detail))) : Range::all(inst.type);
    case Op::SignBits: {
        const uint32_t lanes = size_of(function_[function_.operand(value, 0)].type) / size_of(Lane(inst.detail));
        return lanes < bit_width(inst.type) ? Range{0, (int64_t(1) << lanes) - 1} : Range::all(inst.type);
    }
    case Op::PopCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: return {0, bit_width(inst.type)};
    case Op::Load:
        return is_length(function_, value) || is_dimension(function_, value) ? Range{0, kLongestArray}
                                                                             : Range::of(inst.access());
    case Op::Extend: return Range::of(inst.access());
    case Op::Call:
    case Op::CallVirtual:
        if (const std::optional<Access> small = small_result(inst)) return Range::of(*small);
        break;
    default: break;
    }
    return depth_ > 0 && is_integer(inst.type) ? range_from_operands(value) : Range::all(inst.type);
}

Range Inquiry::range_from_operands(Value value) const {
    const Inst& inst = function_[value];
    const Range whole = Range::all(inst.type);
    switch (inst.op) {
    case Op::SignExtend:
    case Op::ZeroExtend:
    case Op::Narrow: return apply(inst, operand_range(value, 0), {});
    case Op::Add:
    case Op::Sub:
    case Op::Mul: {
        const Range b = operand_range(value, 1);
        return whole.is_within(b) ? whole : apply(inst, operand_range(value, 0), b);
    }
    case Op::And:
    case Op::Or:
    case Op::Xor: {
        const Range bits = apply(inst, operand_range(value, 0), operand_range(value, 1));
        return bits.is_non_negative() ? Range{0, bits.high} : whole;
    }
    case Op::Shl:
    case Op::Shr:
    case Op::UShr: {
        const Range a = operand_range(value, 0);
        const std::optional<uint32_t> count = shift_count(value);
        return count == 0U ? a : apply(inst, a, count ? Range{*count, *count} : Range::all(Type::I32));
    }
    case Op::UDiv:
    case Op::URem: return divided_range(value);
    default: break;
    }
    std::optional<Range> hull;
    for (const Value alternative : alternatives(value)) {
        const Range one = deeper().range(alternative);
        hull = hull ? hull->united(one) : one;
    }
    return hull.value_or(whole);
}

// Unlike `apply`, this asks about one operand only if that is enough.
Range Inquiry::divided_range(Value value) const {
    if (function_[value].op == Op::URem)
        if (const Range b = operand_range(value, 1); b.is_non_negative() && b.high > 0) return {0, b.high - 1};
    const Range a = operand_range(value, 0);
    return a.is_non_negative() ? Range{0, a.high} : Range::all(function_[value].type);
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
    const Range known = range(value);
    return known.is_non_negative() ? bits_up_to(known.high) : all;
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

} // namespace

Range known_range(const Function& function, Value value, Phis phis) { return Inquiry(function, phis).range(value); }

uint64_t possible_bits(const Function& function, Value value, Phis phis) { return Inquiry(function, phis).bits(value); }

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
