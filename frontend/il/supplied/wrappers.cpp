// Bodies that do something around a method's own IL, which they call as a synthetic twin.
#include "frontend/il/supplied/generators.h"

namespace aotc::il {
namespace {

const MethodDesc* never_inlined(const MethodDesc* method) {
    return synthesize(Synthetic::AsWritten, method->owner(), method->name(), method->signature(), method,
                      metadata::impl_flags::kNoInlining);
}

// A Q[] is also an IList<object>, so the methods of Array<Q> can be handed any object where they declare a Q.
bool may_get_foreign_item(const MethodDesc* method) {
    const TypeDesc* element = method->owner()->arguments()[0];
    return element->is_reference_type() && !element->is_object();
}

// The test is a method that is never inlined, so that the item's declared type cannot decide it.
void branch_if_item_fits(Emitter& il, unsigned item, Label fits) {
    const TypeDesc* object = il.type(WellKnown::Object);
    const Signature signature = {.result = il.type(WellKnown::Boolean),
                                 .parameters = {il.type(WellKnown::IntPtr), object}};
    il.method_table(il.method()->owner()->arguments()[0]).argument(item);
    il.call(synthesize(Synthetic::IsForeign, il.type(WellKnown::Array), "IsForeign", signature, nullptr,
                       metadata::impl_flags::kNoInlining));
    il.branch(Opcode::Brfalse, fits);
}

} // namespace

Emitter& call_as_written(Emitter& il) { return il.arguments_from(0).call(stand_in(il.method(), Synthetic::AsWritten)); }

void emit_synchronized(Emitter& il) {
    const MethodDesc* method = il.method();
    if (!method->is_static() && method->owner()->is_value_type()) {
        il.throw_new("System.TypeLoadException", method->full_name() + " is synchronized, but a struct has no lock.");
        return;
    }
    const TypeDesc* helpers = core_type(il.types(), "Internal.Runtime.CompilerHelpers.SynchronizedMethodHelpers");
    const TypeDesc* result_type = method->signature().result;
    const Variable monitor = il.local(il.type(WellKnown::Object)), taken = il.local(il.type(WellKnown::Boolean));
    const auto result = result_type->is_void() ? std::nullopt : std::optional(il.local(result_type));
    const Label start = il.label();

    if (method->is_static())
        il.op(Opcode::Ldtoken, method->owner()).call(il.type(WellKnown::Type)->get_method("GetTypeFromHandle", 1));
    else
        il.argument(0);
    il.store(monitor).place(start).load(monitor).address(taken).call(helpers->get_method("MonitorEnter"));
    call_as_written(il);
    if (result) il.store(*result);
    il.finally(start, [&] { il.load(monitor).address(taken).call(helpers->get_method("MonitorExit")); });
    if (result) il.load(*result);
    il.ret();
}

bool emit_resource_reader(Emitter& il) {
    il.arguments_from(0).call(never_inlined(il.method())).ret();
    return true;
}

std::vector<const MethodDesc*> resource_readers(Runtime& runtime) {
    const TypeDesc* owner = runtime.types.get_type(
        "System.Private.Reflection.Execution", "Internal.Reflection.Execution", "ExecutionEnvironmentImplementation");
    return {never_inlined(owner->get_method("FindResourceWithName")),
            never_inlined(owner->get_method("GetManifestResourceNames"))};
}

// static bool IsForeign(MethodTable* element, object item) => item != null && item is not element
void emit_is_foreign(Emitter& il) {
    const TypeDesc* casts = core_type(il.types(), "System.Runtime.TypeCast");
    il.arguments_from(0).call(casts->get_method("IsInstanceOfAny", 2));
    il.argument(1).op(Opcode::Ceq).int32(0).op(Opcode::Ceq).ret();
}

// Contains and IndexOf. A foreign item is sought as an object, and so never reaches `Q.Equals(Q)`.
bool emit_guarded_array_search(Emitter& il) {
    if (!may_get_foreign_item(il.method())) return false;
    const Label fits = il.label();
    branch_if_item_fits(il, 1, fits);
    il.arguments_from(0)
        .call(il.type(WellKnown::Object)->vector_type()->array_implementation()->member(il.method()))
        .ret();
    call_as_written(il.place(fits)).ret();
    return true;
}

// set_Item(index, item). Its own store needs no check if the element type is sealed. A bad index is reported first.
bool emit_guarded_array_store(Emitter& il) {
    if (!may_get_foreign_item(il.method())) return false;
    const Label fits = il.label();
    const TypeDesc* helpers = core_type(il.types(), "Internal.Runtime.CompilerHelpers.ThrowHelpers");
    branch_if_item_fits(il, 2, fits);
    il.argument(1).argument(0).call(il.method()->owner()->get_method("get_Count")).branch(Opcode::BgeUn, fits);
    il.call(helpers->get_method("ThrowArrayTypeMismatchException"));
    call_as_written(il.place(fits)).ret();
    return true;
}

} // namespace aotc::il
