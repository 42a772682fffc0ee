// Asks the Prover about every guard and test, and about the signs of what is widened or divided. All the questions are
// about the function as it was, so the changes are made afterwards. A guard that cannot fail in that function is
// needless whichever others go with it.
#include "opt/phases/phases.h"

#include "opt/analysis/prover.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr size_t kMostPhis = 8; // that are followed to where a pointer comes from

class CheckRemoval {
public:
    explicit CheckRemoval(Function& function)
        : function_(function), dominators_(function), prover_(function, dominators_) {}

    Changes run() {
        for (const Block block : dominators_.reverse_post_order())
            for (const auto [index, value] : llvm::enumerate(function_[block].insts))
                examine(value, {block, uint32_t(index)});

        for (const auto [user, index, constant] : known_operands_) function_.operands(user)[index] = constant;
        for (const auto [value, op] : unsigned_ops_) function_[value].op = op;
        for (const auto [test, outcome] : decided_tests_)
            function_.replace(test, function_.constant(Type::I32, outcome));
        for (const Value guard : passing_guards_) function_.remove(guard);
        for (const auto [from, to] : only_edges_) function_.keep_only_successor(from, to);
        if (!only_edges_.empty()) function_.remove_unreachable_blocks();

        const Changes changes = change::Constants.when(!known_operands_.empty() || !decided_tests_.empty()) |
                                change::Values.when(!unsigned_ops_.empty()) |
                                change::Guards.when(!passing_guards_.empty()) | change::Flow.when(!only_edges_.empty());
        if (!changes) return {};
        function_.sweep();
        return changes | change::Uses;
    }

private:
    void examine(Value value, Point at) {
        const Inst& inst = function_[value];
        const auto operand = [&](size_t index) { return function_.operand(value, index); };
        const auto is_non_negative = [&](size_t index) { return prover_.range(operand(index), at).is_non_negative(); };
        if (!inst.has(effect::Pinned)) find_known_operands(value, at);
        find_decided_selects(value, at);
        switch (inst.op) {
        case Op::CheckNull:
        case Op::CheckBounds:
        case Op::CheckCast:
        case Op::ThrowIf:
            if (passes(value, at)) passing_guards_.push_back(value);
            break;
        case Op::Compare:
        case Op::IsInstance:
        case Op::AddOverflows:
        case Op::SubOverflows:
        case Op::MulOverflows:
        case Op::UMulOverflows:
            if (const std::optional<bool> outcome = prover_.truth(value, at)) decided_tests_[value] = *outcome;
            last_test_ = value;
            break;
        case Op::Branch:
            if (const std::optional<bool> outcome = outcome_of_test(value, at))
                only_edges_.emplace_back(at.block, function_[at.block].successors[*outcome ? 0 : 1].to);
            break;
        case Op::Switch: examine_switch(value, at); break;
        case Op::SignExtend:
            if (is_non_negative(0)) unsigned_ops_.emplace_back(value, Op::ZeroExtend);
            break;
        case Op::Div:
        case Op::Rem:
            if (is_integer(inst.type) && is_non_negative(1) && is_non_negative(0))
                unsigned_ops_.emplace_back(value, inst.op == Op::Div ? Op::UDiv : Op::URem);
            break;
        default: break;
        }
    }

    bool passes(Value guard, Point at) {
        const Inst& inst = function_[guard];
        const Value checked = function_.operand(guard, 0);
        if (inst.op == Op::CheckNull) return prover_.truth(checked, at) == true || follows_checked_pointer(checked, at);
        if (inst.op == Op::CheckBounds) return prover_.is_below(checked, function_.operand(guard, 1), at);
        if (inst.op == Op::CheckCast) return prover_.passes_cast(checked, inst.type_desc(), at);
        return outcome_of_test(guard, at) == false;
    }

    // A plain pointer that has been moved on from one that was not null stays in that one's memory.
    bool follows_checked_pointer(Value pointer, Point at) {
        if (function_[pointer].type != Type::I64) return false;
        llvm::SmallVector<Value, kMostPhis> phis;
        if (is_derived(pointer, at.block, phis)) return true;
        checked_pointers_[pointer].push_back(at.block);
        return false;
    }

