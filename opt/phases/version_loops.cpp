// Loop versioning. A value that changes by the same amount on each trip is in range on all of them if it is on the
// first and the last. So tests before a hot loop stand in for its range checks, and for its invariant guards and
// one-sided branches. If one fails, a copy of the loop as it was runs instead, and throws at the right time, or not at
// all.
#include "opt/phases/phases.h"

#include "opt/analysis/frequency.h"
#include "opt/phases/block_copier.h"
#include "opt/phases/loop_prologue.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr unsigned kLargestLoop = 200;
constexpr unsigned kLargestUnprofiledLoop = 64;
constexpr double kFewestTrips = 6;
constexpr double kMostWorkForEachCheck = 24; // instructions on a usual trip
constexpr double kNever = 0.01;              // of the times that the loop is entered
constexpr Weight kSeldom{0.03};

// That `value` always stands in the condition to the invariant `bound`.
struct Expectation {
    Value check; // a guard or a Branch
    Condition condition;
    Value value;
    Value bound;
    Block way = Block::None; // that a Branch then takes
};

class Versioning {
public:
    Versioning(LoopSurvey& survey, const Loop& loop)
        : trips_(survey, loop), survey_(survey), function_(survey.function), loop_(loop),
          counter_(trips_.find_counter()) {}

    // Returns whether it pays.
    bool plan() {
        Weight work;
        Weight saved;
        bool keeps_guard = false;
        for (const Block block : loop_.blocks) {
            const Weight weight = survey_.weights[block];
            work += weight * (cost_of_copying(function_, block) + 1);
            if (!survey_.runs_on_share(loop_, block, LoopSurvey::kWarm)) continue;
            for (const Value value : function_[block].insts) {
                const std::optional<Expectation> expectation = expectation_of(value);
                keeps_guard |= !expectation && function_[value].has(effect::Throws);
                if (!expectation) continue;
                expectations_.push_back(*expectation);
                // Outside a try, the next access is the null check.
                if (function_[value].op != Op::CheckNull) saved += weight;
            }
        }
        // A loop with no guard left may become one of vectors.
        return (saved * (kMostWorkForEachCheck * (keeps_guard || !counter_ ? 1 : 4))).exceeds(work);
    }

    void make_entrance() { preheader_ = make_preheader(function_, loop_.header, survey_.entries(loop_)); }

    void build_tests() {
        LoopPrologue prologue(trips_, preheader_);
        for (const Expectation& expectation : expectations_) require(prologue, expectation);
        prologue.builder.jump(prologue.fallback);
        fallback_ = prologue.fallback;
        tests_ = prologue.tests;
        early_loads_ = prologue.early_loads;
    }

    void copy(BlockCopier& copier) {
        llvm::SmallVector<Block, 16> blocks{fallback_};
        blocks.append(loop_.blocks);
        if (!tests_.empty()) copier.copy(blocks, tests_);
    }

    void drop_checks() {
        for (const Expectation& expectation : expectations_) {
            if (expectation.way == Block::None)
                function_.remove(expectation.check);
            else
                function_.keep_only_successor(function_[expectation.check].block, expectation.way);
        }
    }

    // The loop must use the very objects that were tested, whatever another thread stores meanwhile.
    void drop_loads() {
        for (const auto [load, early] : early_loads_) function_.replace(load, early);
    }

private:
    std::optional<Expectation> expectation_of(Value check) {
        const Inst& inst = function_[check];
        const auto operand = [&](size_t index) { return function_.operand(check, index); };
        switch (inst.op) {
        case Op::CheckBounds: return if_testable({check, Condition::Below, operand(0), operand(1)});
        case Op::CheckNull:
            if (function_[operand(0)].type != Type::Ref) return std::nullopt;
            return if_testable({check, Condition::Ne, operand(0), function_.constant(Type::Ref, 0)});
        case Op::ThrowIf: return expect_outcome(check, false, Block::None);
        case Op::Branch:
            for (const auto [index, edge] : llvm::enumerate(function_[inst.block].successors))
                if (const Edge other = function_[inst.block].successors[1 - index];
                    survey_.loops.contains(loop_, edge.to) && is_never_taken(inst.block, other))
                    return expect_outcome(check, index == 0, edge.to);
            return std::nullopt;
        default: return std::nullopt;
        }
    }

    bool is_never_taken(Block from, Edge edge) {
        if (counter_ && from == counter_->block) return false;
        // An invariant test goes one way for as long as the loop runs, so its odds are those of the whole loop.
        if (trips_.is_invariant(function_.operand(function_.terminator(from), 0)) &&
            kSeldom.exceeds(Weight(edge.probability)))
            return true;
        if (!function_.profiled_calls) return is_dead_end(function_, edge.to);
        return (survey_.entry_weight(loop_) * kNever).exceeds(survey_.weights[from] * edge.probability);
    }

