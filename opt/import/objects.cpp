#include "opt/import/objects.h"

#include "frontend/il/supplied.h"
#include "frontend/runtime/object_layout.h"
#include "frontend/types/casting.h"
#include "opt/import/calls.h"

namespace aotc::import {
namespace {

// CoreLib lays a few classes over objects of any type, and their fields then say nothing about what is touched.
Place place_of_class_field(const FieldDesc* field) {
    const TypeDesc* owner = field->owner();
    if (owner->assembly() != owner->system().core_library()) return Place::Field;
    const bool is_overlay = owner->is_object() || owner->is_string() || owner->name() == "RawData" ||
                            owner->name() == "RawArrayData" || owner->is("System", "Array");
    return is_overlay ? Place::Unknown : Place::Field;
}

Value checked_index(Emitter& e, const Operand& index, Value length) {
    const bool is_narrow = e.type_of(e.scalar(index)) == Type::I32;
    const Value position = e.scalar(index, is_narrow ? Type::I32 : Type::I64);
    e.emit({.op = Op::CheckBounds}, {position, is_narrow ? length : e.unary(Op::ZeroExtend, Type::I64, length)});
    return position;
}

const TypeDesc* without_nullable(const TypeDesc* type) { return type->is_nullable() ? type->arguments()[0] : type; }

// The element type that the array is declared to have, if the value is declared to fit it.
const TypeDesc* fitting_element(const Operand& array, const TypeDesc* named, const Operand& value) {
    if (!named->is_object()) return named;
    const TypeDesc* declared = array.type && array.type->is_vector() ? array.type->element() : nullptr;
    return declared && (declared->is_object() || (value.type && can_cast(value.type, declared))) ? declared : nullptr;
}

Location box_contents(Value object) { return {object, layout::kFirstField, Place::Field}; }

Operand box_nullable(Emitter& e, const TypeDesc* type, const Operand& value) {
    const Operand nullable = e.pointer_to(e.spill(value));
    const Location result = e.temporary(Type::Ref);
    e.store(Access::Ref, result, e.null());
    e.when(e.is_set(field_of(e, nullable, type, "hasValue")), 0.5F, [&] {
        e.store(Access::Ref, result, e.scalar(box(e, without_nullable(type), field_of(e, nullable, type, "value"))));
    });
    return e.load(Access::Ref, result);
}

Operand handle(Emitter& e, WellKnown type, Value address) {
    return e.join(address, e.types.well_known(type), {{0, Access::I64}});
}

} // namespace

Location instance_field(Emitter& e, const Operand& holder, const FieldDesc* field) {
    if (field->is_static()) return static_field(e, field);
    if (holder.form != Operand::Form::Scalar) return part_of(e.spill(holder), field->offset(), field);
    if (field->owner()->is_value_type()) return part_of(e.dereference(holder), field->offset(), field);
    const Value object = e.scalar(holder, Type::ByRef);
    e.check_null(object);
    return {object, field->offset(), e.type_of(object) == Type::Ref ? place_of_class_field(field) : Place::Unknown,
            field};
}

Location static_field(Emitter& e, const FieldDesc* field) {
    if (field->has_rva()) return {e.address(SymbolKind::FieldData, field), 0, Place::Static, field};
    if (!field->is_in_static_area()) invalid_il(field->full_name() + " is not a static variable");

    const TypeDesc* owner = field->owner();
    const MethodDesc* user = e.function.method;
    const bool is_initialized =
        user->owner() == owner && (user->is_static_constructor() || runs_class_constructor(e.runtime, user));
    if (!is_initialized) initialize_class(e, owner);

    const StaticArea area = field->static_area();
    const Op op = area == StaticArea::Gc ? Op::GcStatics : Op::ThreadStatics;
    const Value base = area == StaticArea::Plain
                           ? e.address(SymbolKind::PlainStatics, owner)
                           : e.emit({.op = op, .type = Type::ByRef, .flags = kNotNull, .subject = owner});
    return {base, field->offset(), Place::Static, field};
}

std::optional<Operand> constant_field(Emitter& e, const FieldDesc* field) {
    const TypeDesc* owner = field->owner();
    if (owner->is_string() && field->name() == "Empty") return e.string(u"");
    if (owner->is_primitive() && field->name() == "Zero" && field->type() == owner) return e.i64(0);
    if (const std::optional<int64_t> known = il::known_value(e.runtime, field))
        return e.function.constant(type_of(scalar_access(field->type()).value_or(Access::I32)), *known);
    return std::nullopt;
}

bool runs_class_constructor(Runtime& runtime, const MethodDesc* method) {
    const TypeDesc* owner = method->owner();
    if (owner->is_before_field_init() || method->is_synthetic() || method->is_static_constructor()) return false;
    // An instance of a class has been through a constructor.
    const bool may_be_first =
        method->is_static() || method->is_constructor() || owner->is_value_type() || owner->is_interface();
    return may_be_first && runtime.has_lazy_class_constructor(owner);
}

void initialize_class(Emitter& e, const TypeDesc* type) {
    if (e.runtime.has_lazy_class_constructor(type)) e.emit({.op = Op::InitClass, .subject = type});
}

Operand new_object(Emitter& e, const TypeDesc* type) {
    if (type->is_abstract() || type->is_open()) invalid_il("an object of the type " + type->full_name() + " is made");
    type->instance_size(); // a field whose type is missing must fail now, with this method to blame
    return {e.emit({.op = Op::New, .type = Type::Ref, .flags = kNotNull, .subject = type}), type};
}

Operand new_array(Emitter& e, const TypeDesc* type, llvm::ArrayRef<Operand> dimensions) {
    type->element()->size();
    if (type->is_vector() && dimensions.size() == 1) {
        const Value length = e.scalar(dimensions[0], Type::I64);
        return {e.emit({.op = Op::NewArray, .type = Type::Ref, .flags = kNotNull, .subject = type}, length), type};
    }
    constexpr uint32_t kSize = sizeof(int32_t);
    const Value list = e.function.slot_address(e.function.add_slot({uint32_t(dimensions.size() * kSize), kSize}));
    for (const auto [i, dimension] : llvm::enumerate(dimensions))
        e.store(Access::I32, {list, int64_t(i * kSize), Place::Stack}, e.scalar(dimension, Type::I32));
    const Operand array =
        call_helper(e, type->rank() == 1 ? Helper::NewRareArray : Helper::NewMdArray,
                    {e.address(SymbolKind::Constructible, type), e.i32(int64_t(dimensions.size())), list});
    return {e.scalar(array), type};
}

Value scaled_address(Emitter& e, Value base, Value index, uint32_t size) {
    if (e.type_of(index) == Type::I32) index = e.unary(Op::ZeroExtend, Type::I64, index);
    return e.binary(Op::Add, base, e.binary(Op::Mul, index, e.i64(size)));
}

Location array_element(Emitter& e, const Operand& array, const TypeDesc* array_type, const TypeDesc* element,
                       llvm::ArrayRef<Operand> indexes) {
    const Value object = e.checked_object(array);
    // The runtime has no lower bounds, and makes a vector of any array of rank 1.
    if (!array_type || array_type->rank() == 1) {
        const Value index = checked_index(e, indexes[0], e.length_of(object));
        return {scaled_address(e, object, index, element->size()), layout::kArrayElements, Place::Element};
    }
    Value flat = e.i32(0);
    for (const auto [dimension, index] : llvm::enumerate(indexes)) {
        const auto at = int64_t(layout::kMdArrayLengths + dimension * sizeof(int32_t));
        const Value length = e.load(Access::I32, {object, at, Place::Immutable});
        const Value position = e.scalar(checked_index(e, index, length), Type::I32);
        flat = e.binary(Op::Add, e.binary(Op::Mul, flat, length), position);
    }
    return {scaled_address(e, object, flat, element->size()), layout::md_array_elements(array_type->rank()),
            Place::Element};
}

void store_element(Emitter& e, const Operand& array, const TypeDesc* element, const Location& location,
                   const Operand& value) {
    const bool is_exact = array.type && array.type->is_array() && has_no_subtypes(array.type->element());
    if (element->is_reference_type() && !is_exact)
        e.emit({.op = Op::CheckArrayStore, .subject = fitting_element(array, element, value)},
               {e.scalar(array, Type::Ref), e.scalar(value, Type::Ref)});
    e.store_value(element, location, value);
}

void check_element_type(Emitter& e, const Operand& array, const TypeDesc* element) {
    if (!element->is_reference_type() || has_no_subtypes(element)) return;
    const Value table = e.method_table_of(e.scalar(array, Type::Ref));
    const Value actual = e.load(Access::I64, {table, layout::kRelatedType, Place::Immutable});
    e.throw_if(e.compare(Condition::Ne, actual, e.method_table(element)), Fault::ArrayTypeMismatch);
}

Operand box(Emitter& e, const TypeDesc* type, const Operand& value) {
    if (!type->is_value_type()) return value;
    if (type->is_nullable()) return box_nullable(e, type, value);
    Operand object = new_object(e, type);
    e.store_value(type, box_contents(e.scalar(object)), value);
    if (value.form == Operand::Form::Scalar) object.boxed = e.scalar(value);
    return object;
}

Location unbox(Emitter& e, const TypeDesc* type, const Operand& object) {
    if (!type->is_value_type()) invalid_il(type->full_name() + " is unboxed, but is not a value type");
    if (type->is_nullable()) {
        const Location result = e.temporary(type);
        e.clear(type, result);
        call_helper(e, Helper::UnboxNullable, {result.base, e.method_table(type), object});
        return result;
    }
    const Value box = e.checked_object(object);
    // The helper throws, unless one of the two types is an enum and the other has its underlying type.
    e.when(e.compare(Condition::Ne, e.method_table_of(box), e.method_table(type)), kAlmostNever, [&] {
        call_helper(e, Helper::Unbox, {e.method_table(type), box});
        if (!scalar_access(type)) e.end_unreachable();
    });
    return box_contents(box);
}

Operand cast(Emitter& e, const TypeDesc* type, const Operand& object) {
    const Value value = e.scalar(object, Type::Ref);
    e.emit({.op = Op::CheckCast, .subject = without_nullable(type)}, value);
    return {value, type->is_reference_type() ? type : nullptr};
}

Operand cast_or_null(Emitter& e, const TypeDesc* type, const Operand& object) {
    const Value value = e.scalar(object, Type::Ref);
    const Value test = e.emit({.op = Op::IsInstance, .type = Type::I32, .subject = without_nullable(type)}, value);
    return {e.select(test, value, e.null()), type->is_reference_type() ? type : nullptr};
}

bool has_no_subtypes(const TypeDesc* type) { return type->is_sealed() && !type->is_array() && !type->has_variance(); }

Operand make_struct(Emitter& e, const TypeDesc* type, llvm::ArrayRef<std::pair<std::string_view, Operand>> fields) {
    const Location slot = e.temporary(type);
    for (const auto& [name, value] : fields) {
        const FieldDesc* field = type->get_field(name);
        e.store_value(field->type(), part_of(slot, field->offset()), value);
    }
    return e.load_value(type, slot, true);
}

Operand field_of(Emitter& e, const Operand& holder, const TypeDesc* type, std::string_view name) {
    const FieldDesc* field = type->get_field(name);
    return e.load_value(field->type(), instance_field(e, holder, field));
}

Operand type_handle(Emitter& e, const TypeDesc* type) {
    return handle(e, WellKnown::RuntimeTypeHandle, e.address(SymbolKind::Constructible, type));
}

Operand method_handle(Emitter& e, const MethodDesc* method) {
    return handle(e, WellKnown::RuntimeMethodHandle, e.address(SymbolKind::MethodHandle, method));
}

Operand field_handle(Emitter& e, const FieldDesc* field) {
    Operand token = handle(e, WellKnown::RuntimeFieldHandle, e.address(SymbolKind::FieldHandle, field));
    token.field = field;
    return token;
}

} // namespace aotc::import
