#include "opt/phases/devirtualize_types.h"

#include "frontend/runtime/call_shape.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/casting.h"
#include "frontend/types/type_system.h"
#include "opt/ir/known.h"
#include "opt/phases/program_phases.h"
#include "opt/program/field_types.h"
#include "opt/program/value_facts.h"

namespace aotc {
namespace {

constexpr unsigned kMostDepth = 3;

// The class library passes delegates off as other delegates, and nothing checks what a variable of an interface type
// holds, so those declarations prove nothing. A placeholder means another type in each method that is inlined.
TypeBound declared(const TypeDesc* type) {
    const bool is_trusted =
        type && type->is_reference_type() && !type->is_object() && !type->is_interface() && !type->is_delegate();
    return {is_trusted && !type->is_canonical() ? type : nullptr};
}

const TypeDesc* declared_result_type(const MethodDesc* method) {
    return method->owner()->is("System.Runtime.CompilerServices", "Unsafe") ? nullptr : method->signature().result;
}

bool is_narrower(const TypeDesc* type, const TypeDesc* than) {
    return !than || than->is_interface() || (!type->is_interface() && derives_from(type, than));
}

} // namespace

void ObjectTypes::learn_from(Value value) {
    const Inst& inst = function_[value];
    const auto record = [&](Value test, Block block) {
        const TypeDesc* type = function_[test].type_desc();
        if (!type->is_nullable()) casts_[index_of(function_.operand(test, 0))].push_back({block, type});
    };
    if (inst.op == Op::CheckCast) record(value, inst.block);
    if (inst.op != Op::Branch || function_[function_.operand(value, 0)].op != Op::IsInstance) return;
    const Block if_true = function_[inst.block].successors[0].to;
    if (function_[if_true].predecessors.size() == 1) record(function_.operand(value, 0), if_true);
}

TypeBound ObjectTypes::bound(Value object, Block where) {
    TypeBound bound = from_definition(object, 0);
    const auto casts = casts_.find(index_of(object));
    if (bound.is_exact || casts == casts_.end()) return bound;
    if (!dominators_) dominators_.emplace(function_);
    for (const Cast cast : casts->second)
        if (dominators_->dominates(cast.block, where) && is_narrower(cast.type, bound.type)) bound.type = cast.type;
    return bound;
}

TypeBound ObjectTypes::from_definition(Value object, unsigned depth) const {
    if (const TypeDesc* type = exact_type(function_, object)) return {type, true};
    if (const ValueFacts* facts = facts_from_outside(function_, object, surroundings_); facts && facts->exact_type)
        return {facts->exact_type, true};
    const Inst& inst = function_[object];
    switch (inst.op) {
    case Op::Param: return declared(declared_parameter_type(inst.number));
    case Op::Call:
    case Op::CallVirtual: return declared(declared_result_type(inst.method()));
    case Op::HandlerEntry: return declared(inst.type_desc());
    case Op::Load:
        if (const TypeDesc* type = surroundings_.field_types.of(inst.field())) return {type, true};
        if (inst.field()) return declared(inst.field()->type());
        return inst.place == Place::Element ? of_element(function_.operand(object, 0), depth) : TypeBound();
    case Op::Phi: return common_bound(function_.operands(object), depth);
    case Op::Select: {
        const llvm::ArrayRef<Value> operands = function_.operands(object);
        const Inst& test = function_[operands[0]];
        const bool is_cast = test.op == Op::IsInstance && function_.operand(operands[0], 0) == operands[1] &&
                             is_null(function_, operands[2]) && !test.type_desc()->is_nullable();
        return is_cast ? TypeBound{test.type_desc()} : common_bound(operands.drop_front(), depth);
    }
    default: return {};
    }
}

TypeBound ObjectTypes::common_bound(llvm::ArrayRef<Value> objects, unsigned depth) const {
    constexpr size_t kMostObjects = 4;
    if (depth >= kMostDepth || objects.size() > kMostObjects) return {};
    TypeBound common;
    for (const Value object : objects) {
        if (is_null(function_, object)) continue;
        const TypeBound bound = from_definition(object, depth + 1);
        if (!bound.type || (common.type && common.type != bound.type)) return {};
        common = {bound.type, bound.is_exact && (!common.type || common.is_exact)};
    }
    return common;
}

TypeBound ObjectTypes::of_element(Value address, unsigned depth) const {
    while (function_[address].op == Op::Add) address = function_.operand(address, 0);
    if (depth >= kMostDepth || function_[address].type != Type::Ref) return {};
    const TypeDesc* array = from_definition(address, depth + 1).type;
    return array && array->is_vector() ? declared(array->element()) : TypeBound();
}

const TypeDesc* ObjectTypes::declared_parameter_type(size_t index) const {
    const MethodDesc* method = function_.method;
    const TypeDesc* owner = method->owner();
    // Array<T> runs on arrays, and covariance lets any object in as a T. Synthetic methods make no promise.
    if (owner->definition() == method->system().well_known(WellKnown::ArrayOfT) || method->is_synthetic() ||
        owner->is_array())
        return nullptr;

    if (index == 0 && !method->is_static() && !owner->is_value_type()) return owner;
    const CallShape shape = managed_shape(method, function_.runtime->target);
    return shape.parameters[shape.arguments[index].parameter].type; // a struct, if the value is one of its pieces
}

} // namespace aotc
