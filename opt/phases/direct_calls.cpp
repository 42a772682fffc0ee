#include "opt/phases/direct_calls.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/type_system.h"
#include "opt/phases/program_phases.h"
#include "opt/program/hierarchy.h"

#include <algorithm>

namespace aotc {

TypeList possible_types(const Surroundings& surroundings, const TypeBound& bound) {
    if (!bound.type) return {};
    return bound.is_exact ? TypeList(bound.type) : surroundings.hierarchy.instances_of(bound.type);
}

llvm::ArrayRef<Receiver> possible_receivers(const Surroundings& surroundings, const MethodDesc* slot,
                                            const TypeBound& bound, llvm::SmallVectorImpl<Receiver>& storage) {
    const llvm::ArrayRef<Receiver> all = surroundings.reachable.receivers(slot);
    if (!bound.is_exact && bound.type == slot->owner()) return all;
    for (const TypeDesc* type : possible_types(surroundings, bound)) {
        const auto* found = std::ranges::lower_bound(all, type, ByStableHash(), &Receiver::type);
        if (found != all.end() && found->type == type) storage.push_back(*found);
    }
    return storage.empty() ? all : storage;
}

bool knows_all_receivers(const Surroundings& surroundings, const MethodDesc* slot, const TypeBound& bound) {
    if (!surroundings.reachable.is_open(slot) || bound.is_exact) return true;
    return !possible_types(surroundings, bound).empty() && !surroundings.hierarchy.is_open(bound.type);
}

Value CallChain::has_type(const TypeDesc* type) {
    Function& function = builder_.function;
    if (table_ == Value::None) table_ = builder_.method_table_of(function.operand(call_[0], 0));
    return builder_.compare(Condition::Eq, table_, function.method_table(type));
}

Value CallChain::has_target(const MethodDesc* target) {
    Function& function = builder_.function;
    const Inst& call = function[call_[0]];
    if (call.op == Op::CallIndirect)
        code_ = function.operands(call_[0]).back();
    else if (code_ == Value::None)
        code_ = builder_.emit({.op = Op::VirtualTarget, .type = Type::I64, .subject = call.subject},
                              function.operand(call_[0], 0));
    return builder_.compare(Condition::Eq, code_,
                            function.address(function.runtime->symbols.get(SymbolKind::Method, target)));
}

void CallChain::add_case(Value test, float probability, const MethodDesc* target) {
    const Block match = builder_.new_block();
    const Block other = builder_.new_block();
    builder_.branch(test, match, other, probability);
    builder_.block = match;
    done_.arrive(emit_call(target));
    builder_.block = other;
}

void CallChain::finish(const MethodDesc* target) {
    Function& function = builder_.function;
    const llvm::SmallVector<Value, 2> last = emit_call(target);
    llvm::SmallVector<Type, 2> types;
    for (const Value value : last) types.push_back(function[value].type);
    const llvm::SmallVector<Value, 2> values = done_.finish(last, types);
    if (values.empty()) function.remove(call_[0]);
    for (size_t index = 0; index < values.size(); ++index) function.replace(call_[index], values[index]);
}

// Returns the results.
llvm::SmallVector<Value, 2> CallChain::emit_call(const MethodDesc* target) {
    Function& function = builder_.function;
    llvm::SmallVector<Value, 8> arguments(function.operands(call_[0]));
    Inst call = function[call_[0]];
    if (target) {
        if (call.op == Op::CallIndirect)
            arguments.pop_back();
        else if (target->owner()->is_value_type())
            arguments[0] = builder_.offset(arguments[0], layout::kFirstField);
        call.op = Op::Call;
        call.subject = target;
    } else {
        call.flags |= kGuarded;
    }
    llvm::SmallVector<Value, 2> values{builder_.append(call, arguments)};
    for (const Value result : call_.drop_front()) values.push_back(builder_.append(function[result], values[0]));
    if (call.type == Type::Void) values.clear();
    return values;
}

} // namespace aotc
