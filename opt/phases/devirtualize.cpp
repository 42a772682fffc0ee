// Uses the list of constructed types to take the dynamism out of virtual calls and casts.
//
// The types that an object can have are those constructed within its bound (devirtualize_types.h). A call on which they
// all agree becomes direct. If all but one or two agree and the call is not cold, those are tested for, and no indirect
// call remains. A cast on which they agree is decided. All questions are asked first, and the function changed after.
#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/casting.h"
#include "frontend/types/type_system.h"
#include "opt/analysis/weights.h"
#include "opt/ir/known.h"
#include "opt/phases/direct_calls.h"
#include "opt/phases/program_phases.h"
#include "opt/program/dispatch_tables.h"
#include "opt/program/hierarchy.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace aotc {
namespace {

constexpr size_t kMostTypeTests = 2;

struct Decision {
    enum class Kind : uint8_t { Dispatch, NoReceiver, AlwaysFits, NeverFits, KnownTable };

    Kind kind;
    const TypeDesc* type = nullptr;            // of KnownTable
    const MethodDesc* target = nullptr;        // of Dispatch: for all objects...
    llvm::SmallVector<Receiver, 2> exceptions; // ...but these
};

// Nothing if more than `most_exceptions` receivers differ from the commonest target.
std::optional<Decision> plan_dispatch(llvm::ArrayRef<Receiver> receivers, size_t most_exceptions) {
    // If there is a plan, its target is that of one of the first few receivers.
    std::optional<Decision> best;
    for (const Receiver& candidate : receivers.take_front(most_exceptions + 1)) {
        Decision plan{.kind = Decision::Kind::Dispatch, .target = candidate.target};
        for (const Receiver& receiver : receivers) {
            if (receiver.target != plan.target) plan.exceptions.push_back(receiver);
            if (plan.exceptions.size() > most_exceptions) break;
        }
        if (plan.exceptions.size() > most_exceptions) continue;
        if (plan.exceptions.empty()) return plan;
        most_exceptions = plan.exceptions.size() - 1;
        best = std::move(plan);
    }
    return best;
}

class Analysis {
public:
    Analysis(const Function& function, const Surroundings& surroundings)
        : function_(function), surroundings_(surroundings), types_(function, surroundings) {}

    std::optional<Decision> decide(Value value) {
        std::optional<Decision> decision = decide_by_op(value);
        types_.learn_from(value);
        return decision;
    }

private:
    using TypeSet = llvm::ArrayRef<const TypeDesc*>;

    std::optional<Decision> decide_by_op(Value value) {
        const Inst& inst = function_[value];
        switch (inst.op) {
        case Op::CallVirtual:
        case Op::VirtualTarget: return decide_dispatch(value);
        case Op::IsInstance:
        case Op::CheckCast: return decide_cast(value);
        case Op::CheckArrayStore: return decide_array_store(value);
        case Op::Load: return decide_table_load(value);
        default: return std::nullopt;
        }
    }

    TypeBound bound_of_operand(Value user, size_t index) {
        return types_.bound(function_.operand(user, index), function_[user].block);
    }

    bool is_cold(Block block) {
        if (!weights_) weights_ = block_weights(function_);
        return (*weights_)[block].is_cold();
    }

    std::optional<Decision> decide_dispatch(Value value) {
        const Inst& inst = function_[value];
        const TypeBound bound = bound_of_operand(value, 0);
        if (!knows_all_receivers(surroundings_, inst.method(), bound)) return std::nullopt;
        llvm::SmallVector<Receiver, 8> storage;
        const llvm::ArrayRef<Receiver> receivers = possible_receivers(surroundings_, inst.method(), bound, storage);
        if (receivers.empty()) return Decision{Decision::Kind::NoReceiver};
        const bool may_test =
            inst.op == Op::CallVirtual && !(inst.flags & kGuarded) && surroundings_.effort >= Effort::Normal;
        std::optional<Decision> plan = plan_dispatch(receivers, may_test ? kMostTypeTests : 0);
        if (plan && !plan->exceptions.empty() && is_cold(inst.block)) return std::nullopt;
        return plan;
    }

    bool always_fits(const TypeBound& bound, const TypeDesc* target) const {
        if (target->is_object() || bound.type == target) return true;
        const TypeSet possible = possible_types(surroundings_, bound);
        return is_closed(bound) && !possible.empty() &&
               llvm::all_of(possible, [&](const TypeDesc* type) { return can_cast(type, target); });
    }

