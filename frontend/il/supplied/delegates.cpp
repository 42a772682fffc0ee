// The members of delegate types, and their thunks. Invoke calls `_functionPointer` as an instance method of
// `_firstParameter`. For any target but an instance method, those are a thunk and the delegate itself.
// A thunk only moves its arguments, so delegate types whose signatures differ in no more than their reference types
// share their thunks and their override of GetThunk. CoreLib compares thunks only within one delegate type.
#include "frontend/il/supplied/generators.h"
#include "frontend/il/supplied/reflection.h"

namespace aotc::il {
namespace {

Signature invoke_shape(const TypeDesc* delegate) { return erased(delegate->get_method("Invoke")->signature()); }

const MethodDesc* thunk(Synthetic kind, const Signature& shape) {
    const std::string_view name = kind == Synthetic::MulticastThunk      ? "InvokeMulticastThunk"
                                  : kind == Synthetic::ClosedStaticThunk ? "InvokeClosedStaticThunk"
                                                                         : "InvokeOpenStaticThunk";
    return synthesize(kind, shape.result->system().well_known(WellKnown::Delegate), name, shape);
}

// Replaces the delegate on the stack by one of its fields.
Emitter& load_field(Emitter& il, std::string_view name) {
    return il.op(Opcode::Ldfld, il.type(WellKnown::Delegate)->get_field(name));
}

} // namespace

const MethodDesc* delegate_thunk(const TypeDesc* delegate, StaticThunk kind) {
    return thunk(kind == StaticThunk::Closed ? Synthetic::ClosedStaticThunk : Synthetic::OpenStaticThunk,
                 invoke_shape(delegate));
}

// The override's subject is the multicast thunk, which gives it the shape.
const MethodDesc* get_thunk_override(const TypeDesc* delegate, const MethodDesc* inherited) {
    return synthesize(Synthetic::GetThunk, inherited->owner(), inherited->name(), inherited->signature(),
                      thunk(Synthetic::MulticastThunk, invoke_shape(delegate)));
}

void emit_get_thunk(Emitter& il) {
    // In the order of Delegate's constants.
    constexpr Synthetic kKinds[] = {Synthetic::MulticastThunk, Synthetic::ClosedStaticThunk,
                                    Synthetic::OpenStaticThunk};
    const Signature& shape = subject_of(il.method())->signature();
    const Label cases[] = {il.label(), il.label(), il.label()};
    const MethodDesc* recognize = synthesize(Synthetic::RecognizeThunk, il.method()->owner(), "RecognizeThunk",
                                             il.method()->signature(), nullptr, metadata::impl_flags::kNoInlining);
    il.argument(1).switch_to(cases).arguments_from(0).call(recognize).ret();
    for (auto [label, kind] : llvm::zip_equal(cases, kKinds))
        il.place(label).op(Opcode::Ldftn, thunk(kind, shape)).ret();
}

void emit_static_thunk(Emitter& il, StaticThunk kind) {
    Signature target = il.method()->signature();
    target.has_this = false;
    if (kind == StaticThunk::Closed) {
        target.parameters.insert(target.parameters.begin(), il.type(WellKnown::Object));
        load_field(il.argument(0), "_helperObject");
    }
    load_field(il.arguments_from(1).argument(0), "_extraFunctionPointerOrData");
    il.op(Opcode::Tail).op(Opcode::Calli, target).ret();
}

// `_helperObject` is an array of wrapped delegates, of which the first `_extraFunctionPointerOrData` are in use. There
// are at least two, and the last one's result is returned.
void emit_multicast_thunk(Emitter& il) {
    const Signature& shape = il.method()->signature();
    const TypeDesc* delegate = il.type(WellKnown::Delegate);
    const TypeDesc* wrapper = delegate->assembly()->find_nested_type(delegate, "Wrapper");
    const Variable list = il.local(wrapper->vector_type()), index = il.local(il.type(WellKnown::Int32)),
                   current = il.local(delegate);
    const Label next = il.label(), done = il.label();

    load_field(il.argument(0), "_helperObject").store(list);
    il.place(next).load(list).load(index).op(Opcode::Ldelema, wrapper);
    il.op(Opcode::Ldfld, wrapper->get_field("Value")).store(current);
    load_field(il.load(current), "_firstParameter").arguments_from(1);
    load_field(il.load(current), "_functionPointer").op(Opcode::Calli, shape);

    il.load(index).int32(1).op(Opcode::Add).op(Opcode::Dup).store(index);
    load_field(il.argument(0), "_extraFunctionPointerOrData").op(Opcode::ConvI4).branch(Opcode::Bge, done);
    if (!shape.result->is_void()) il.op(Opcode::Pop);
    il.branch(Opcode::Br, next).place(done).ret();
}

// The importer expands `newobj` and calls of Invoke, so those two bodies serve only callers that have their address.
void emit_delegate_member(Emitter& il) {
    if (il.method()->name() == "Invoke")
        il.arguments_from(0).op(Opcode::Callvirt, il.method()).ret();
    else // the constructor, BeginInvoke and EndInvoke
        il.throw_new("System.PlatformNotSupportedException", "Operation is not supported on this platform.");
}

} // namespace aotc::il
