// IL's object model: fields, statics, arrays, boxes, casts and handles.
#pragma once

#include "opt/import/emitter.h"

namespace aotc::import {

// `holder` is an object, the address of a struct, or a struct.
Location instance_field(Emitter& e, const Operand& holder, const FieldDesc* field);
Location static_field(Emitter& e, const FieldDesc* field);
// The value of a static field that is known while compiling.
std::optional<Operand> constant_field(Emitter& e, const FieldDesc* field);
// Whether the method must see to its own type's static constructor before anything else (ECMA-335 II.10.5.3.1).
bool runs_class_constructor(Runtime& runtime, const MethodDesc* method);
void initialize_class(Emitter& e, const TypeDesc* type);

Operand new_object(Emitter& e, const TypeDesc* type);
Operand new_array(Emitter& e, const TypeDesc* type, llvm::ArrayRef<Operand> dimensions);

// Checks the array and the indexes. `array_type` may be null for a vector.
Location array_element(Emitter& e, const Operand& array, const TypeDesc* array_type, const TypeDesc* element,
                       llvm::ArrayRef<Operand> indexes);
// `location` is an element of `array`.
void store_element(Emitter& e, const Operand& array, const TypeDesc* element, const Location& location,
                   const Operand& value);
// An address through which an element may be written needs an array of exactly that type.
void check_element_type(Emitter& e, const Operand& array, const TypeDesc* element);
// What lies `index` elements of `size` bytes beyond `base`, where `index` has passed a bounds check.
Value scaled_address(Emitter& e, Value base, Value index, uint32_t size);

Operand box(Emitter& e, const TypeDesc* type, const Operand& value);
Location unbox(Emitter& e, const TypeDesc* type, const Operand& object);
Operand cast(Emitter& e, const TypeDesc* type, const Operand& object);
Operand cast_or_null(Emitter& e, const TypeDesc* type, const Operand& object);

// Whether an object declared to have this type has exactly this type.
bool has_no_subtypes(const TypeDesc* type);

// A struct with the given fields, by name.
Operand make_struct(Emitter& e, const TypeDesc* type, llvm::ArrayRef<std::pair<std::string_view, Operand>> fields);
Operand field_of(Emitter& e, const Operand& holder, const TypeDesc* type, std::string_view name);

Operand type_handle(Emitter& e, const TypeDesc* type);
Operand method_handle(Emitter& e, const MethodDesc* method);
Operand field_handle(Emitter& e, const FieldDesc* field);

} // namespace aotc::import
