#include "opt/program/field_uses.h"

#include "frontend/types/type_system.h"
#include "opt/ir/function.h"
#include "opt/program/reachable.h"
#include "opt/program/workers.h"
#include "opt/reflection/reflected.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr uint8_t kAnyUse = kRead | kShared | kWritten | kLent;

// The field from which the array, or the array that the address is in, was loaded.
const FieldDesc* source_of(const Function& function, Value value) {
    while (function[value].op == Op::Add && function[value].type == Type::ByRef) value = function.operand(value, 0);
    const Inst& inst = function[value];
    const bool is_field = inst.op == Op::Load && inst.type == Type::Ref && inst.field();
    return is_field && inst.field()->type()->is_array() ? inst.field() : nullptr;
}

bool only_reads_through(const Inst& user, size_t position) {
    if (user.op == Op::Copy) return position == 1;
    return user.op == Op::Load || user.op == Op::CheckNull || user.op == Op::Compare ||
           (user.op == Op::Add && user.type == Type::ByRef && position == 0);
}

std::vector<const FieldDesc*> find_shared_arrays(const Function& function) {
    std::vector<const FieldDesc*> shared;
    const TypeDesc* initialized = function.method->is_static_constructor() ? function.method->owner() : nullptr;
    for (uint32_t index = 1; index < function.value_limit(); ++index) {
        for (const auto [position, operand] : llvm::enumerate(function.operands(Value(index)))) {
            if (only_reads_through(function[Value(index)], position)) continue;
            const FieldDesc* field = source_of(function, operand);
            if (field && !(field->is_static() && field->owner() == initialized)) shared.push_back(field);
        }
    }
    return shared;
}

} // namespace

FieldUses::FieldUses(llvm::ArrayRef<Function*> bodies, const Reachable& discovered, Workers& workers) {
    std::vector<std::vector<const FieldDesc*>> shared(bodies.size());
    workers.for_each(bodies.size(), [&](size_t index) { shared[index] = find_shared_arrays(*bodies[index]); });

    llvm::DenseSet<const TypeDesc*> puns;
    for (const auto [body, its_shared] : llvm::zip_equal(bodies, shared)) {
        for (const FieldDesc* field : its_shared) add(field, kShared);
        const std::shared_ptr<FieldNotes> notes = std::move(body->field_notes);
        if (!notes) continue;
        for (const auto [field, uses] : notes->notes) add(field, uses);
        puns.insert(notes->puns.begin(), notes->puns.end());
    }
    if (discovered.reflected) add_reflection(discovered);
    add_overlays(discovered, puns);
}

uint8_t FieldUses::of(const FieldDesc* field) const {
    if (field->is_static()) return uses_.lookup(field);
    // Native code and pointers go from one field of such a class to the next.
    using namespace metadata::type_flags;
    const bool has_fixed_layout = field->owner()->flags() & (kSequentialLayout | kExplicitLayout);
    return has_fixed_layout || overlaid_offsets_.contains(field->offset()) ? kAnyUse : uses_.lookup(field);
}

void FieldUses::add(const FieldDesc* field, uint8_t uses) {
    uint8_t& known = uses_[field];
    if (uses & ~known & kRead) read_statics_.push_back(field);
    known |= uses;
}

// Members may be kept although the program lacks the part of the pack that would use them.
void FieldUses::add_reflection(const Reachable& discovered) {
    const auto reaches = [&](std::string_view owner, std::string_view name, size_t parameters) {
        return llvm::any_of(discovered.methods, [&](const MethodDesc* method) {
            return method->name().starts_with(name) && method->owner()->name() == owner &&
                   method->signature().parameters.size() >= parameters;
        });
    };
    const bool can_set = reaches("RuntimeFieldInfo", "SetValue", 0) || reaches("TypedReference", "MakeTyped", 0);
    if (can_set || reaches("RuntimeFieldInfo", "GetValue", 0)) {
        for (const FieldDesc* field : discovered.reflected->accessible_fields) {
            const bool is_refused = field->is_static() && field->is_init_only();
            add(field, (field->is_in_static_area() ? kRead : 0) | kShared | kLentReadOnly);
            if (can_set && !is_refused) add(field, kChanged);
        }
    }

    // This overload runs a constructor again, on an object that exists.
    if (!reaches("RuntimeConstructorInfo", "Invoke", 5)) return;
    llvm::DenseSet<const TypeDesc*> seen;
    for (const Reflected::Invocation& invocation : discovered.reflected->invocations) {
        if (!invocation.method->is_constructor()) continue;
        for (const TypeDesc* type = invocation.method->owner(); type && seen.insert(type).second; type = type->base())
            for (const FieldDesc* field : type->fields())
                if (!field->is_static() && uses_.contains(field)) add(field, kWritten);
    }
}

// A class that has no objects, and is cast to all the same, is laid over objects of other classes. CoreLib's own serve
// reflection and new objects, or are casts in code that cannot run.
void FieldUses::add_overlays(const Reachable& discovered, const llvm::DenseSet<const TypeDesc*>& puns) {
    llvm::DenseSet<const TypeDesc*> with_objects;
    for (const TypeDesc* type : discovered.constructed)
        while (type && with_objects.insert(type).second) type = type->base();
    for (const TypeDesc* type : puns) {
        if (type->assembly() == type->system().core_library()) continue;
        for (; type && !with_objects.contains(type); type = type->base())
            for (const FieldDesc* field : type->fields())
                if (!field->is_static() && (uses_.lookup(field) & (kChanged | kShared)))
                    overlaid_offsets_.insert(field->offset());
    }
}

} // namespace aotc
