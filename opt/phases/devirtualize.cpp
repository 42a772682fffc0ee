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
#include "opt/phases/devirtualize_types.h"
#include "opt/phases/expand.h"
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
        : function_(function), surroundings_(surroundings), types_(function) {}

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

    // Empty if nothing is known. A bound without instances is taken for a pun rather than for dead code.
    TypeSet possible_types(const TypeBound& bound) const {
        if (!bound.type) return {};
        return bound.is_exact ? TypeSet(bound.type) : surroundings_.hierarchy.instances_of(bound.type);
    }

    bool is_cold(Block block) {
        if (!weights_) weights_ = block_weights(function_);
        return (*weights_)[block].is_cold();
    }

    std::optional<Decision> decide_dispatch(Value value) {
        const Inst& inst = function_[value];
        const llvm::ArrayRef<Receiver> all = surroundings_.reachable.receivers(inst.method());
        if (all.empty()) return Decision{Decision::Kind::NoReceiver};

        const TypeBound bound = bound_of_operand(value, 0);
        llvm::SmallVector<Receiver, 8> within_bound;
        if (bound.is_exact || bound.type != inst.method()->owner()) {
            for (const TypeDesc* type : possible_types(bound)) {
                const auto* found = std::ranges::lower_bound(all, type, ByStableHash(), &Receiver::type);
                if (found != all.end() && found->type == type) within_bound.push_back(*found);
            }
        }
        const bool may_test = inst.op == Op::CallVirtual && surroundings_.effort >= Effort::Normal;
        std::optional<Decision> plan =
            plan_dispatch(within_bound.empty() ? all : within_bound, may_test ? kMostTypeTests : 0);
        if (plan && !plan->exceptions.empty() && is_cold(inst.block)) return std::nullopt;
        return plan;
    }

    bool always_fits(const TypeBound& bound, const TypeDesc* target) const {
        if (target->is_object() || bound.type == target) return true;
        const TypeSet possible = possible_types(bound);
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
        const TypeSet possible = possible_types(bound);
        if (is_closed(bound) && !possible.empty() &&
            llvm::none_of(possible, [&](const TypeDesc* type) { return can_cast(type, target); }))
            return Decision{Decision::Kind::NeverFits};
        return std::nullopt;
    }

    std::optional<Decision> decide_array_store(Value value) {
        const TypeBound array = bound_of_operand(value, 0);
        if (!array.type || !array.type->is_array()) return std::nullopt;
        const TypeBound object = bound_of_operand(value, 1);
        const TypeSet arrays = possible_types(array);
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
        if (!is_closed(bound) || possible_types(bound).size() != 1) return std::nullopt;
        return Decision{.kind = Decision::Kind::KnownTable, .type = possible_types(bound)[0]};
    }

    const Function& function_;
    const Surroundings& surroundings_;
    ObjectTypes types_;
    std::optional<BlockWeights> weights_;
};

Value type_address(Function& function, SymbolKind kind, const TypeDesc* type) {
    return function.address(function.runtime->symbols.get(kind, type));
}

// The values of a direct call of `target` in the place of `call`.
llvm::SmallVector<Value, 2> call_directly(Builder& builder, InstGroup call, const MethodDesc* target) {
    Function& function = builder.function;
    llvm::SmallVector<Value, 8> arguments(function.operands(call[0]));
    if (target->owner()->is_value_type()) arguments[0] = builder.offset(arguments[0], layout::kFirstField);
    Inst direct = function[call[0]];
    direct.op = Op::Call;
    direct.subject = target;
    llvm::SmallVector<Value, 2> values{builder.append(direct, arguments)};
    for (const Value result : call.drop_front()) values.push_back(builder.append(function[result], values[0]));
    if (direct.type == Type::Void) values.clear();
    return values;
}

void dispatch(Builder& builder, InstGroup call, const Decision& plan) {
    Function& function = builder.function;
    Join done(builder);
    const Value table = plan.exceptions.empty() ? Value::None : builder.method_table_of(function.operand(call[0], 0));
    size_t choices = plan.exceptions.size() + 1;
    for (const Receiver& receiver : plan.exceptions) {
        const Block match = builder.new_block();
        const Block other = builder.new_block();
        const Value expected = type_address(function, SymbolKind::MethodTable, receiver.type);
        builder.branch(builder.compare(Condition::Eq, table, expected), match, other, 1 / float(choices--));
        builder.block = match;
        done.arrive(call_directly(builder, call, receiver.target));
        builder.block = other;
    }
    const llvm::SmallVector<Value, 2> last = call_directly(builder, call, plan.target);
    llvm::SmallVector<Type, 2> types;
    for (const Value value : last) types.push_back(function[value].type);
    const llvm::SmallVector<Value, 2> values = done.finish(last, types);
    if (values.empty()) function.remove(call[0]);
    for (size_t index = 0; index < values.size(); ++index) function.replace(call[index], values[index]);
}

void apply(Builder& builder, InstGroup group, const Decision& decision) {
    Function& function = builder.function;
    const Value value = group[0];
    const Op op = function[value].op;
    switch (decision.kind) {
    case Decision::Kind::Dispatch:
        if (op == Op::CallVirtual) return dispatch(builder, group, decision);
        return function.replace(value, function.address(entry_for_object(function.runtime->symbols, decision.target)));
    case Decision::Kind::NoReceiver: return end_unreachable(builder);
    case Decision::Kind::AlwaysFits:
        if (op != Op::IsInstance) return function.remove(value);
        return function.replace(value, builder.compare(Condition::Ne, function.operand(value, 0), builder.null()));
    case Decision::Kind::NeverFits: return function.replace(value, builder.i32(0));
    case Decision::Kind::KnownTable: // the object may be optimized away, and a copy of it still be made
        return function.replace(value, type_address(function, SymbolKind::Constructible, decision.type));
    }
}

} // namespace

bool devirtualize(Function& function, const Surroundings& surroundings) {
    llvm::SmallDenseMap<uint32_t, Decision> decisions;
    llvm::SmallVector<Block, 8> blocks;
    Analysis analysis(function, surroundings);
    for (const Block block : function.reverse_post_order()) {
        const size_t decided_before = decisions.size();
        for (const Value value : function[block].insts)
            if (std::optional<Decision> decision = analysis.decide(value))
                decisions.try_emplace(index_of(value), std::move(*decision));
        if (decisions.size() != decided_before) blocks.push_back(block);
    }
    if (decisions.empty()) return false;

    for (const Block block : blocks) {
        expand_block(function, block, [&](Builder& builder, InstGroup group) {
            const auto found = decisions.find(index_of(group[0]));
            if (found != decisions.end()) apply(builder, group, found->second);
        });
    }
    function.remove_unreachable_blocks();
    function.sweep();
    return true;
}

} // namespace aotc
