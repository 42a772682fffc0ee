// A delegate type's thunks for open instance methods and for interpreters are not among the answers of its GetThunk,
// which nearly every program calls. Each has a vtable slot of its own, which only the code that makes such a delegate
// reads, so other programs do not pay for them.
#include "frontend/il/supplied/reflection.h"

#include "frontend/il/supplied/generators.h"
#include "frontend/runtime/object_layout.h"
#include "frontend/types/canonical.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::il {
namespace {

// The numbers that CoreLib passes to GetThunk.
constexpr int32_t kCommonThunks = 3, kOpenInstanceThunk = 4, kObjectArrayThunk = 5;

constexpr std::string_view kOpenInstanceName = "InvokeOpenInstanceThunk", kObjectArrayName = "InvokeObjectArrayThunk";

const TypeDesc* erase_reference(const TypeDesc* type) {
    if (type->is_byref()) return erase_reference(type->element())->byref_type();
    if (type->is_pointer() || type->is_function_pointer()) return type->system().well_known(WellKnown::IntPtr);
    return type->is_reference_type() ? type->system().well_known(WellKnown::Object) : type;
}

const TypeDesc* erase(const TypeDesc* type) {
    if (type->is_byref()) return type->system().well_known(WellKnown::Byte)->byref_type();
    return without_leaves(erase_reference(type)->underlying());
}

Signature map_types(const Signature& signature, const TypeDesc* (*map)(const TypeDesc*)) {
    Signature mapped = {.result = map(signature.result), .has_this = signature.has_this};
    for (const TypeDesc* parameter : signature.parameters) mapped.parameters.push_back(map(parameter));
    return mapped;
}

const TypeDesc* without_byref(const TypeDesc* type) { return type->is_byref() ? type->element() : type; }

bool can_be_boxed(const Signature& signature) {
    const auto is_stack_only = [](const TypeDesc* type) { return without_byref(type)->is_byref_like(); };
    return !is_stack_only(signature.result) && llvm::none_of(signature.parameters, is_stack_only);
}

const FieldDesc* delegate_field(const Emitter& il, std::string_view name) {
    return il.type(WellKnown::Delegate)->get_field(name);
}

const MethodDesc* thunk_slot(TypeSystem& types, std::string_view name) {
    using namespace metadata::method_flags;
    return types.synthetic_method(types.well_known(WellKnown::Delegate), name,
                                  {.result = types.well_known(WellKnown::Void), .has_this = true},
                                  kPrivate | kVirtual | kNewSlot, uint8_t(Synthetic::ThunkSlot));
}

// The state of a delegate that calls a thunk, as CoreLib's own initializers leave it.
void point_at_thunk(Emitter& il, Variable delegate, std::string_view slot) {
    il.load(delegate).load(delegate).op(Opcode::Stfld, delegate_field(il, "_firstParameter"));
    il.load(delegate).load(delegate).op(Opcode::Ldvirtftn, thunk_slot(il.types(), slot));
    il.op(Opcode::Stfld, delegate_field(il, "_functionPointer"));
}

// void Delegate.InitializeOpenInstanceThunkDynamic(nint resolver, nint unused)
void initialize_open_instance(Emitter& il) {
    const Variable delegate = il.local(il.type(WellKnown::Delegate));
    il.argument(0).store(delegate);
    il.load(delegate).argument(1).op(Opcode::Stfld, delegate_field(il, "_extraFunctionPointerOrData"));
    point_at_thunk(il, delegate, kOpenInstanceName);
    il.ret();
}

// static object RuntimeAugments.RawNewObject(RuntimeTypeHandle type). The pack's own does not ask whether the type has
// a vtable, so Activator could box a struct that the program only names.
void raw_new_object(Emitter& il) {
    il.argument_address(0).call(il.type(WellKnown::RuntimeTypeHandle)->get_method("ToMethodTable")).op(Opcode::Dup);
    il.call(il.method()->owner()->get_method("EnsureMethodTableSafeToAllocate"));
    il.call(core_type(il.types(), "System.Runtime.RuntimeImports")->get_method("RhNewObject")).ret();
}

// static Delegate Delegate.CreateObjectArrayDelegate(Type type, Func<object[], object> handler)
void create_object_array_delegate(Emitter& il) {
    const Variable delegate = il.local(il.type(WellKnown::Delegate));
    il.argument(0).op(Opcode::Callvirt, il.type(WellKnown::Type)->get_method("get_TypeHandle"));
    il.call(core_type(il.types(), "Internal.Runtime.Augments.RuntimeAugments")->get_method("RawNewObject"))
        .store(delegate);
    il.load(delegate).argument(1).op(Opcode::Stfld, delegate_field(il, "_helperObject"));
    point_at_thunk(il, delegate, kObjectArrayName);
    il.load(delegate).ret();
}

// static nint RhResolveDispatchOnType(MethodTable* type, MethodTable* declarer, ushort slot), with 0 for no answer.
void resolve_on_type(Emitter& il) {
    const Label has_slot = il.label();
    const TypeDesc* method_table = il.method()->signature().parameters[0]->element();
    il.argument(2).argument(0).call(method_table->get_method("get_NumVtableSlots")).branch(Opcode::BltUn, has_slot);
    il.null_pointer().ret();
    il.place(has_slot).argument(0).argument(2).int32(kPointerSize).op(Opcode::Mul).op(Opcode::Add);
    il.int32(layout::kVirtualSlots).op(Opcode::Add).op(Opcode::LdindI).ret();
}

// The same, given an object in place of its type.
void resolve_on_object(Emitter& il) {
    const TypeDesc* helpers = core_type(il.types(), "System.Runtime.CompilerServices.RuntimeHelpers");
    il.argument(0).call(helpers->get_method("GetMethodTable")).arguments_from(1);
    il.call(il.method()->owner()->get_method("RhResolveDispatchOnType")).ret();
}

void refuse_to_emit(Emitter& il) {
    il.throw_new("System.PlatformNotSupportedException",
                 "Reflection.Emit cannot work in a program that aotc compiled, which has no JIT. Use expression trees "
                 "or a source generator, or test RuntimeFeature.IsDynamicCodeSupported first.");
}

void refuse_to_load(Emitter& il) {
    il.throw_new("System.PlatformNotSupportedException",
                 "A program that aotc compiled cannot load assemblies. Compile this one in with `aotc build -r FILE "
                 "--root-assembly NAME`, and get it with Assembly.Load(NAME).");
}

struct Replacement {
    std::string_view name_space, type, method;
    void (*emit)(Emitter&);
};

constexpr Replacement kReplacements[] = {
    {"System", "Delegate", "InitializeOpenInstanceThunkDynamic", initialize_open_instance},
    {"System", "Delegate", "CreateObjectArrayDelegate", create_object_array_delegate},
    {"Internal.Runtime.Augments", "RuntimeAugments", "RawNewObject", raw_new_object},
    {"System.Runtime", "CachedInterfaceDispatch", "RhResolveDispatch", resolve_on_object},
    {"System.Runtime", "CachedInterfaceDispatch", "RhResolveDispatchOnType", resolve_on_type},
    {"System.Reflection.Emit", "ReflectionEmitThrower", "ThrowPlatformNotSupportedException", refuse_to_emit},
    {"System.Runtime.Loader", "AssemblyLoadContext", "InternalLoadFromPath", refuse_to_load},
    {"System.Runtime.Loader", "AssemblyLoadContext", "InternalLoad", refuse_to_load},
};

} // namespace

