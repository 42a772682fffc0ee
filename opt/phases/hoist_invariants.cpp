// Loop-invariant code motion, from inner loops outward. What may move depends on where it stands:
//  - a pure instruction, from any block that runs more often than the loop is entered;
//  - one that stays below guards, if no guard or branch that remains in the loop precedes it, or if it is a load that
//    cannot go wrong;
//  - a guard, if nothing that remains in the loop and could be noticed precedes it.
// Cheap instructions move only while there seem to be registers for them.
#include "opt/phases/phases.h"

#include "frontend/types/type_desc.h"
#include "opt/phases/loop_survey.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <algorithm>

namespace aotc {
namespace {

constexpr unsigned kMostPasses = 4; // each takes an instruction out of one loop

struct Hoisting {
    Block header;
    llvm::SmallVector<Block, 2> entries;
    llvm::SmallVector<Value, 8> values;
    llvm::SmallVector<Value, 4> speculated;
};

class LoopPlanner {
public:
    LoopPlanner(LoopSurvey& survey, const Loop& loop)
        : survey_(survey), function_(survey.function), loop_(loop), plan_{loop.header, survey.entries(loop)} {}

    Hoisting run() {
        find_class_initializers();
        if (!plan_.values.empty()) return plan_; // they hide the other invariants until the next pass
        find_movable();
        if (!movable_.empty()) choose();
        return plan_;
    }

private:
    // ECMA-335 I.8.9.5 lets the constructor of a beforefieldinit type run at any time before the first access.
    void find_class_initializers() {
        for (const Block block : loop_.blocks) {
            if (function_[block].region != function_[loop_.header].region ||
                !survey_.runs_on_share(loop_, block, LoopSurvey::kHot))
                continue;
            for (const Value value : function_[block].insts)
                if (function_[value].op == Op::InitClass && function_[value].type_desc()->is_before_field_init())
                    plan_.values.push_back(value);
        }
    }

    void find_movable() {
        const WriteSet writes = survey_.aliasing.writes_of(loop_);
        const Weight entering = survey_.entry_weight(loop_);
        const auto is_invariant = [&](Value value) {
            return survey_.is_outside(loop_, value) || movable_.contains(value);
        };
        for (const Block block : loop_.blocks) {
            if (survey_.loops.innermost(block) != &loop_) continue;
            if (!survey_.weights[block].exceeds(entering) || !survey_.runs_on_share(loop_, block, LoopSurvey::kWarm))
                continue;
            bool is_guarded = block != loop_.header;
            bool follows_effect = is_guarded;
            for (const Value value : function_[block].insts) {
                const Inst& inst = function_[value];
                if (llvm::all_of(function_.operands(value), is_invariant) &&
                    survey_.aliasing.repeats_alike(value, writes)) {
                    const bool stays =
                        inst.has(effect::Throws) ? follows_effect : is_guarded && inst.has(effect::StaysBelowGuards);
                    if (!stays || cannot_go_wrong(value)) {
                        if (is_guarded) plan_.speculated.push_back(value);
                        movable_.insert(value);
                        continue;
                    }
                }
                is_guarded |= inst.has(effect::Throws);
                follows_effect |=
                    inst.has(effect::Throws | effect::Writes | effect::Orders | effect::Observable | effect::Allocates);
            }
        }
    }

    // Whether it may run before the loop, even if the loop would never have reached it.
    bool cannot_go_wrong(Value value) {
        if (function_[value].op != Op::Load) return function_[value].op == Op::ThreadStatics;
        const auto checks_base = [&](Value guard) {
            return function_[guard].op == Op::CheckNull && function_.operand(guard, 0) == function_.operand(value, 0);
        };
        return survey_.can_load_early(loop_, value, llvm::any_of(movable_, checks_base));
    }

    // Whether it costs at least as much as reloading its value from the stack would.
    static bool is_worth_a_spill(const Inst& inst, bool has_calls) {
        if (inst.op == Op::Load) return !has_calls;
        return inst.has(effect::Throws | effect::Abstract) || is_float(inst.type) ||
               (inst.op >= Op::Div && inst.op <= Op::URem);
    }

    // From users to operands, so that a chain of instructions counts as the one register that its result takes.
    void choose() {
        SpareRegisters spare = survey_.spare_registers(loop_);
        llvm::SmallDenseSet<Value, 16> needed;
        for (const Value value : llvm::reverse(movable_)) {
            const Inst& inst = function_[value];
            if (!needed.contains(value)) {
                int& registers = spare[inst.type];
                const bool fuses_with_branch = inst.op >= Op::Compare && inst.op <= Op::UMulOverflows;
                if (fuses_with_branch || (registers <= 0 && !is_worth_a_spill(inst, spare.has_calls))) continue;
                registers -= inst.type != Type::Void;
            }
            plan_.values.push_back(value);
            for (const Value operand : function_.operands(value)) needed.insert(operand);
        }
        std::ranges::reverse(plan_.values);
    }

    LoopSurvey& survey_;
    Function& function_;
    const Loop& loop_;
    Hoisting plan_;
    llvm::SmallSetVector<Value, 16> movable_;
};

void carry_out(Function& function, const Hoisting& plan) {
    const Block preheader = make_preheader(function, plan.header, plan.entries);
    llvm::SmallSetVector<Block, 4> sources;
    for (const Value value : plan.values) sources.insert(std::exchange(function[value].block, preheader));
    for (const Block block : sources)
        llvm::erase_if(function[block].insts, [&](Value value) { return function[value].block != block; });
    auto& insts = function[preheader].insts;
    insts.insert(insts.end() - 1, plan.values.begin(), plan.values.end());
    for (const Value value : plan.speculated)
        if (function[value].block == preheader) forget_claims(function[value]);
}

bool hoist_once(Function& function) {
    LoopSurvey survey(function);
    llvm::SmallVector<Hoisting, 4> plans;
    llvm::SmallDenseSet<const Loop*, 4> waiting; // for what an inner loop is about to give them
    for (const Loop& loop : survey.loops.all()) {
        if (!waiting.contains(&loop)) {
            Hoisting plan = LoopPlanner(survey, loop).run();
            if (plan.values.empty()) continue;
            plans.push_back(std::move(plan));
        }
        waiting.insert(loop.parent);
    }
    for (const Hoisting& plan : plans) carry_out(function, plan);
    return !plans.empty();
}

} // namespace

Changes hoist_invariants(Function& function) {
    if (!may_have_loops(function)) return {};
    unsigned passes = 0;
    while (passes < kMostPasses && hoist_once(function)) ++passes;
    return change::Loops.when(passes != 0);
}

} // namespace aotc
