// Answers questions about values at a point, from their definitions and the Facts that hold there. Each question gets
// a fixed amount of work, and the answer is "unknown" when that runs out. Arithmetic wraps, so a sum is treated as a
// true sum only where ranges show that it is one.
#pragma once

#include "opt/analysis/facts.h"
#include "opt/ir/range.h"

#include <array>
#include <optional>

namespace aotc {

// Every value asked about must be available at the point.
class Prover {
public:
    Prover(Function& function, const Dominators& dominators);

    [[nodiscard]] const Facts& facts() const { return facts_; }

    // Of an integer, read as signed.
    Range range(Value value, Point at);
    // The constant or address that a branch or a guard has shown the value to equal, or Value::None.
    [[nodiscard]] Value constant_equal_to(Value value, Point at) const;
    // Whether an integer or a pointer is other than 0.
    std::optional<bool> truth(Value value, Point at);
    // Of integers or pointers.
    std::optional<bool> compare(Condition condition, Value a, Value b, Point at);
    bool is_below(Value index, Value length, Point at);
    std::optional<bool> is_instance(Value object, const TypeDesc* type, Point at);
    bool passes_cast(Value object, const TypeDesc* type, Point at);
    // The index of the one successor that a Switch through the table can take.
    std::optional<uint32_t> only_case(const SwitchTable& table, Value selector, Point at);

private:
    // That a <= b + slack, as true integers.
    struct Claim {
        Value a;
        Value b;
        Exact slack;
    };

    // A range that was worked out lately. One proof asks for the same few many times.
    struct Memo {
        Value value = Value::None;
        Point at;
        int depth = 0;
        uint32_t supposition = 0;
        Range range{};
    };

    // prover_ranges.cpp
    void suppose(Value phi, std::optional<Range> range);
    Range find_bounds(Value value, Point at, int depth);
    Range bounds(Value value, Point at, int depth);
    [[nodiscard]] Range evident_bounds(Value value) const;
    Range defined_bounds(Value value, Point at, int depth);
    Range phi_bounds(Value phi, int depth);
    Range incoming_bounds(Value phi, bool over_back_edges, int depth);
    Range loop_phi_bounds(Value phi, int depth);
    void solve_loop_phis();

    // prover_orders.cpp
    bool proves(const Claim& claim, Point at, int depth);
    bool follows_from_relations(const Claim& claim, Point at, int depth);
    bool follows_from_left(const Claim& claim, Point at, int depth);
    bool follows_from_right(const Claim& claim, Point at, int depth);
    bool follows_by_induction(const Claim& claim, Block merge, int depth);
    std::optional<int64_t> signed_slack(Condition condition, Value larger, Point at);
    bool can_add(Value value, int64_t amount, Point at);
    bool keeps_value(Value conversion, Point at);
    bool is_unsigned_at_most(const Claim& claim, Point at);

    // prover.cpp
    void refuel() { fuel_ = kFuel; }
    [[nodiscard]] std::optional<bool> compare_by_relations(Condition condition, Value a, Value b, Point at) const;
    std::optional<bool> compare_integers(Condition condition, Value a, Value b, Point at);
    std::optional<bool> pointer_truth(Value pointer, Point at);
    bool is_not_null(Value pointer, Point at, int depth);
    bool rules_out_overflow(Value test, Point at);
    [[nodiscard]] std::optional<bool> is_instance_unless_null(Value object, const TypeDesc* type, Point at) const;

    static constexpr int kFuel = 160;
    static constexpr int kRangeDepth = 5;
    static constexpr int kSideDepth = 2;  // for the ranges that a step of another proof needs
    static constexpr int kOrderDepth = 5; // for what may be a bounds check
    static constexpr int kSignedOrderDepth = 2;
    static constexpr size_t kWidestPhi = 8;

    Function& function_;
    const Dominators& dominators_;
    const Facts facts_;
    int fuel_ = 0;
    bool has_solved_loop_phis_ = false;
    llvm::SmallDenseMap<Value, Range, 8> loop_phis_; // proved, or assumed by a proof under way
    uint32_t supposition_ = 0;                       // counts the changes to those
    std::array<Memo, 32> memos_;
    llvm::SmallVector<Claim, 4> assumed_orders_;
    llvm::SmallVector<Value, 4> assumed_not_null_;
};

} // namespace aotc
