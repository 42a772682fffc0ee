// The form of a folding rule, shared by the tables in fold_*.cpp.
//
// A rule keeps the instruction's type, or narrows a ByRef to a Ref or an I64, and moves toward one canonical form:
// constants on the right, fewer and cheaper ops, operands nearer the start of the method. That is why folding ends.
// There are no use counts, so no rule turns one instruction into several unless they are faster even if all that fed it
// stays.
#pragma once

#include "opt/ir/fold.h"
#include "opt/ir/known.h"

#include <initializer_list>
#include <span>
#include <string_view>

namespace aotc::folding {

class Ops {
public:
    constexpr Ops(Op op) { words_[uint8_t(op) / 64] = uint64_t(1) << uint8_t(op) % 64; }
    constexpr Ops(std::initializer_list<Op> ops) {
        for (const Op op : ops) words_[uint8_t(op) / 64] |= uint64_t(1) << uint8_t(op) % 64;
    }
    static constexpr Ops all() {
        Ops ops{};
        for (uint64_t& word : ops.words_) word = ~uint64_t(0);
        return ops;
    }
    [[nodiscard]] constexpr bool has(Op op) const { return words_[uint8_t(op) / 64] >> uint8_t(op) % 64 & 1U; }

private:
    uint64_t words_[(std::size(effect::kOps) + 63) / 64] = {};
};

constexpr Ops kAny = Ops::all();

// What an instruction works on: pointers if its type or that of its first two operands is Ref or ByRef, or else
// whatever its first operand is.
enum Domain : uint8_t { kIntegers = 1, kFloats = 2, kPointers = 4, kNotFloats = 5, kAll = 7 };

struct Outcome {
    enum class Kind : uint8_t { Declined, Rewritten, Replaced };

    constexpr explicit Outcome(Kind kind) : kind(kind) {}
    constexpr Outcome(Value value) : kind(Kind::Replaced), value(value) {}

    Kind kind;
    Value value = Value::None;
};

constexpr Outcome kDeclined{Outcome::Kind::Declined};
constexpr Outcome kRewritten{Outcome::Kind::Rewritten}; // the rule changed the candidate, which is matched afresh
constexpr Outcome kNeedless{Value::None};

// A candidate as the rules see it.
struct Match {
    Match(Builder& builder, Candidate& candidate, Phis phis);

    Builder& builder;
    Function& function;
    Candidate& candidate;
    Inst& inst;
    const Phis phis;
    const Op op;
    const Type type;
    const Value a, b, c; // Value::None beyond the last operand
    const int64_t k;     // the bits of b, if it is a constant

    [[nodiscard]] const Inst& def(Value value) const { return function[value]; }
    // The op that defines the value. A difference of pointers has none, so that no rule takes it for arithmetic.
    [[nodiscard]] Op op_of(Value value) const {
        const bool is_difference =
            def(value).op == Op::Sub && (is_gc(def(left(value)).type) || is_gc(def(right(value)).type));
        return is_difference ? Op::Removed : def(value).op;
    }
    [[nodiscard]] Value left(Value value) const { return function.operand(value, 0); }
    [[nodiscard]] Value right(Value value) const { return function.operand(value, 1); }
    [[nodiscard]] std::optional<int64_t> bits(Value value) const { return function.constant_bits(value); }
    // The constant on the right of `value`, if that is an `outer`.
    [[nodiscard]] std::optional<int64_t> constant_in(Value value, Op outer) const {
        return op_of(value) == outer ? bits(right(value)) : std::nullopt;
    }
    [[nodiscard]] Range range(Value value) const { return known_range(function, value, phis); }
    [[nodiscard]] uint64_t possible(Value value) const { return possible_bits(function, value, phis); }
    [[nodiscard]] bool not_null(Value value) const { return is_not_null(function, value, phis); }
    [[nodiscard]] uint32_t width() const { return bit_width(type); }
    [[nodiscard]] uint64_t unsigned_k() const { return uint64_t(k) & all_bits(def(b).type); }

    // A constant of the candidate's type.
    [[nodiscard]] Value number(uint64_t value) const { return function.constant(type, int64_t(value)); }
    [[nodiscard]] Value emit(Op new_op, Value x, Value y) const { return builder.binary(new_op, x, y); }

    // These change the candidate in place.
    Outcome become(Op new_op, std::initializer_list<Value> operands) const;
    Outcome become(Condition condition, Value x, Value y) const;
    Outcome set_operand(size_t index, Value value) const; // declines if that changes nothing
};

using M = const Match&; // keeps a rule to one row

constexpr Outcome only_if(bool holds, Outcome outcome) { return holds ? outcome : kDeclined; }

struct Rule {
    std::string_view name;
    Domain domain;
    Ops root;
    Ops left; // what defines the first operand
    Ops right;
    Outcome (*apply)(const Match&);
};

// The rules for one op are tried in this order, and in the order of each table.
std::span<const Rule> constant_rules();
std::span<const Rule> arithmetic_rules();
std::span<const Rule> division_rules();
std::span<const Rule> bit_rules();
std::span<const Rule> test_rules();
std::span<const Rule> memory_rules();
std::span<const Rule> object_rules();
std::span<const Rule> static_rules();
std::span<const Rule> vector_rules();

} // namespace aotc::folding
