// Tests for the targets that training saw at a virtual, interface or delegate call, and calls those directly, so that
// they can be inlined. The profile only orders the tests: each is one that holds exactly when the direct call is right.
//
// A virtual target is known by its receiver's type, which also tells the inlined code what `this` is; or, if several
// types share the calls, by the address in the vtable. Where the tests leave only one target in the whole program, no
// indirect call remains. Casts keep their meaning for the optimizer, and get their tests in lower_casts.cpp.
#include "frontend/il/supplied.h"
#include "frontend/runtime/call_shape.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/type_system.h"
#include "opt/analysis/weights.h"
#include "opt/phases/direct_calls.h"
#include "opt/phases/program_phases.h"
#include "opt/profile/site_profiles.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace aotc {
namespace {

constexpr size_t kMostCases = 4;
constexpr double kRarestCase = 1e-6;      // executions for each IL instruction of training
constexpr float kLeastProbability = 0.3F; // of a test, which the calls that fail it pay for too
constexpr float kDominantType = 0.8F;     // of a target's calls

struct Case {
    const MethodDesc* target;
    const TypeDesc* type; // null to test for the target's address
    float share;
};

using Cases = llvm::SmallVector<Case, kMostCases>;

struct Plan {
    Cases cases;
    const MethodDesc* otherwise = nullptr; // null if the indirect call must stay
};

float chance(float share, float left) { return std::min(share / std::max(left, share), 1 - kAlmostNever); }

bool catches(const Case& test, const Receiver& receiver) {
    return test.type ? test.type == receiver.type : test.target == receiver.target;
}

// The target of all the receivers that the cases miss, if there is just one.
const MethodDesc* only_other_target(llvm::ArrayRef<Receiver> receivers, llvm::ArrayRef<Case> cases) {
    const MethodDesc* only = nullptr;
    for (const Receiver& receiver : receivers) {
        if (llvm::any_of(cases, [&](const Case& test) { return catches(test, receiver); })) continue;
        if (only && only != receiver.target) return nullptr;
        only = receiver.target;
    }
    return only;
}

// One for each target, likeliest first.
Cases virtual_cases(llvm::ArrayRef<LikelyValue> likely, llvm::ArrayRef<Receiver> receivers) {
    llvm::SmallMapVector<const MethodDesc*, Case, kMostCases> commonest;
    llvm::SmallDenseMap<const MethodDesc*, float> shares;
    for (const LikelyValue& value : likely) {
        const auto* found = std::ranges::lower_bound(receivers, value.type, ByStableHash(), &Receiver::type);
        if (found == receivers.end() || found->type != value.type) continue;
        commonest.insert({found->target, {found->target, value.type, value.share}});
        shares[found->target] += value.share;
    }
    Cases cases;
    for (const auto& [target, by_type] : commonest) {
        const bool is_enough = by_type.share >= shares[target] * kDominantType || target->owner()->is_value_type();
        cases.push_back(is_enough ? by_type : Case{target, nullptr, shares[target]});
    }
    std::ranges::sort(cases, std::greater(), [](const Case& a) { return std::pair(a.share, a.target->stable_hash()); });
    return cases;
}

class Planner {
public:
    Planner(const Function& function, const Surroundings& surroundings)
        : function_(function), surroundings_(surroundings), types_(function, surroundings) {}

    std::optional<Plan> plan(Value value) {
        const Inst& inst = function_[value];
        Plan plan;
        if (is_candidate(function_, surroundings_, value))
            plan = inst.op == Op::CallVirtual ? plan_virtual(value) : plan_indirect(value);
        types_.learn_from(value);
        return plan.cases.empty() ? std::nullopt : std::optional(std::move(plan));
    }

