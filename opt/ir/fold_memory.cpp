// Pointers and the accesses through them. The canonical address has its whole constant part in the access's `number`,
// so that two accesses to one object, slot or symbol have the same base.
#include "opt/ir/fold_rules.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/symbol.h"
#include "frontend/types/field_desc.h"

#include <llvm/Support/MathExtras.h>

namespace aotc::folding {
namespace {

using enum Op;

// Every target can add this much to an address, with room to spare for a frame's offsets.
std::optional<int64_t> small_sum(int64_t x, int64_t y) {
    constexpr unsigned kBits = 30;
    return llvm::isInt<kBits>(x) && llvm::isInt<kBits>(y) && llvm::isInt<kBits>(x + y) ? std::optional(x + y)
                                                                                       : std::nullopt;
}

int64_t offset_of(const Inst& floating) {
    return floating.op == SlotAddress ? floating.slot_offset() : floating.number;
}

Value at_offset(const Match& m, const Inst& floating, int64_t offset) {
    return floating.op == SlotAddress ? m.function.slot_address(floating.slot(), int32_t(offset))
                                      : m.function.address(floating.symbol(), offset);
}

// The collector has no interest in what is computed from plain addresses.
Outcome untrack(const Match& m) {
    const bool is_plain =
        m.op == Select ? m.def(m.b).type == Type::I64 && m.def(m.c).type == Type::I64 : m.def(m.a).type == Type::I64;
    if (m.type != Type::ByRef || !is_plain) return kDeclined;
    m.inst.type = Type::I64;
    return kRewritten;
}

Outcome offset_floating(const Match& m) {
    const std::optional<int64_t> offset = small_sum(offset_of(m.def(m.a)), m.k);
    if (!offset) return kDeclined;
    const Value moved = at_offset(m, m.def(m.a), *offset);
    return only_if(m.type == Type::ByRef || m.def(moved).type == m.type, moved);
}

// The only pointer that this computes is the final one, so it stays inside its object.
Outcome offset_again(const Match& m) {
    const std::optional<int64_t> inner = m.bits(m.right(m.a));
    if (!inner) return kDeclined;
    m.inst.flags |= m.def(m.a).flags & kNotNull;
    return m.become(Add, {m.left(m.a), m.builder.i64(int64_t(uint64_t(*inner) + m.k))});
}

Outcome subtract_offset(const Match& m) {
    return m.type == Type::ByRef ? m.become(Add, {m.a, m.builder.i64(int64_t(-uint64_t(m.k)))}) : kDeclined;
}

Outcome pointer_difference(const Match& m) {
    if (m.type != Type::I64) return kDeclined;
    if (m.a == m.b) return m.number(0);
    return m.op_of(m.a) == Add && m.left(m.a) == m.b ? m.right(m.a) : kDeclined;
}

Outcome absorb_sum(const Match& m) {
    const std::optional<int64_t> added = m.bits(m.right(m.a));
    const std::optional<int64_t> offset = added ? small_sum(m.inst.number, *added) : std::nullopt;
    if (!offset) return kDeclined;
    m.inst.number = *offset;
    return m.set_operand(0, m.left(m.a));
}

Outcome absorb_floating_offset(const Match& m) {
    const std::optional<int64_t> offset = small_sum(m.inst.number, offset_of(m.def(m.a)));
    if (!offset || offset_of(m.def(m.a)) == 0) return kDeclined;
    m.inst.number = *offset;
    return m.set_operand(0, at_offset(m, m.def(m.a), 0));
}

Outcome place_on_stack(const Match& m) {
    return only_if(std::exchange(m.inst.place, Place::Stack) != Place::Stack, kRewritten);
}

// The byte at `offset` from the symbol, if it is known and never changes.
std::optional<uint8_t> constant_byte(const Symbol& symbol, int64_t offset, Place place) {
    if (symbol.kind == SymbolKind::FieldData && (symbol.field->is_init_only() || place == Place::Immutable)) {
        const auto bytes = symbol.field->rva_data();
        return uint64_t(offset) < bytes.size() ? std::optional(bytes[offset]) : std::nullopt;
    }
    if (symbol.kind != SymbolKind::StringLiteral || offset < layout::kLength) return std::nullopt;
    if (offset < layout::kStringCharacters) return uint8_t(symbol.text.size() >> 8 * (offset - layout::kLength));
    const size_t index = (offset - layout::kStringCharacters) / 2;
    if (index > symbol.text.size()) return std::nullopt; // a zero follows the last character
    return uint8_t(symbol.text[index] >> 8 * (offset % 2));
}

Outcome load_constant_data(const Match& m) {
    if (!(is_integer(m.type) || is_float(m.type)) || (m.inst.flags & kVolatile)) return kDeclined;
    uint64_t bits = 0;
    for (uint32_t i = 0; i < size_of(m.inst.access()); ++i) {
        const std::optional<uint8_t> byte =
            constant_byte(*m.def(m.a).symbol(), m.def(m.a).number + m.inst.number + i, m.inst.place);
        if (!byte) return kDeclined;
        bits |= uint64_t(*byte) << 8 * i;
    }
    return is_small(m.inst.access()) ? m.builder.extend(m.inst.access(), m.number(bits)) : m.number(bits);
}

Outcome compare_within_slot(const Match& m) {
    if (m.def(m.a).slot() != m.def(m.b).slot()) return kDeclined;
    const int64_t distance = int64_t(m.def(m.a).slot_offset()) - m.def(m.b).slot_offset();
    if (m.op == Sub) return m.number(distance);
    return m.inst.condition() <= Condition::Ne ? m.become(m.inst.condition(), m.builder.i64(distance), m.builder.i64(0))
                                               : kDeclined;
}

constexpr Ops kFloating = {Address, SlotAddress};

// clang-format off
constexpr Rule kRules[] = {
    {"untrack",            kPointers,  {Add, Sub, Select}, kAny, kAny,   untrack},
    {"expose-integer",     kIntegers,  Expose, kAny, kAny,               [](M m) { return only_if(m.type == Type::I64, m.a); }},
    {"offset-zero",        kPointers,  Add, kAny, Const,                 [](M m) { return only_if(m.k == 0, m.a); }},
    {"offset-floating",    kNotFloats, Add, kFloating, Const,            offset_floating},
    {"offset-again",       kPointers,  Add, Add, Const,                  offset_again},
    {"subtract-offset",    kPointers,  Sub, kAny, Const,                 subtract_offset},
    {"pointer-difference", kPointers,  Sub, kAny, kAny,                  pointer_difference},
    {"within-slot",        kIntegers,  {Sub, Compare}, SlotAddress, SlotAddress, compare_within_slot},

    {"absorb-sum",         kAll, {Load, Store}, Add, kAny,               absorb_sum},
    {"absorb-offset",      kAll, {Load, Store}, kFloating, kAny,         absorb_floating_offset},
    {"place-on-stack",     kAll, {Load, Store}, SlotAddress, kAny,       place_on_stack},
    {"load-constant-data", kAll, Load, Address, kAny,                    load_constant_data},
    {"copy-to-itself",     kAll, Copy, kAny, kAny,                       [](M m) { return only_if(m.a == m.b, kNeedless); }},
};
// clang-format on

} // namespace

std::span<const Rule> memory_rules() { return kRules; }

} // namespace aotc::folding
