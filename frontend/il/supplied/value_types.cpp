// ValueType.Equals and GetHashCode work on a struct's bytes, unless it overrides
// `int __GetFieldHelper(int index, out MethodTable* type)` to describe its fields. The override returns their number
// for index -1, and otherwise the offset and type of one. A struct gets it whenever equal values can differ in bytes.
#include "frontend/il/supplied/generators.h"
#include "frontend/types/virtuals.h"

namespace aotc::il {
namespace {

bool overrides_equality(const TypeDesc* type) {
    const TypeDesc* object = type->system().well_known(WellKnown::Object);
    const auto overrides = [&](const MethodDesc* slot) {
        const VirtualTarget target = resolve_virtual(type, slot);
        return target && target.method->owner() == type;
    };
    return overrides(object->get_method("Equals", 1)) || overrides(object->get_method("GetHashCode", 0));
}

bool compares_as_bytes(const TypeDesc* type);

bool field_compares_as_bytes(const TypeDesc* type) {
    switch (type->underlying()->kind()) {
    case TypeKind::R4:
    case TypeKind::R8: return false;
    case TypeKind::Struct: return !overrides_equality(type) && compares_as_bytes(type);
    default: return true;
    }
}

bool compares_as_bytes(const TypeDesc* type) {
    if (type->contains_gc_pointers() || type->inline_array_length() != 0) return false;
    auto fields = type->instance_fields();
    llvm::sort(fields, [](const FieldDesc* a, const FieldDesc* b) { return a->offset() < b->offset(); });
    uint32_t end = 0;
    for (const FieldDesc* field : fields) {
        if (field->offset() != end || !field_compares_as_bytes(field->type())) return false;
        end += field->type()->size();
    }
    return end == type->size();
}

// The type as which CoreLib loads or boxes the field.
const TypeDesc* described_type(const TypeDesc* type) {
    if (type->is_value_type()) return type;
    return type->system().well_known(type->is_reference_type() ? WellKnown::Object : WellKnown::IntPtr);
}

} // namespace

const MethodDesc* field_helper_override(const TypeDesc* type, const MethodDesc* inherited) {
    if (!type->is_compound() || type->is_byref_like() || compares_as_bytes(type)) return inherited;
    return synthesize(Synthetic::FieldHelper, type, inherited->name(), inherited->signature());
}

void emit_field_helper(Emitter& il) {
    const TypeDesc* type = il.method()->owner();
    if (type->inline_array_length() != 0) {
        const TypeDesc* helpers = core_type(il.types(), "Internal.Runtime.CompilerHelpers.ThrowHelpers");
        il.call(helpers->get_method("ThrowNotSupportedInlineArrayEqualsGetHashCode")).int32(0).ret();
        return;
    }
    const auto fields = type->instance_fields();
    llvm::SmallVector<Label, 8> cases(fields.size());
    for (Label& label : cases) label = il.label();
    if (!cases.empty()) il.argument(1).switch_to(cases);
    il.int32(int32_t(fields.size())).ret();
    for (auto [label, field] : llvm::zip_equal(cases, fields)) {
        il.place(label).argument(2).method_table(described_type(field->type())).op(Opcode::StindI);
        il.int32(int32_t(field->offset())).ret();
    }
}

} // namespace aotc::il
