// Loop-invariant code motion, from inner loops outward. What may move depends on where it stands:
//  - a pure instruction, from any block that runs more often than the loop is entered;
//  - one that stays below guards, if no guard or branch that remains in the loop precedes it, or if it is a load that
//    cannot go wrong;
//  - a guard, if nothing that remains in the loop and could be noticed precedes it.
// Cheap instructions move only while there seem to be registers for them.
#include "opt/phases/phases.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/types/casting.h"
#include "frontend/types/field_desc.h"
#include "frontend/types/method_desc.h"
#include "opt/analysis/aliasing.h"
#include "opt/analysis/loop_shape.h"
#include "opt/analysis/prover.h"
#include "opt/analysis/weights.h"
#include "opt/ir/builder.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <array>

namespace aotc {
namespace {

constexpr unsigned kMostPasses = 4;      // each takes an instruction out of one loop
constexpr double kWarmShare = 0.1;       // of the trips: a rarer block keeps its instructions
constexpr double kHotShare = 0.5;        // a commoner one is the loop's hot path
constexpr int kRegisters = 11;           // of each class, less a few for temporaries
constexpr int kRegistersOverCalls = 5;   // integer ones; floats do not outlive a call
constexpr unsigned kFarthestWitness = 8; // dominators searched for an access that shows an object's class

struct Hoisting {
    Block header;
    llvm::SmallVector<Block, 2> entries;
    llvm::SmallVector<Value, 8> values;
    llvm::SmallVector<Value, 4> speculated;
};

// The analyses of one pass, in which all loops are planned before any is changed.
struct Survey {
    explicit Survey(Function& function)
        : function(function), dominators(function), loops(function, dominators), aliasing(function) {}

    Prover& prover() { return lazy_prover ? *lazy_prover : lazy_prover.emplace(function, dominators); }

    Function& function;
    const Dominators dominators;
    const Loops loops;
    const Aliasing aliasing;
    BlockWeights weights;
    std::optional<Prover> lazy_prover;
};

class LoopPlanner {
public:
    LoopPlanner(Survey& survey, const Loop& loop)
        : survey_(survey), function_(survey.function), loop_(loop),
          plan_{loop.header, entries_of(function_, survey.loops, loop)} {}

    Hoisting run() {
        find_class_initializers();
        if (!plan_.values.empty()) return plan_; // they hide the other invariants until the next pass
        find_movable();
        if (!movable_.empty()) choose();
        return plan_;
    }

private:
    bool runs_on_share(Block block, double share) const {
        return survey_.weights[block].exceeds(survey_.weights[loop_.header] * share);
    }
    bool is_outside(Value value) const { return !survey_.loops.contains(loop_, function_[value].block); }

    // ECMA-335 I.8.9.5 lets the constructor of a beforefieldinit type run at any time before the first access.
    void find_class_initializers() {
        for (const Block block : loop_.blocks) {
            if (function_[block].region != function_[loop_.header].region || !runs_on_share(block, kHotShare)) continue;
            for (const Value value : function_[block].insts)
                if (function_[value].op == Op::InitClass && function_[value].type_desc()->is_before_field_init())
                    plan_.values.push_back(value);
        }
    }

