// Chooses the body of a method. Substitutions come first, then the pack's intrinsics, then whatever the method's flags
// and attributes ask for, and last its own IL.
#include "frontend/il/supplied.h"

#include "frontend/il/supplied/generators.h"
#include "frontend/il/supplied/reflection.h"
#include "frontend/il/supplied/relay.h"
#include "frontend/il/supplied/shared_code.h"

namespace aotc::il {
namespace {

void emit_synthetic(Emitter& il, Runtime& runtime) {
    const MethodDesc* method = il.method();
    switch (kind_of(method)) {
    case Synthetic::Main: return emit_main(il, runtime.target);
    case Synthetic::FieldHelper: return emit_field_helper(il);
    case Synthetic::IsForeign: return emit_is_foreign(il);
    case Synthetic::GetThunk: return emit_get_thunk(il);
    case Synthetic::MulticastThunk: return emit_multicast_thunk(il);
    case Synthetic::ClosedStaticThunk: return emit_static_thunk(il, StaticThunk::Closed);
    case Synthetic::OpenStaticThunk: return emit_static_thunk(il, StaticThunk::Open);
    case Synthetic::RecordToNative:
    case Synthetic::RecordFromNative:
    case Synthetic::RecordRelease: return emit_record_stub(il, runtime.target);
    case Synthetic::Callback: return emit_callback(il, runtime.target);
    case Synthetic::NativeDelegateCall: return emit_native_delegate_call(il, runtime.target);
    case Synthetic::NativeDelegateCreator: return emit_native_delegate_creator(il);
    case Synthetic::NativePointerCall: return emit_native_pointer_call(il, runtime.target);
    case Synthetic::MarshalQuestion: return emit_marshal_question(il);
    case Synthetic::MarshalAnswer: return emit_marshal_answer(il, runtime.target);
    case Synthetic::OpenInstanceThunk: return emit_open_instance_thunk(il);
    case Synthetic::ObjectArrayThunk: return emit_object_array_thunk(il);
    case Synthetic::RecognizeThunk: return emit_recognize_thunk(il);
    case Synthetic::InvokeThunk: return emit_invoke_thunk(il);
    case Synthetic::VirtualCaller: return emit_virtual_caller(il);
    case Synthetic::SharedEntry:
    case Synthetic::BoxedSharedEntry: return emit_shared_entry(il);
    case Synthetic::RelayStart:
    case Synthetic::RelayRun:
    case Synthetic::RelayStash:
    case Synthetic::RelayResume: return emit_relay_part(il);
    case Synthetic::DynamicDispatch: return emit_dynamic_dispatch(il, runtime);
    case Synthetic::NoImplementation: return emit_no_implementation(il);
    case Synthetic::Reabstracted:
        il.throw_new("System.EntryPointNotFoundException",
                     "The most specific implementation of " + subject_of(method)->full_name() + " is abstract.");
        return;
    case Synthetic::Ambiguous:
        il.throw_new("System.Runtime.AmbiguousImplementationException",
                     "No implementation of " + subject_of(method)->full_name() + " is the most specific.");
        return;
    default: bug(method->full_name() + " stands for something that has no body");
    }
}

// For a method without IL.
void emit_external(Emitter& il, Runtime& runtime) {
    const MethodDesc* method = il.method();
    if (method->is_pinvoke()) return emit_pinvoke(il, runtime.target);
    if (method->is_runtime_implemented() && method->owner()->is_delegate()) return emit_delegate_member(il);
    if (emit_unsafe_accessor(il)) return;
    if (call_target(runtime, method) == method && !native_import(runtime, method))
        method->assembly()->module().fail(method->full_name() + " has no body, and is not a P/Invoke");
    il.arguments_from(0).call(method).ret(); // the importer turns this call into the native one
}

// False if the method's own IL serves.
bool emit_supplied(Emitter& il, Runtime& runtime) {
    const MethodDesc* method = il.method();
    if (method->is_synthetic())
        emit_synthetic(il, runtime);
    else if (emit_substituted(il, runtime) || emit_intrinsic(il) || emit_marshal_member(il, runtime.target))
        return true;
    else if (!method->has_il())
        emit_external(il, runtime);
    else if (method->is_synchronized())
        emit_synchronized(il);
    else
        return false;
    return true;
}

std::string_view exception_for(ResolveError::Cause cause) {
    switch (cause) {
    case ResolveError::Cause::MissingAssembly: return "System.IO.FileNotFoundException";
    case ResolveError::Cause::MissingMethod: return "System.MissingMethodException";
    case ResolveError::Cause::MissingField: return "System.MissingFieldException";
    case ResolveError::Cause::MissingType:
    case ResolveError::Cause::TooDeep: return "System.TypeLoadException";
    case ResolveError::Cause::Unmarshallable: return "System.Runtime.InteropServices.MarshalDirectiveException";
    }
    bug("a ResolveError has no cause");
}

// A message may start with an assembly's path, and the output must not depend on where its inputs lie.
std::string_view without_folder(std::string_view message, const TypeSystem& types) {
    for (const Assembly* assembly : types.open_assemblies())
        if (message.starts_with(assembly->path())) return message.substr(assembly->path().rfind('/') + 1);
    return message;
}

} // namespace

Body body_to_compile(Runtime& runtime, const MethodDesc* method) {
    require(method->array_method() == ArrayMethod::None, "the importer expands the methods of arrays");
    if (kind_of(method) == Synthetic::AsWritten) return read_body(subject_of(method));
    Emitter il(method);
    return emit_supplied(il, runtime) ? std::move(il).finish() : read_body(method);
}

void emit_failure(Emitter& il, const ResolveError& error) {
    il.throw_new(exception_for(error.cause), without_folder(error.what(), il.types()));
}

Body failing_body(const MethodDesc* method, const ResolveError& error) {
    Emitter il(method);
    emit_failure(il, error);
    return std::move(il).finish();
}

const MethodDesc* string_factory(const MethodDesc* constructor) {
    return method_taking(constructor->owner(), "Ctor", constructor->signature().parameters);
}

} // namespace aotc::il
