// What the class Marshal needs to know of a type: a struct's native size, offsets and stubs, and a delegate's stubs.
// CoreLib would look these up in tables. Here each question is instead a virtual method that Object seems to have, put
// to a blank object of the type. So reachability makes answers only to the questions that the program can ask, and only
// for the types that it can name. The generic methods of Marshal know their type, and skip all that.
#include "frontend/il/interop/crossing.h"
#include "frontend/il/supplied/generators.h"

namespace aotc::il {
namespace {

using Kind = Form::Kind;

// Answers about structs

void answer_size(Emitter& il, const TargetFacts& target) {
    il.int32(int32_t(record_form(il.method()->owner(), target).size)).ret();
}

void answer_offset(Emitter& il, const TargetFacts& target) {
    const TypeDesc* type = il.method()->owner();
    const Form record = record_form(type, target);
    for (const Form& part : llvm::reverse(record.parts)) {
        const Label other = il.label();
        il.argument(1).string(part.field->name()).call(il.type(WellKnown::String)->get_method("op_Equality"));
        il.branch(Opcode::Brfalse, other).int32(int32_t(part.offset)).ret().place(other);
    }
    il.throw_new("System.ArgumentException",
                 "Field passed in is not a marshaled member of the type '" + type->full_name() + "'.");
}

// Null tells CoreLib to copy the bytes, or that there is nothing to release.
template <Synthetic kStub> void answer_stub(Emitter& il, const TargetFacts& target) {
    const Form record = record_form(il.method()->owner(), target);
    const bool is_needless = kStub == Synthetic::RecordRelease ? !record.needs_release()
                                                               : record.kind == Kind::Bits || record.mirrors_object;
    (is_needless ? il.null_pointer() : il.op(Opcode::Ldftn, record_stub(record.type, kStub))).ret();
}

// Answers about delegates. Each writes its stub once in vain, so that what cannot be marshalled throws to the one who
// asks, and not in the midst of native code.

void answer_callback(Emitter& il, const TargetFacts& target) {
    const TypeDesc* delegate = il.method()->owner();
    Emitter trial(synthesize(Synthetic::Callback, delegate, "Callback",
                             delegate_crossing(delegate, target).native_signature(il.types())));
    emit_callback(trial, target);
    il.op(Opcode::Ldftn, trial.method()).ret();
}

const MethodDesc* native_delegate_call(const TypeDesc* delegate) {
    const MethodDesc* invoke = delegate->get_method("Invoke");
    const TypeDesc* wrapper =
        core_type(delegate->system(), "System.Runtime.InteropServices.NativeFunctionPointerWrapper");
    return synthesize(Synthetic::NativeDelegateCall, wrapper, delegate->name(), invoke->signature(), invoke);
}

void answer_creator(Emitter& il, const TargetFacts& target) {
    const TypeDesc* delegate = il.method()->owner();
    Emitter trial(native_delegate_call(delegate));
    emit_native_delegate_call(trial, target);
    const Signature creator = {il.type(WellKnown::Delegate), {il.type(WellKnown::IntPtr)}};
    il.op(Opcode::Ldftn, synthesize(Synthetic::NativeDelegateCreator, delegate, "FromNative", creator)).ret();
}

struct Question {
    std::string_view name; // of the method of RuntimeInteropData that asks it
    bool is_about_delegates;
    void (*answer)(Emitter&, const TargetFacts&);
};

constexpr Question kQuestions[] = {
    {"GetStructUnsafeStructSize", false, answer_size},
    {"GetStructFieldOffset", false, answer_offset},
    {"GetStructMarshalStub", false, answer_stub<Synthetic::RecordToNative>},
    {"GetStructUnmarshalStub", false, answer_stub<Synthetic::RecordFromNative>},
    {"GetDestroyStructureStub", false, answer_stub<Synthetic::RecordRelease>},
    {"GetDelegateMarshallingStub", true, answer_callback},
    {"GetForwardDelegateCreationStub", true, answer_creator},
};

const Question* question_of(const MethodDesc* method) {
    const Question* found = std::ranges::find(kQuestions, method->name(), &Question::name);
    return found == std::end(kQuestions) ? nullptr : found;
}

std::optional<Form> find_record_form(const TypeDesc* type, const TargetFacts& target) {
    try {
        return type->is_named() && has_layout(type) ? std::optional(record_form(type, target)) : std::nullopt;
    } catch (const ResolveError&) {
        return {};
    }
}

// Takes the RuntimeType from the stack.
void throw_cannot_marshal(Emitter& il) {
    const TypeDesc *texts = core_type(il.types(), "System.SR"), *string = il.type(WellKnown::String);
    const Variable type = il.local(il.type(WellKnown::Object));
    il.store(type).call(texts->get_method("get_Arg_CannotMarshal")).load(type);
    il.call(method_taking(texts, "Format", {string, il.type(WellKnown::Object)}));
    il.op(Opcode::Newobj, method_taking(core_type(il.types(), "System.ArgumentException"), ".ctor", string));
    il.op(Opcode::Throw);
}

// The body of a method of RuntimeInteropData, whose first parameter is the type's handle.
void emit_asking(Emitter& il) {
    TypeSystem& types = il.types();
    const TypeDesc* table_type = core_type(types, "Internal.Runtime.MethodTable");
    const Variable table = il.local(table_type->pointer_type());
    const Label has_no_objects = il.label();
    il.argument_address(0).call(il.type(WellKnown::RuntimeTypeHandle)->get_method("ToMethodTable")).store(table);
    for (const std::string_view test : {"get_HasComponentSize", "get_IsNullable", "get_IsGenericTypeDefinition"})
        il.load(table).call(table_type->get_method(test)).branch(Opcode::Brtrue, has_no_objects);
    il.load(table).call(table_type->get_method("get_NumVtableSlots")).branch(Opcode::Brfalse, has_no_objects);

    // This allocator registers no finalizer.
    il.load(table).call(core_type(types, "System.Runtime.InternalCalls")->get_method("RhpNewFast"));
    Signature asked = il.method()->signature();
    asked.parameters.erase(asked.parameters.begin());
    asked.has_this = true;
    using namespace metadata::method_flags;
    il.arguments_from(1).op(Opcode::Callvirt, types.synthetic_method(il.type(WellKnown::Object), il.method()->name(),
                                                                     asked, kPrivate | kVirtual | kNewSlot,
                                                                     uint8_t(Synthetic::MarshalQuestion)));
    il.ret().place(has_no_objects).argument(0).call(il.type(WellKnown::Type)->get_method("GetTypeFromHandle", 1));
    throw_cannot_marshal(il);
}

// The generic methods of Marshal. What is unusual, such as a null pointer, is left to the method as written.

void emit_read(Emitter& il, const Form& record) {
    const Variable value = il.local(record.type);
    const Label is_null = il.label();
    il.argument(0).branch(Opcode::Brfalse, is_null);
    if (record.type->is_value_type()) {
        Converter(il, record, place_of(il, value), [&] { il.argument(0); }).from_native();
    } else {
        il.op(Opcode::Newobj, record.type->default_constructor()).store(value);
        il.argument(0).load(value).call(record_stub(record.type, Synthetic::RecordFromNative));
    }
    il.load(value).ret().place(is_null).op(Opcode::Ldnull).op(Opcode::UnboxAny, record.type).ret();
}

void emit_null_check(Emitter& il, unsigned pointer) {
    const TypeDesc* exception = core_type(il.types(), "System.ArgumentNullException");
    il.argument(pointer).string("ptr");
    il.call(method_taking(exception, "ThrowIfNull", {il.type(WellKnown::IntPtr), il.type(WellKnown::String)}));
}

void emit_write(Emitter& il, const Form& record) {
    const Converter converter(il, record, [&] { il.argument_address(0); }, [&] { il.argument(1); });
    const Label is_free = il.label();
    emit_null_check(il, 1);
    il.argument(2).branch(Opcode::Brfalse, is_free);
    converter.release();
    il.place(is_free);
    converter.to_native();
    il.ret();
}

bool emit_generic_member(Emitter& il, const TargetFacts& target) {
    const std::string_view name = il.method()->name();
    const size_t parameters = il.method()->signature().parameters.size();
    const TypeDesc* type = il.method()->arguments()[0];
    const std::optional<Form> record = type->is_instantiation() ? std::nullopt : find_record_form(type, target);
    if (!record) return false;
    if (name == "SizeOf" && (parameters == 0 || type->is_value_type())) {
        il.int32(int32_t(record->size)).ret();
    } else if (name == "PtrToStructure" && parameters == 1 && !type->is_abstract() &&
               (type->is_value_type() || type->default_constructor())) {
        emit_read(il, *record);
    } else if (name == "StructureToPtr" && type->is_value_type()) {
        emit_write(il, *record);
    } else if (name == "DestroyStructure") {
        emit_null_check(il, 0);
        Converter(il, *record, {}, [&] { il.argument(0); }).release();
        il.ret();
    } else {
        return false;
    }
    return true;
}

} // namespace

bool emit_marshal_member(Emitter& il, const TargetFacts& target) {
    const MethodDesc* method = il.method();
    if (method->assembly() != il.types().core_library()) return false;
    if (method->is_generic() && method->owner()->is(kInteropServices, "Marshal"))
        return emit_generic_member(il, target);
    if (method->owner()->name() != "RuntimeInteropData" || !question_of(method)) return false;
    emit_asking(il);
    return true;
}

const MethodDesc* marshal_answer(const TypeDesc* type, const MethodDesc* question, const TargetFacts& target) {
    const Question& row = *question_of(question);
    const bool has_answer = (!type->is_instantiation() || row.answer == answer_size) &&
                            (row.is_about_delegates ? type->is_delegate() : find_record_form(type, target).has_value());
    return has_answer ? synthesize(Synthetic::MarshalAnswer, type, question->name(), question->signature()) : question;
}

void emit_marshal_question(Emitter& il) {
    throw_cannot_marshal(il.argument(0).call(il.type(WellKnown::Object)->get_method("GetType")));
}

void emit_marshal_answer(Emitter& il, const TargetFacts& target) {
    try {
        question_of(il.method())->answer(il, target);
    } catch (const ResolveError& error) {
        emit_failure(il, error); // every look-up comes before the first instruction
    }
}

void emit_native_delegate_creator(Emitter& il) {
    const TypeDesc* delegate = il.method()->owner();
    const MethodDesc* call = native_delegate_call(delegate);
    il.argument(0).op(Opcode::Newobj, call->owner()->get_method(".ctor")).op(Opcode::Ldftn, call);
    il.op(Opcode::Newobj, delegate->get_method(".ctor")).ret();
}

} // namespace aotc::il