    void find_movable() {
        const WriteSet writes = survey_.aliasing.writes_of(loop_);
        const Weight entering = flow_into(function_, survey_.weights, loop_.header, plan_.entries);
        const auto is_invariant = [&](Value value) { return is_outside(value) || movable_.contains(value); };
        for (const Block block : loop_.blocks) {
            if (survey_.loops.innermost(block) != &loop_) continue;
            if (!survey_.weights[block].exceeds(entering) || !runs_on_share(block, kWarmShare)) continue;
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
        const Inst& inst = function_[value];
        if (inst.op != Op::Load) return inst.op == Op::ThreadStatics;
        const Value base = function_.operand(value, 0);
        const Op origin = function_[base].op;
        if (origin == Op::SlotAddress) return true;
        if (inst.place == Place::Static)
            return origin == Op::Address || origin == Op::GcStatics || origin == Op::ThreadStatics;
        if (function_[base].type != Type::Ref || (inst.place != Place::Field && inst.place != Place::Immutable))
            return false;

        // Every object has these bytes, though only the right class has a reference in them.
        const bool is_in_any_object =
            !is_gc(inst.type) && inst.number >= 0 && inst.number + size_of(inst.access()) <= layout::kArrayElements;
        if (inst.place == Place::Immutable) return is_in_any_object && is_not_null(base);
        return (is_in_any_object || (inst.field() && is_known_instance(base, inst.field()->owner()))) &&
               is_not_null(base);
    }

    bool is_not_null(Value object) {
        const auto checks = [&](Value value) {
            return function_[value].op == Op::CheckNull && function_.operand(value, 0) == object;
        };
        return llvm::any_of(movable_, checks) ||
               (is_outside(object) && survey_.prover().truth(object, {loop_.header}) == true);
    }

    // It is `this`, or a field of the class is sure to have been accessed through it before the loop.
    bool is_known_instance(Value object, const TypeDesc* type) const {
        const MethodDesc* method = function_.method;
        if (function_[object].op == Op::Param && function_[object].number == 0 && method && !method->is_static())
            if (derives_from(method->owner(), type)) return true;
        const auto is_witness = [&](Value value) {
            const Inst& inst = function_[value];
            return inst.place == Place::Field && (inst.op == Op::Load || inst.op == Op::Store) && inst.field() &&
                   function_.operand(value, 0) == object && inst.field()->owner() == type;
        };
        Block block = survey_.dominators.parent(loop_.header);
        for (unsigned steps = 0; block != Block::None && steps < kFarthestWitness; ++steps) {
            if (llvm::any_of(function_[block].insts, is_witness)) return true;
            block = survey_.dominators.parent(block);
        }
        return false;
    }

    // Of the integer and the floating class, after the loop's phis and the values that it takes from outside.
    std::array<int, 2> spare_registers() {
        std::array spare{kRegisters, kRegisters};
        llvm::SmallDenseSet<Value, 16> held;
        for (const Value phi : function_.phis(loop_.header)) held.insert(phi);
        for (const Block block : loop_.blocks) {
            if (!runs_on_share(block, kWarmShare)) continue;
            for (const Value value : function_[block].insts) {
                has_calls_ |= is_call(function_[value].op);
                if (function_[value].op == Op::Phi) continue;
                for (const Value operand : function_.operands(value))
                    if (!function_[operand].has(effect::Floats) && is_outside(operand)) held.insert(operand);
            }
        }
        if (has_calls_) spare = {kRegistersOverCalls, 0};
        for (const Value value : held) --spare[uses_float_register(function_[value].type)];
        return spare;
    }

    // Whether it costs at least as much as reloading its value from the stack would.
    bool is_worth_a_spill(const Inst& inst) const {
        if (inst.op == Op::Load) return !has_calls_;
        return inst.has(effect::Throws | effect::Abstract) || is_float(inst.type) ||
               (inst.op >= Op::Div && inst.op <= Op::URem);
    }

    // From users to operands, so that a chain of instructions counts as the one register that its result takes.
    void choose() {
        std::array<int, 2> spare = spare_registers();
        llvm::SmallDenseSet<Value, 16> needed;
        for (const Value value : llvm::reverse(movable_)) {
            const Inst& inst = function_[value];
            if (!needed.contains(value)) {
                int& registers = spare[uses_float_register(inst.type)];
                const bool fuses_with_branch = inst.op >= Op::Compare && inst.op <= Op::UMulOverflows;
                if (fuses_with_branch || (registers <= 0 && !is_worth_a_spill(inst))) continue;
                registers -= inst.type != Type::Void;
            }
            plan_.values.push_back(value);
            for (const Value operand : function_.operands(value)) needed.insert(operand);
        }
        std::ranges::reverse(plan_.values);
    }

    Survey& survey_;
    Function& function_;
    const Loop& loop_;
    Hoisting plan_;
    llvm::SmallSetVector<Value, 16> movable_;
    bool has_calls_ = false;
};

// A block in the header's region that only jumps to it, and through which the loop is always entered.
Block make_preheader(Function& function, Block header, llvm::ArrayRef<Block> entries) {
    if (entries.size() == 1) {
        const Block from = entries.front();
        const bool serves =
            function[function.terminator(from)].op == Op::Jump && function[from].region == function[header].region;
        return serves ? from : function.split_edge(from, header);
    }
    const Block preheader = function.add_block(function[header].region);
    for (const Value phi : function.phis(header)) {
        const Value merged = function.add_phi(preheader, function[phi].type);
        for (const Block from : entries)
            function.add_operand(merged, function.operand(phi, function.predecessor_index(header, from)));
        function.add_operand(phi, merged);
    }
    Builder(function, preheader).jump(header);
    for (const Block from : entries) function.redirect_edge(from, header, preheader);
    return preheader;
}

void carry_out(Function& function, const Hoisting& plan) {
    const Block preheader = make_preheader(function, plan.header, plan.entries);
    llvm::SmallSetVector<Block, 4> sources;
    for (const Value value : plan.values) sources.insert(std::exchange(function[value].block, preheader));
    for (const Block block : sources)
        llvm::erase_if(function[block].insts, [&](Value value) { return function[value].block != block; });
    auto& insts = function[preheader].insts;
    insts.insert(insts.end() - 1, plan.values.begin(), plan.values.end());
    // The flag may have rested on a test that no longer comes first.
    for (const Value value : plan.speculated)
        if (function[value].block == preheader) function[value].flags &= ~kNotNull;
}

bool hoist_once(Function& function) {
    Survey survey(function);
    if (survey.loops.all().empty()) return false;
    survey.weights = block_weights(function);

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

bool hoist_invariants(Function& function) {
    if (!may_have_loops(function)) return false;
    unsigned passes = 0;
    while (passes < kMostPasses && hoist_once(function)) ++passes;
    return passes != 0;
}

} // namespace aotc