    static bool is_candidate(const Function& function, const Surroundings& surroundings, Value value) {
        const Inst& inst = function[value];
        return (inst.op == Op::CallVirtual || inst.op == Op::CallIndirect) && !(inst.flags & kGuarded) &&
               !surroundings.sites.at(function, value).empty();
    }

private:
    Plan plan_virtual(Value call) {
        const Inst& inst = function_[call];
        llvm::SmallVector<Receiver, 8> storage;
        const TypeBound bound = types_.bound(function_.operand(call, 0), inst.block);
        const llvm::ArrayRef<Receiver> receivers = possible_receivers(surroundings_, inst.method(), bound, storage);
        Plan plan{worthwhile(virtual_cases(surroundings_.sites.at(function_, call), receivers), inst.block)};
        if (!knows_all_receivers(surroundings_, inst.method(), bound)) return plan;
        for (size_t count = 0; count <= plan.cases.size(); ++count) {
            plan.otherwise = only_other_target(receivers, llvm::ArrayRef(plan.cases).take_front(count));
            if (plan.otherwise) plan.cases.truncate(count);
        }
        return plan;
    }

    Plan plan_indirect(Value call) {
        if (function_[function_.operands(call).back()].has(effect::Floats)) return {};
        Cases cases;
        for (const LikelyValue& value : surroundings_.sites.at(function_, call))
            if (suits(call, value.method)) cases.push_back({value.method, nullptr, value.share});
        return {worthwhile(std::move(cases), function_[call].block)};
    }

    // A stale profile may name any method.
    bool suits(Value call, const MethodDesc* target) const {
        if (il::is_called_from_native(target)) return false;
        const auto type_of_value = [&](Value value) { return function_[value].type; };
        llvm::SmallVector<Type, 4> results;
        const auto& insts = function_[function_[call].block].insts;
        for (const Value* at = llvm::find(insts, call); *at == call || function_[*at].op == Op::Result; ++at)
            if (function_[*at].type != Type::Void) results.push_back(function_[*at].type);
        try {
            const CallShape shape = managed_shape(target, function_.runtime->target);
            llvm::SmallVector<Type, 4> given;
            for (const Piece piece : shape.result.pieces.value_or(Pieces())) given.push_back(type_of(piece.access));
            return results == given && std::ranges::equal(function_.operands(call).drop_back(), shape.arguments, {},
                                                          type_of_value, &CallShape::Argument::type);
        } catch (const ResolveError&) {
            return false;
        }
    }

    Cases worthwhile(Cases cases, Block block) {
        if (!weights_) weights_ = block_weights(function_);
        const auto is_frequent = [&](Weight weight) {
            const std::optional<double> calls = function_.profiled_calls;
            return calls ? *calls * weight.per_call() >= kRarestCase : !weight.is_cold();
        };
        size_t count = 0;
        for (float left = 1; count < std::min(cases.size(), kMostCases); left -= cases[count++].share)
            if (chance(cases[count].share, left) < kLeastProbability ||
                !is_frequent((*weights_)[block] * cases[count].share))
                break;
        cases.truncate(count);
        return cases;
    }

    const Function& function_;
    const Surroundings& surroundings_;
    ObjectTypes types_;
    std::optional<BlockWeights> weights_;
};

void guard(Builder& builder, InstGroup call, const Plan& plan) {
    CallChain chain(builder, call);
    float left = 1;
    for (const auto& [target, type, share] : plan.cases) {
        chain.add_case(type ? chain.has_type(type) : chain.has_target(target), chance(share, left), target);
        left -= share;
    }
    chain.finish(plan.otherwise);
}

bool has_candidate(const Function& function, const Surroundings& surroundings) {
    for (const Block block : function.all_blocks())
        for (const Value value : function[block].insts)
            if (Planner::is_candidate(function, surroundings, value)) return true;
    return false;
}

} // namespace

Changes guard_calls(Function& function, const Surroundings& surroundings) {
    if (!has_candidate(function, surroundings)) return {};
    Planner planner(function, surroundings);
    if (!decide_then_expand(function, [&](Value value) { return planner.plan(value); }, guard)) return {};
    function.sweep();
    return change::Calls | change::Flow | change::Types | change::Values;
}

} // namespace aotc
