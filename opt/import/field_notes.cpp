#include "opt/import/field_notes.h"

#include "frontend/types/casting.h"
#include "opt/ir/field_notes.h"

namespace aotc::import {
namespace {

using il::Opcode;

FieldNotes& notes_of(Function& function) {
    if (!function.field_notes) function.field_notes = std::make_shared<FieldNotes>();
    return *function.field_notes;
}

bool is_initializer(const Function& function, const FieldDesc* field, const Operand& holder) {
    const MethodDesc* method = function.method;
    if (field->is_static()) return method->is_static_constructor() && method->owner() == field->owner();
    const Inst& object = function[holder.values[0]];
    return method->is_constructor() && object.op == Op::Param && object.number == 0;
}

// C# calls a mutating method on a copy of a `readonly` field. To write to the field itself takes Unsafe or a pointer,
// here or in a callee. A struct is trusted to the callee, as it goes by address everywhere; a scalar only as the
// `this` of a method. A last argument will not do, as an `init` accessor may pass the field as `out`.
bool stays_readonly(const FieldDesc* field, const il::Body& body, const il::Instruction& next) {
    const MethodDesc* callee = next.opcode == Opcode::Call ? body.method(next.token()) : nullptr;
    if (scalar_access(field->type()))
        return next.opcode == Opcode::Constrained ||
               (callee && callee->owner() == field->type() && callee->signature().parameters.empty());
    if (callee) return callee->owner()->name() != "Unsafe";
    return !llvm::is_contained({Opcode::Ret, Opcode::Stloc, Opcode::ConvI, Opcode::ConvU, Opcode::Dup}, next.opcode);
}

uint16_t uses_of(Opcode opcode, const FieldDesc* field, bool is_early, const il::Body& body,
                 const std::optional<il::Instruction>& next) {
    if (opcode == Opcode::Stfld || opcode == Opcode::Stsfld) return is_early ? kInitialized : kWritten;
    const uint16_t read = field->is_static() && !is_early ? kRead : 0;
    if (opcode == Opcode::Ldfld || opcode == Opcode::Ldsfld || (next && next->opcode == Opcode::Ldfld)) return read;
    if (is_early) return kLentEarly;
    return read | kShared |
           (field->is_init_only() && next && stays_readonly(field, body, *next) ? kLentReadOnly : kLent);
}

} // namespace

void note_field(Function& function, const il::Body& body, const il::Instruction& instruction, const Operand& holder,
                const Operand& stored, const std::optional<il::Instruction>& next) {
    const FieldDesc* field = body.field(instruction.token());
    if (!field->is_static() && field->owner()->flags() & metadata::type_flags::kExplicitLayout) // a union
        for (const FieldDesc* other : field->owner()->fields())
            if (!other->is_static() && other->offset() == field->offset())
                note_pun(function, other->type(), field->type());
    if (field->is_static() ? !field->is_in_static_area() : field->owner()->is_value_type()) return;
    uint16_t uses = uses_of(instruction.opcode, field, is_initializer(function, field, holder), body, next);
    if (llvm::any_of(stored.values, [&](Value value) { return function.constant_bits(value) != 0; })) uses |= kNotZero;
    if (uses != 0) notes_of(function).notes.push_back({field, uses});
}

// CoreLib's own are true casts, or its overlays for new objects and for reflection.
void note_pun(Function& function, const TypeDesc* from, const TypeDesc* to) {
    if (to->kind() != TypeKind::Class || function.method->assembly() == to->system().core_library()) return;
    const bool is_unrelated = from && from->kind() == TypeKind::Class && !can_cast(from, to) && !can_cast(to, from);
    notes_of(function).puns.push_back({to, is_unrelated});
}

} // namespace aotc::import
