#include "opt/import/calls.h"

#include "frontend/il/supplied.h"
#include "frontend/il/supplied/shared_code.h"
#include "frontend/runtime/dispatch.h"
#include "frontend/types/virtuals.h"
#include "opt/import/intrinsics.h"
#include "opt/import/objects.h"
#include "opt/import/tail_calls.h"

namespace aotc::import {
namespace {

using Role = CallShape::Argument::Role;

llvm::SmallVector<Value, 8> flatten_arguments(Emitter& e, const CallShape& shape, llvm::ArrayRef<Operand> arguments,
                                              Value result_buffer) {
    if (arguments.size() != shape.parameters.size()) invalid_il("a call has the wrong number of arguments");
    llvm::SmallVector<Value, 8> scalars;
    for (size_t i = 0; i < shape.arguments.size(); i = scalars.size()) {
        const CallShape::Argument argument = shape.arguments[i];
        if (argument.role == Role::Padding || argument.role == Role::ResultBuffer) {
            scalars.push_back(argument.role == Role::Padding ? e.function.constant(argument.type, 0) : result_buffer);
            continue;
        }
        const Operand& value = arguments[argument.parameter];
        const auto& [type, pieces] = shape.parameters[argument.parameter];
        if (pieces)
            scalars.append(e.split(value, type, *pieces));
        else if (value.form != Operand::Form::Scalar && value.type->size() == type->size())
            scalars.push_back(e.address_of(e.spill(value)));
        else
            invalid_il("a value of another type is passed as a " + type->full_name());
    }
    return scalars;
}

Operand emit_managed_call(Emitter& e, const Inst& inst, const CallShape& shape, llvm::ArrayRef<Operand> arguments,
                          Value code, Frame* leaving) {
    std::optional<Operand> result = leaving ? make_tail_call(e, *leaving, inst, shape, arguments, code) : std::nullopt;
    return result ? std::move(*result) : emit_call(e, inst, shape, arguments, code);
}

Operand call_native(Emitter& e, const MethodDesc* method, const il::NativeImport& import,
                    llvm::ArrayRef<Operand> arguments) {
    const Signature& signature = method->signature();
    const auto is_number = [](const TypeDesc* type) {
        return type->kind() == TypeKind::R4 || type->kind() == TypeKind::R8;
    };
    const bool is_libm = method->assembly() == e.types.core_library() && is_number(signature.result) &&
                         !signature.parameters.empty() && llvm::all_of(signature.parameters, is_number);
    const uint8_t flags = import.transition ? kTransition : is_libm ? kPure : 0;
    return emit_call(e, {.op = Op::CallNative, .flags = flags}, e.runtime.target.native_shape(signature), arguments,
                     e.external(import.symbol));
}

Location delegate_field(Emitter& e, const Operand& delegate, std::string_view name) {
    return instance_field(e, delegate, e.types.well_known(WellKnown::Delegate)->get_field(name));
}

Operand invoke_delegate(Emitter& e, const MethodDesc* invoke, Operands arguments, Frame* leaving) {
    const Value code = e.load(Access::I64, delegate_field(e, arguments[0], "_functionPointer"));
    arguments[0] = e.load(Access::Ref, delegate_field(e, arguments[0], "_firstParameter"));
    return emit_managed_call(e, {.op = Op::CallIndirect}, managed_shape(invoke, e.runtime.target), arguments, code,
                             leaving);
}

// CoreLib's Delegate decodes exactly these states to compare delegates and to find their targets.
Operand new_delegate(Emitter& e, const TypeDesc* type, const Operand& target, const Operand& code) {
    const MethodDesc* method = code.function;
    if (!method) throw InputError("a delegate is made from an address that does not come straight from ldftn");
    const size_t taken = method->signature().parameters.size() + (method->is_static() ? 0 : 1);
    const bool is_open = taken == type->get_method("Invoke")->signature().parameters.size();
    const Value object = e.scalar(target, Type::Ref);
    Value address = e.scalar(code);

    const Operand delegate = new_object(e, type);
    const auto set = [&](std::string_view name, Value value) {
        e.store(access_of(e.type_of(value)), delegate_field(e, delegate, name), value);
    };
    if (method->is_static() || is_open) {
        const auto kind = is_open ? il::StaticThunk::Open : il::StaticThunk::Closed;
        set("_firstParameter", e.scalar(delegate));
        set("_functionPointer", e.address(SymbolKind::Method, il::delegate_thunk(type, kind)));
        set("_extraFunctionPointerOrData", address);
        if (!is_open) set("_helperObject", object);
        return delegate;
    }

    if (method->owner()->is_value_type() && e.function[address].op == Op::Address)
        address = e.address(SymbolKind::UnboxingStub, method);
    e.when(e.compare(Condition::Eq, object, e.null()), kAlmostNever, [&] {
        // Only to have CoreLib throw.
        call(e, e.types.well_known(WellKnown::Delegate)->get_method("InitializeClosedInstance"),
             {e.null(), e.null(), e.i64(0)});
        e.end_unreachable();
    });
    set("_firstParameter", object);
    set("_functionPointer", address);
    return delegate;
}

const MethodDesc* static_implementation(const TypeDesc* type, const MethodDesc* method) {
    const VirtualTarget target = resolve_virtual(type, method);
    if (!target)
        throw ResolveError(ResolveError::Cause::MissingMethod,
                           type->full_name() + " has no single implementation of " + method->full_name());
    return target.method;
}

// The same, when shared code knows the type only at run time.
Operand find_static_implementation(Emitter& e, const TypeDesc* type, const MethodDesc* method) {
    Operand code = call(e, il::support_method(e.types, "SharedCode", "TargetOfType"),
                        {e.address(SymbolKind::SlotRecipe, method), e.method_table(type)});
    code.function = method;
    return code;
}

bool is_dispatched(const MethodDesc* method) {
    return method->is_virtual() && !method->is_final() && !method->owner()->is_sealed();
}

Operand call_managed(Emitter& e, const MethodDesc* method, llvm::ArrayRef<Operand> arguments, Frame* leaving) {
    if (method->is_abstract() || method->is_generic_definition() || method->owner()->is_generic_definition())
        invalid_il(method->full_name() + " is called, but has no code");
    return emit_managed_call(e, {.op = Op::Call, .subject = method}, managed_shape(method, e.runtime.target), arguments,
                             Value::None, leaving);
}

} // namespace

Operand emit_call(Emitter& e, Inst inst, const CallShape& shape, llvm::ArrayRef<Operand> arguments, Value code,
                  Value result_buffer) {
    const auto& [result_type, result_pieces] = shape.result;
    Location buffer = {result_buffer, 0, Place::Stack};
    if (!result_pieces && result_buffer == Value::None) buffer = e.temporary(result_type);
    llvm::SmallVector<Value, 8> scalars = flatten_arguments(e, shape, arguments, buffer.base);
    if (code != Value::None) scalars.push_back(code);

    if (result_pieces && !result_pieces->empty()) inst.type = type_of(result_pieces->front().access);
    const Value call = e.emit(inst, scalars);
    if (!result_pieces) return e.load_value(result_type, buffer, true);
    if (result_type->is_void()) return {};

    llvm::SmallVector<Value, 4> results;
    int64_t used_registers[2] = {};
    for (const Piece piece : *result_pieces) {
        const Type type = type_of(piece.access);
        const int64_t place = used_registers[uses_float_register(type)]++;
        results.push_back(results.empty() ? call : e.append({.op = Op::Result, .type = type, .number = place}, call));
    }
    return receive(e, shape, shape.result, results);
}

Operand receive(Emitter& e, const CallShape& shape, const CallShape::Passing& passing, llvm::ArrayRef<Value> scalars) {
    const Pieces& pieces = *passing.pieces;
    if (shape.is_native && pieces.size() == 1 && is_small(pieces[0].access))
        return e.extend(pieces[0].access, scalars[0]);
    return e.join(scalars, passing.type, pieces);
}

Operand call(Emitter& e, const MethodDesc* method, llvm::ArrayRef<Operand> arguments, Frame* leaving) {
    if (std::optional<Operand> expanded = expand_intrinsic(e, method, arguments)) return *expanded;
    if (method->array_method() != ArrayMethod::None) return call_array_method(e, method, arguments, false);
    if (method->owner()->is_delegate() && method->name() == "Invoke" && !method->is_synthetic())
        return invoke_delegate(e, method, Operands(arguments), leaving);
    method = il::call_target(e.runtime, method);
    if (const std::optional<il::NativeImport> import = il::native_import(e.runtime, method))
        return call_native(e, method, *import, arguments);
    return call_managed(e, method, arguments, leaving);
}

Operand call_array_method(Emitter& e, const MethodDesc* method, llvm::ArrayRef<Operand> arguments, bool read_only) {
    const TypeDesc* type = method->owner();
    const TypeDesc* element = type->element();
    const Operand& array = arguments[0];
    const Location location = array_element(e, array, type, element, arguments.slice(1, type->rank()));
    switch (method->array_method()) {
    case ArrayMethod::Get: return e.load_value(element, location);
    case ArrayMethod::Set: store_element(e, array, element, location, arguments.back()); return {};
    case ArrayMethod::Address:
        if (!read_only) check_element_type(e, array, element);
        return e.pointer_to(location);
    default: invalid_il("an array's constructor is called on an object");
    }
}

Operand call_helper(Emitter& e, Helper helper, llvm::ArrayRef<Operand> arguments) {
    return call_managed(e, e.runtime.helper(helper), arguments, nullptr);
}

Operand call_virtual(Emitter& e, const MethodDesc* method, llvm::ArrayRef<Operand> arguments, Frame* leaving) {
    if (method->is_static()) invalid_il("callvirt names the static method " + method->full_name());
    const Operand& receiver = arguments[0];
    e.check_null(e.scalar(receiver, Type::ByRef));
    if (!is_dispatched(method)) return call(e, method, arguments, leaving);
    if (std::optional<Operand> expanded = expand_intrinsic(e, method, arguments)) return *expanded;

    if (receiver.type && receiver.type->is_reference_type() && has_no_subtypes(receiver.type))
        if (const MethodDesc* target = dispatch_target(e.runtime, receiver.type, method))
            return call(e, target, arguments, leaving);
    return emit_managed_call(e, {.op = Op::CallVirtual, .subject = slot_of(method)},
                             managed_shape(method, e.runtime.target), arguments, Value::None, leaving);
}

Operand call_constrained(Emitter& e, const TypeDesc* type, const MethodDesc* method, Operands arguments,
                         Frame* leaving) {
    if (method->is_static() && type->is_placeholder())
        return call_pointer(e, method->signature(), find_static_implementation(e, type, method), arguments, leaving);
    if (method->is_static()) return call(e, static_implementation(type, method), arguments, leaving);
    if (type->is_value_type()) {
        // An enum hashes as its underlying integer does, which needs no box.
        const bool hashes_enum = type->is_enum() && method->name() == "GetHashCode" && method->owner()->is_object();
        const MethodDesc* target = nullptr;
        if (method->is_virtual()) target = dispatch_target(e.runtime, hashes_enum ? type->underlying() : type, method);
        if (target && target->owner()->is_value_type()) return call(e, target, arguments, leaving);
    }
    arguments[0] = box(e, type, e.load_value(type, e.dereference(arguments[0]), true));
    return call_virtual(e, method, arguments, leaving);
}

Operand call_pointer(Emitter& e, const Signature& signature, const Operand& code, llvm::ArrayRef<Operand> arguments,
                     Frame* leaving) {
    const Value address = e.scalar(code, Type::I64);
    e.throw_if(e.compare(Condition::Eq, address, e.i64(0)), Fault::NullReference);
    if (signature.is_unmanaged()) {
        const uint8_t flags = signature.suppresses_gc_transition() ? 0 : kTransition;
        return emit_call(e, {.op = Op::CallNative, .flags = flags}, e.runtime.target.native_shape(signature), arguments,
                         address);
    }
    const TypeDesc* this_type = nullptr;
    if (signature.has_this && !signature.explicit_this) {
        const bool is_object = e.type_of(e.scalar(arguments[0])) == Type::Ref;
        this_type = storage_type(e.types, is_object ? Access::Ref : Access::ByRef);
    }
    return emit_managed_call(e, {.op = Op::CallIndirect}, managed_shape(signature, this_type, e.runtime.target),
                             arguments, address, leaving);
}

Operand construct(Emitter& e, const MethodDesc* constructor, Operands arguments) {
    const TypeDesc* type = constructor->owner();
    if (constructor->name() != ".ctor")
        invalid_il("newobj names " + constructor->full_name() + ", which is no constructor");
    if (type->is_array()) return new_array(e, type, arguments);
    if (type->is_string()) return call(e, il::string_factory(constructor), arguments);
    if (type->is_delegate() && arguments.size() == 2) return new_delegate(e, type, arguments[0], arguments[1]);

    if (!type->is_value_type()) {
        const Operand object = new_object(e, type);
        arguments.insert(arguments.begin(), object);
        call(e, constructor, arguments);
        return object;
    }
    const Location value = e.temporary(type);
    e.clear(type, value);
    arguments.insert(arguments.begin(), e.pointer_to(value));
    call(e, constructor, arguments);
    return e.load_value(type, value, true);
}

Operand function_pointer(Emitter& e, const MethodDesc* method, const TypeDesc* constraint) {
    if (constraint && constraint->is_placeholder()) return find_static_implementation(e, constraint, method);
    method = il::call_target(e.runtime, constraint ? static_implementation(constraint, method) : method);
    const std::optional<il::NativeImport> import = il::native_import(e.runtime, method);
    Operand pointer = import ? e.external(import->symbol) : e.address(SymbolKind::Method, method);
    pointer.function = method;
    return pointer;
}

Operand virtual_function_pointer(Emitter& e, const MethodDesc* method, const Operand& object) {
    const Value receiver = e.checked_object(object);
    if (!is_dispatched(method)) return function_pointer(e, method, nullptr);
    Operand pointer = e.emit({.op = Op::VirtualTarget, .type = Type::I64, .subject = slot_of(method)}, receiver);
    pointer.function = method;
    return pointer;
}

} // namespace aotc::import
