#include "opt/program/field_uses.h"

#include "frontend/types/canonical.h"
#include "frontend/types/type_system.h"
#include "opt/ir/function.h"
#include "opt/program/early_escapes.h"
#include "opt/program/reachable.h"
#include "opt/program/templates.h"
#include "opt/program/workers.h"
#include "opt/reflection/reflected.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr uint16_t kAnyUse = kRead | kShared | kWritten | kLent;

// Import sets these itself, and CoreLib only in delegates that it has just made.
bool is_of_delegate(const FieldDesc* field) {
    return !field->is_static() && field->owner() == field->system().well_known(WellKnown::Delegate);
}

// The field from which the array, or the array that the address is in, was loaded. In shared code, a field of a
// placeholder's type may hold one too.
const FieldDesc* source_of(const Function& function, Value value) {
    while (function[value].op == Op::Add && function[value].type == Type::ByRef) value = function.operand(value, 0);
    const Inst& inst = function[value];
    if (inst.op != Op::Load || inst.type != Type::Ref || !inst.field()) return nullptr;
    const TypeDesc* type = inst.field()->type();
    return type->is_array() || type->is_placeholder() ? inst.field() : nullptr;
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

FieldUses::FieldUses(llvm::ArrayRef<Function*> bodies, const Reachable& discovered, Workers& workers)
    : templates_(discovered.templates.get()) {
    std::vector<std::vector<const FieldDesc*>> shared(bodies.size());
    workers.for_each(bodies.size(), [&](size_t index) { shared[index] = find_shared_arrays(*bodies[index]); });

    std::vector<FieldNotes::Pun> puns;
    for (const auto [body, its_shared] : llvm::zip_equal(bodies, shared)) {
        for (const FieldDesc* field : its_shared) add(field, kShared);
        const std::shared_ptr<FieldNotes> notes = std::move(body->field_notes);
        if (!notes) continue;
        for (const auto [field, uses] : notes->notes) add(field, uses);
        llvm::append_range(puns, notes->puns);
    }
    for (const FieldDesc* field : fields_set_after_escape(bodies)) add(field, kSeenUnset);
    if (discovered.reflected) add_reflection(discovered);
    for (const TypeDesc* type : discovered.constructed)
        while (type && with_objects_.insert(type).second) type = type->base();
    add(discovered.types.front()->system().well_known(WellKnown::RuntimeType)->get_field("_pUnderlyingEEType"),
        kNotZero);
    add_overlays(puns);
}

bool FieldUses::is_followed(const FieldDesc* field) {
    return field->is_static() ? field->is_in_static_area() : !field->owner()->is_value_type();
}

const FieldDesc* FieldUses::identity_of(const FieldDesc* field) {
    return field->is_static() ? field : field->definition();
}

uint16_t FieldUses::of(const FieldDesc* field) const {
    if (field->is_static()) return are_statics_shared(field->owner()) ? kAnyUse : uses_.lookup(field);
    // Native code and pointers go from one field of such a class to the next.
    using namespace metadata::type_flags;
    const bool has_fixed_layout = field->owner()->flags() & (kSequentialLayout | kExplicitLayout);
    return has_fixed_layout ? kAnyUse : uses_.lookup(field->definition()) | overlaid_.lookup(field->offset());
}

bool FieldUses::are_statics_shared(const TypeDesc* type) const {
    return templates_ && (type->is_canonical() || templates_->with_shared_statics.contains(type));
}

bool FieldUses::is_always_zero(const FieldDesc* field) const {
    return is_followed(field) && !is_of_delegate(field) && !(of(field) & (kNotZero | kLent | kLentEarly)) &&
           (field->is_static() || with_objects_.contains(field->owner()));
}

bool FieldUses::is_direct(const FieldDesc* field) const {
    return is_followed(field) && !(of(field) & (kLent | kLentEarly | kLentReadOnly));
}

bool FieldUses::is_stable(const FieldDesc* field) const {
    if (is_of_delegate(field)) return true;
    return is_followed(field) && !(of(field) & (kChanged | kLentEarly | kSeenUnset));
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
                if (!field->is_static() && uses_.contains(field->definition())) add(field, kWritten);
    }
}

// A class is laid over objects of other classes if it is cast to from an unrelated one, or has no objects of its own.
void FieldUses::add_overlays(llvm::ArrayRef<FieldNotes::Pun> puns) {
    for (auto [type, is_unrelated] : puns) {
        if (!is_unrelated && type->is_canonical() && templates_ && templates_->views.contains(shape_of(type))) continue;
        for (; type && (is_unrelated || !with_objects_.contains(type)); type = type->base()) {
            for (const FieldDesc* field : type->fields()) {
                if (field->is_static()) continue;
                const uint16_t uses =
                    (uses_.lookup(field->definition()) & (kChanged | kShared)) | kLentReadOnly | kNotZero;
                for (uint32_t byte = 0; byte < field->type()->size(); ++byte) overlaid_[field->offset() + byte] |= uses;
            }
        }
    }
}

} // namespace aotc