    std::optional<Expectation> expect_outcome(Value check, bool outcome, Block way) {
        const Value test = function_.operand(check, 0);
        if (trips_.is_invariant(test))
            return Expectation{check, outcome ? Condition::Ne : Condition::Eq, test, function_.constant(Type::I32, 0),
                               way};
        if (function_[test].op != Op::Compare) return std::nullopt;
        const Condition condition =
            outcome ? function_[test].condition() : negated(function_[test].condition(), Type::I32);
        const Value a = function_.operand(test, 0);
        const Value b = function_.operand(test, 1);
        return if_testable(trips_.is_invariant(b) ? Expectation{check, condition, a, b, way}
                                                  : Expectation{check, mirrored(condition), b, a, way});
    }

    // A branch above a check may be there to skip the very trips on which it would fail.
    [[nodiscard]] bool is_never_skipped(Block block) const {
        if (is_on_every_trip(survey_.dominators, loop_, block)) return true;
        const Weight allowed = survey_.weights[block] + survey_.entry_weight(loop_) * kNever;
        return function_.profiled_calls && allowed / survey_.weights[loop_.header] >= 1;
    }

    std::optional<Expectation> if_testable(const Expectation& expectation) {
        const bool is_order = expectation.condition != Condition::Eq && expectation.condition != Condition::Ne;
        const bool is_testable =
            trips_.is_invariant(expectation.value) || (counter_ && is_order && trips_.is_linear(expectation.value) &&
                                                       is_never_skipped(function_[expectation.check].block));
        return is_testable && trips_.is_invariant(expectation.bound) ? std::optional(expectation) : std::nullopt;
    }

    void require(LoopPrologue& prologue, const Expectation& expectation) {
        const auto [check, condition, value, bound, way] = expectation;
        const Value start = prologue.first(value);
        const Value limit = prologue.first(bound);
        Builder& builder = prologue.builder;
        prologue.require(builder.compare(condition, start, limit));
        if (!counter_ || trips_.is_invariant(value)) return;

        if (passes_ == Value::None) passes_ = prologue.count_passes(*counter_);
        const Block block = function_[check].block;
        const bool is_past_counter = block != counter_->block && survey_.dominators.dominates(counter_->block, block);
        const bool is_signed = condition < Condition::Below;
        const Value last = prologue.after(value, builder.offset(passes_, is_past_counter ? -1 : 0), is_signed);
        if (condition != Condition::Below && condition != Condition::BelowEq) prologue.require_narrow(last, is_signed);
        prologue.require(builder.compare(condition, last,
                                         builder.unary(is_signed ? Op::SignExtend : Op::ZeroExtend, Type::I64, limit)));
    }

    LoopTrips trips_;
    LoopSurvey& survey_;
    Function& function_;
    const Loop& loop_;
    std::optional<Counter> counter_;
    llvm::SmallVector<Expectation, 8> expectations_;
    Value passes_ = Value::None;
    Block preheader_ = Block::None;
    Block fallback_ = Block::None;
    llvm::SmallVector<Block, 8> tests_;
    llvm::SmallVector<std::pair<Value, Value>, 4> early_loads_;
};

bool is_worth_a_copy(const LoopSurvey& survey, const Loop& loop) {
    const Function& function = survey.function;
    const Weight trips = survey.weights[loop.header];
    if (!is_frequent(function, trips) || !trips.exceeds(survey.entry_weight(loop) * kFewestTrips) ||
        !is_plain_inner_loop(survey, loop) || survey.spare_registers(loop).has_calls)
        return false;
    return cost_of_copying_all(function, loop.blocks) <=
           (function.profiled_calls ? kLargestLoop : kLargestUnprofiledLoop);
}

} // namespace

Changes version_loops(Function& function) {
    if (!may_have_frequent_code(function) || !may_have_loops(function)) return {};
    LoopSurvey survey(function);
    std::deque<Versioning> plans;
    for (const Loop& loop : survey.loops.all())
        if (is_worth_a_copy(survey, loop) && !plans.emplace_back(survey, loop).plan()) plans.pop_back();
    if (plans.empty()) return {};

    BlockCopier copier(function);
    for (Versioning& plan : plans) plan.make_entrance();
    for (Versioning& plan : plans) plan.build_tests();
    for (Versioning& plan : plans) plan.copy(copier);
    for (Versioning& plan : plans) plan.drop_checks();
    copier.finish();
    for (Versioning& plan : plans) plan.drop_loads();
    function.sweep();
    return change::Loops | change::Flow | change::Values | change::Guards | change::Uses;
}

} // namespace aotc