    // `phis` are those that are already being asked about.
    bool is_derived(Value pointer, Block block, llvm::SmallVectorImpl<Value>& phis) {
        for (;; pointer = function_.operand(pointer, 0)) {
            const auto checks = checked_pointers_.find(pointer);
            const auto comes_first = [&](Block check) { return dominators_.dominates(check, block); };
            if (checks != checked_pointers_.end() && llvm::any_of(checks->second, comes_first)) return true;
            if (function_[pointer].op != Op::Add) break;
        }
        if (llvm::is_contained(phis, pointer)) return true;
        if (function_[pointer].op != Op::Phi || phis.size() == kMostPhis) return false;
        phis.push_back(pointer);
        return llvm::all_of(llvm::zip(function_.operands(pointer), function_[function_[pointer].block].predecessors),
                            [&](auto input) { return is_derived(std::get<0>(input), std::get<1>(input), phis); });
    }

    // A test that directly precedes its user has just been asked about.
    std::optional<bool> outcome_of_test(Value user, Point at) {
        const Value test = function_.operand(user, 0);
        if (const auto* decided = decided_tests_.find(test); decided != decided_tests_.end()) return decided->second;
        if (test == last_test_ && at.index > 0 && function_[at.block].insts[at.index - 1] == test) return std::nullopt;
        return prover_.truth(test, at);
    }

    void examine_switch(Value value, Point at) {
        const SwitchTable& table = function_.switch_tables[function_[value].number];
        if (const std::optional<uint32_t> successor = prover_.only_case(table, function_.operand(value, 0), at))
            only_edges_.emplace_back(at.block, function_[at.block].successors[*successor].to);
    }

    void find_known_operands(Value user, Point at) {
        for (const auto [index, operand] : llvm::enumerate(function_.operands(user))) {
            if (function_[operand].has(effect::Floats)) continue;
            const Value constant = prover_.constant_equal_to(operand, at);
            if (constant != Value::None) known_operands_.emplace_back(user, index, constant);
        }
    }

    // `x as T` is a Select, whose users mostly lie beyond a branch on its test.
    void find_decided_selects(Value user, Point at) {
        for (const auto [index, operand] : llvm::enumerate(function_.operands(user))) {
            if (function_[operand].op != Op::Select) continue;
            const bool is_phi = function_[user].op == Op::Phi;
            const Point use = is_phi ? Point::on_edge(function_[at.block].predecessors[index], at.block) : at;
            if (const std::optional<bool> outcome = prover_.truth(function_.operand(operand, 0), use)) {
                const Value chosen = function_.operand(operand, *outcome ? 1 : 2);
                if (function_[chosen].type == function_[operand].type)
                    known_operands_.emplace_back(user, index, chosen);
            }
        }
    }

    Function& function_;
    llvm::DenseMap<Value, llvm::SmallVector<Block, 2>> checked_pointers_; // the I64s, and where
    const Dominators dominators_;
    Prover prover_;
    Value last_test_ = Value::None;
    llvm::SmallVector<std::tuple<Value, size_t, Value>, 8> known_operands_;
    llvm::SmallVector<std::pair<Value, Op>, 8> unsigned_ops_;
    llvm::SmallMapVector<Value, bool, 8> decided_tests_;
    llvm::SmallVector<Value, 16> passing_guards_;
    llvm::SmallVector<std::pair<Block, Block>, 8> only_edges_;
};

bool has_questions(const Function& function) {
    if (!function[Function::kEntry].successors.empty()) return true;
    return llvm::any_of(function[Function::kEntry].insts, [&](Value value) {
        const Op op = function[value].op;
        return (function[value].has(effect::Throws) && !is_call(op)) || op == Op::SignExtend;
    });
}

} // namespace

Changes remove_checks(Function& function) { return has_questions(function) ? CheckRemoval(function).run() : Changes(); }

} // namespace aotc