Signature erased(const Signature& signature) { return map_types(signature, erase); }

bool emit_reflection_intrinsic(Emitter& il) {
    const MethodDesc* method = il.method();
    if (method->assembly() != il.types().core_library()) return false;
    const auto* row = llvm::find_if(kReplacements, [&](const Replacement& candidate) {
        return method->name() == candidate.method && method->owner()->is(candidate.name_space, candidate.type);
    });
    if (row == std::end(kReplacements)) return false;
    row->emit(il);
    return true;
}

std::optional<std::string_view> reflection_advice(const MethodDesc* getter) {
    constexpr std::string_view kGetters[] = {"get_MakeGenericMethod_NoMetadata", "get_Object_NotInvokable",
                                             "get_Reflection_InsufficientMetadata_EdbNeeded"};
    if (!is_in_runtime(getter) || !llvm::is_contained(kGetters, getter->name())) return std::nullopt;
    return "'{0}' was not compiled into this program. Build it with `aotc build --train ARGS`, where a run with ARGS "
           "gets here; or use this type or method in the program's code, with these generic arguments if it has any.";
}

// The thunk's subject only carries the shape. Reflection never calls the thunk of a signature that it cannot box.
const MethodDesc* invoke_thunk(const MethodDesc* method) {
    TypeSystem& types = method->system();
    const TypeDesc* owner = types.core_type("System.Reflection", "DynamicInvokeInfo");
    const TypeDesc* pointer = types.well_known(WellKnown::IntPtr);
    const TypeDesc* byref = types.well_known(WellKnown::Byte)->byref_type();
    const Signature shape = can_be_boxed(method->signature()) ? erased(method->signature())
                                                              : Signature{.result = types.well_known(WellKnown::Void)};
    const std::string name = (shape.has_this ? "InvokeInstance:" : "InvokeStatic:") + shape.to_string();
    return synthesize(Synthetic::InvokeThunk, owner, name,
                      {.result = byref, .parameters = {pointer, byref, byref, pointer}},
                      synthesize(Synthetic::ThunkSlot, owner, "Shape", shape));
}

// static ref byte Thunk(void* code, ref object self, ref byte result, ByReference* arguments)
void emit_invoke_thunk(Emitter& il) {
    const Signature& shape = subject_of(il.method())->signature();
    const FieldDesc* referent = core_type(il.types(), "System.ByReference")->get_field("Value");
    const bool stores_result = !shape.result->is_void() && !shape.result->is_byref();
    if (stores_result) il.argument(2);
    if (shape.has_this) il.argument(1).op(Opcode::LdindRef);
    for (const auto [index, parameter] : llvm::enumerate(shape.parameters)) {
        il.argument(3).int32(int32_t(index * kPointerSize)).op(Opcode::Add).op(Opcode::Ldfld, referent);
        if (!parameter->is_byref()) il.op(Opcode::Ldobj, parameter);
    }
    il.argument(0).op(Opcode::Calli, shape);
    if (stores_result) il.op(Opcode::Stobj, shape.result);
    if (!shape.result->is_byref()) il.argument(2);
    il.ret();
}