    // Whether the bound is sure enough to decide a cast: arrays are punned freely, and reflection makes more of them.
    static bool is_closed(const TypeBound& bound) {
        if (!bound.type) return false;
        return bound.is_exact || (!has_lenient_casts(bound.type) && !bound.type->is("System", "Array"));
    }

    std::optional<Decision> decide_cast(Value value) {
        const TypeDesc* target = function_[value].type_desc();
        if (target->is_nullable()) return std::nullopt;
        const TypeBound bound = bound_of_operand(value, 0);
        if (always_fits(bound, target)) return Decision{Decision::Kind::AlwaysFits};
        if (function_[value].op != Op::IsInstance) return std::nullopt;

        if (!has_lenient_casts(target) && surroundings_.hierarchy.instances_of(target).empty())
            return Decision{Decision::Kind::NeverFits};
        const TypeSet possible = possible_types(surroundings_, bound);
        if (is_closed(bound) && !possible.empty() &&
            llvm::all_of(possible, [&](const TypeDesc* type) { return aotc::decide_cast(type, target) == false; }))
            return Decision{Decision::Kind::NeverFits};
        return std::nullopt;
    }

    std::optional<Decision> decide_array_store(Value value) {
        const TypeBound array = bound_of_operand(value, 0);
        if (const TypeDesc* element = function_[value].type_desc()) { // of which the object is known to be one
            const TypeBound declared{element->vector_type()};
            if (possible_types(surroundings_, array.is_exact ? array : declared) == TypeSet(declared.type))
                return Decision{Decision::Kind::AlwaysFits};
        }
        if (!array.type || !array.type->is_array()) return std::nullopt;
        const TypeBound object = bound_of_operand(value, 1);
        const TypeSet arrays = possible_types(surroundings_, array);
        if (arrays.empty() ||
            !llvm::all_of(arrays, [&](const TypeDesc* type) { return always_fits(object, type->element()); }))
            return std::nullopt;
        return Decision{Decision::Kind::AlwaysFits};
    }

    std::optional<Decision> decide_table_load(Value value) {
        const Inst& inst = function_[value];
        if (inst.place != Place::Immutable || inst.number != layout::kMethodTable || inst.access() != Access::I64 ||
            function_[function_.operand(value, 0)].type != Type::Ref)
            return std::nullopt;
        const TypeBound bound = bound_of_operand(value, 0);
        if (!is_closed(bound) || possible_types(surroundings_, bound).size() != 1) return std::nullopt;
        return Decision{.kind = Decision::Kind::KnownTable, .type = possible_types(surroundings_, bound)[0]};
    }

    const Function& function_;
    const Surroundings& surroundings_;
    ObjectTypes types_;
    std::optional<BlockWeights> weights_;
};

void dispatch(Builder& builder, InstGroup call, const Decision& plan) {
    CallChain chain(builder, call);
    size_t choices = plan.exceptions.size() + 1;
    for (const Receiver& receiver : plan.exceptions)
        chain.add_case(chain.has_type(receiver.type), 1 / float(choices--), receiver.target);
    chain.finish(plan.target);
}

void apply(Builder& builder, InstGroup group, const Decision& decision) {
    Function& function = builder.function;
    const Value value = group[0];
    const Op op = function[value].op;
    switch (decision.kind) {
    case Decision::Kind::Dispatch:
        if (op == Op::CallVirtual) return dispatch(builder, group, decision);
        return function.replace(value, function.address(entry_for_object(function.runtime->symbols, decision.target)));
    case Decision::Kind::NoReceiver: return builder.end_unreachable();
    case Decision::Kind::AlwaysFits:
        if (op != Op::IsInstance) return function.remove(value);
        return function.replace(value, builder.compare(Condition::Ne, function.operand(value, 0), builder.null()));
    case Decision::Kind::NeverFits: return function.replace(value, builder.i32(0));
    case Decision::Kind::KnownTable: // the object may be optimized away, and a copy of it still be made
        return function.replace(value, function.address(SymbolKind::Constructible, decision.type));
    }
}

} // namespace

Changes devirtualize(Function& function, const Surroundings& surroundings) {
    Analysis analysis(function, surroundings);
    Changes changes = change::Flow | change::Values | change::Uses;
    const auto expand = [&](Builder& builder, InstGroup group, const Decision& decision) {
        changes |= function[group[0]].op == Op::CallVirtual ? change::Calls : change::Constants | change::Guards;
        apply(builder, group, decision);
    };
    if (!decide_then_expand(function, [&](Value value) { return analysis.decide(value); }, expand)) return {};
    function.remove_unreachable_blocks();
    function.sweep();
    return changes;
}

} // namespace aotc