const MethodDesc* virtual_caller(const MethodDesc* method) { return stand_in(method, Synthetic::VirtualCaller); }

void emit_virtual_caller(Emitter& il) { il.arguments_from(0).op(Opcode::Callvirt, subject_of(il.method())).ret(); }

const MethodDesc* thunk_in_slot(const TypeDesc* delegate, const MethodDesc* slot) {
    if (!delegate->is_delegate()) return nullptr;
    const Signature& invoke = delegate->get_method("Invoke")->signature();
    if (slot->name() == kOpenInstanceName)
        return synthesize(Synthetic::OpenInstanceThunk, slot->owner(), slot->name(), erased(invoke));
    return synthesize(Synthetic::ObjectArrayThunk, slot->owner(), slot->name(), map_types(invoke, erase_reference));
}

// The first argument is the method's `this`. A reference to a struct needs no dispatch.
void emit_open_instance_thunk(Emitter& il) {
    Signature target = il.method()->signature();
    target.has_this = false;
    il.arguments_from(1).argument(0);
    if (!target.parameters.empty() && target.parameters[0]->is_object())
        il.argument(1);
    else
        il.op(Opcode::Ldnull);
    il.call(il.type(WellKnown::Delegate)->get_method("GetActualTargetFunctionPointer"));
    il.op(Opcode::Calli, target).ret();
}

// Hands the boxed arguments to the Func<object[], object> in `_helperObject`, and copies `ref` arguments back.
void emit_object_array_thunk(Emitter& il) {
    const Signature& shape = il.method()->signature();
    if (!can_be_boxed(shape) || shape.result->is_byref()) {
        il.throw_new("System.NotSupportedException",
                     "An expression tree is interpreted in a program that aotc compiled, so it cannot take or return "
                     "a ref struct, or return a reference.");
        return;
    }
    const TypeDesc* object = il.type(WellKnown::Object);
    const TypeDesc* handler =
        il.types().instantiate(core_type(il.types(), "System.Func`2"), {object->vector_type(), object});
    const Variable arguments = il.local(object->vector_type()), result = il.local(object);

    il.int32(int32_t(shape.parameters.size())).op(Opcode::Newarr, object).store(arguments);
    for (const auto [index, parameter] : llvm::enumerate(shape.parameters)) {
        il.load(arguments).int32(int32_t(index)).argument(index + 1);
        if (parameter->is_byref()) il.op(Opcode::Ldobj, parameter->element());
        il.op(Opcode::Box, without_byref(parameter)).op(Opcode::StelemRef);
    }
    const Label start = il.label();
    il.place(start).argument(0).op(Opcode::Ldfld, delegate_field(il, "_helperObject")).load(arguments);
    il.op(Opcode::Callvirt, handler->get_method("Invoke")).store(result);
    if (llvm::any_of(shape.parameters, std::mem_fn(&TypeDesc::is_byref)))
        il.finally(start, [&] {
            for (const auto [index, parameter] : llvm::enumerate(shape.parameters)) {
                if (!parameter->is_byref()) continue;
                il.argument(index + 1).load(arguments).int32(int32_t(index)).op(Opcode::LdelemRef);
                il.op(Opcode::UnboxAny, parameter->element()).op(Opcode::Stobj, parameter->element());
            }
        });
    if (!shape.result->is_void()) il.load(result).op(Opcode::UnboxAny, shape.result);
    il.ret();
}

// CoreLib only compares the answer with this delegate's own `_functionPointer`, so that is the answer if the delegate
// is of the kind asked for. Of the delegates that call a thunk, only an interpreter's has no extra word.
void emit_recognize_thunk(Emitter& il) {
    const auto field = [&](std::string_view name) -> Emitter& {
        return il.argument(0).op(Opcode::Ldfld, delegate_field(il, name));
    };
    const Label yes = il.label(), no = il.label(), has_extra = il.label();
    field("_firstParameter").argument(0).branch(Opcode::BneUn, no);
    field("_extraFunctionPointerOrData").branch(Opcode::Brtrue, has_extra);
    il.argument(1).int32(kObjectArrayThunk).branch(Opcode::Beq, yes).branch(Opcode::Br, no);

    il.place(has_extra).argument(1).int32(kOpenInstanceThunk).branch(Opcode::BneUn, no);
    for (int32_t kind = 0; kind < kCommonThunks; ++kind) {
        il.argument(0).int32(kind).op(Opcode::Callvirt, il.type(WellKnown::Delegate)->get_method("GetThunk"));
        field("_functionPointer").branch(Opcode::Beq, no);
    }
    il.place(yes);
    field("_functionPointer").ret().place(no).null_pointer().ret();
}

} // namespace aotc::il
