// The stub around a call of native code. What has the same bytes on both sides passes as it is, pinned if by reference,
// and the rest through a native copy. The code that prepares each argument is written at once, and what must follow the
// call is queued. A `finally` frees whatever the copies hold in the end, be it the stub's or the callee's.
#include "frontend/il/interop/conventions.h"
#include "frontend/il/interop/crossing.h"
#include "frontend/il/supplied/generators.h"

namespace aotc::il {
namespace {

using Kind = Form::Kind;
using Step = std::function<void()>;

class Outgoing {
public:
    Outgoing(Emitter& il, const Crossing& crossing)
        : il_(il), crossing_(crossing), first_(il.method()->signature().has_this) {}

    void emit(llvm::function_ref<void(const Signature&)> call) {
        const Signature native = crossing_.native_signature(il_.types());
        const TypeDesc* errors = il_.types().core_type(kInteropServices, "PInvokeMarshal");
        const Label start = il_.label();
        il_.place(start);
        for (const auto& [index, parameter] : llvm::enumerate(crossing_.parameters))
            blame(parameter.label, [&] { prepare(parameter, first_ + unsigned(index)); });
        if (crossing_.result) blame(crossing_.result->label, [&] { prepare_result(*crossing_.result); });

        if (crossing_.sets_last_error) il_.call(errors->get_method("ClearLastError"));
        run(arguments_);
        call(native);
        const Variable status = il_.local(il_.type(WellKnown::Int32));
        if (!native.result->is_void()) il_.store(crossing_.returns_status ? status : native_result_);
        if (crossing_.sets_last_error) il_.call(errors->get_method("SaveLastError"));
        if (crossing_.returns_status) call_interop_helper(il_.load(status), "ThrowExceptionForHR");

        run(adoptions_);
        run(after_call_);
        if (!clean_up_.empty()) il_.finally(start, [&] { run(clean_up_); });
        if (crossing_.result) il_.load(result_);
        il_.ret();
    }

private:
    static void run(llvm::ArrayRef<Step> steps) {
        for (const Step& step : steps) step();
    }

    void later(const Crossing::Value& value, Step step) {
        after_call_.emplace_back([&value, step = std::move(step)] { blame(value.label, step); });
    }

    void prepare(const Crossing::Value& parameter, unsigned argument) {
        const Form& form = parameter.form;
        if (form.kind == Kind::Bits && !parameter.is_by_reference) {
            arguments_.emplace_back([=, this] { il_.argument(argument); });
        } else if (form.kind == Kind::Bits) {
            pin([&] { il_.argument(argument); }, std::nullopt);
        } else if (const MethodDesc* data = parameter.is_by_reference ? nullptr : data_to_pin(form)) {
            pin([&] { il_.argument(argument).call(data); }, argument);
        } else {
            pass_copy(parameter, argument);
        }
    }

    // The method that gives the address of an object's contents, if native code can use those as they are.
    const MethodDesc* data_to_pin(const Form& form) const {
        TypeSystem& types = il_.types();
        if (form.kind == Kind::Coded && form.is_wide) return form.type->get_method("GetRawStringData");
        if (form.kind == Kind::Array && form.parts[0].kind == Kind::Bits)
            return method_taking(core_type(types, "System.Runtime.InteropServices.MemoryMarshal"),
                                 "GetArrayDataReference", il_.type(WellKnown::Array));
        if (form.kind == Kind::Pointer && form.parts[0].mirrors_object)
            return core_type(types, "System.Runtime.CompilerServices.RuntimeHelpers")->get_method("GetRawData", 1);
        return nullptr;
    }

    // Passes an address that holds until the call has returned; or null, if the argument `object` is null.
    void pin(llvm::function_ref<void()> address, std::optional<unsigned> object) {
        const Variable pinned = il_.local(il_.type(WellKnown::Byte)->byref_type(), /*pinned=*/true);
        const Label done = il_.label();
        if (object) il_.argument(*object).branch(Opcode::Brfalse, done);
        address();
        il_.store(pinned).place(done);
        arguments_.emplace_back([=, this] { il_.load(pinned).op(Opcode::ConvU); });
        after_call_.emplace_back([=, this] { il_.null_pointer().store(pinned); });
    }

    void pass_copy(const Crossing::Value& parameter, unsigned argument) {
        const Form& form = parameter.form;
        const bool by_reference = parameter.is_by_reference;
        const Variable native = il_.local(by_reference ? storage_type(form) : passed_type(form));
        const Place managed = [=, this] { by_reference ? il_.argument(argument) : il_.argument_address(argument); };
        const Converter converter(il_, form, managed, place_of(il_, native));
        arguments_.emplace_back([=, this] { by_reference ? il_.address(native).op(Opcode::ConvU) : il_.load(native); });
        if (form.needs_release()) clean_up_.emplace_back([=] { converter.release(); });

        if (!by_reference && form.points_to_copy()) {
            converter.allocate();
            if (parameter.goes_in) converter.write();
            if (parameter.comes_out) later(parameter, [=] { converter.read(); });
        } else if (parameter.goes_in || !by_reference) {
            if (form.kind == Kind::Handle) hold_handle(parameter, managed);
            converter.to_native();
        }
        if (parameter.goes_in || !by_reference) keep_alive(form, managed);
        if (!by_reference || !parameter.comes_out) return;
        if (form.kind == Kind::Handle) return receive_handle(form.type, managed, native, parameter.goes_in);
        later(parameter, [=, this, &parameter] {
            if (parameter.form.kind == Kind::Custom && parameter.goes_in) discard_custom(converter, managed);
            crossing_.set_length(il_, parameter, converter, [&](unsigned index) { il_.argument(first_ + index); });
            converter.from_native();
        });
    }

    void prepare_result(const Crossing::Value& result) {
        const Form& form = result.form;
        native_result_ = il_.local(crossing_.returns_status ? storage_type(form) : passed_type(form));
        result_ = form.kind == Kind::Bits ? native_result_ : il_.local(form.type);
        if (crossing_.returns_status)
            arguments_.emplace_back([this] { il_.address(native_result_).op(Opcode::ConvU); });
        if (form.kind == Kind::Bits) return;
        if (form.kind == Kind::Handle) return receive_handle(form.type, place_of(il_, result_), native_result_, false);
        const Converter converter(il_, form, place_of(il_, result_), place_of(il_, native_result_));
        later(result, [=] { converter.from_native(); });
        if (form.needs_release()) clean_up_.emplace_back([=] { converter.release(); });
    }

    // A function pointer or a handle is good only while the object that it came from lives.
    void keep_alive(const Form& form, const Place& managed) {
        if (form.kind == Kind::Coded || form.kind == Kind::Builder) return;
        for (const GcSlot slot : form.type->gc_slots()) {
            if (slot.kind != GcKind::Object) continue;
            const Variable object = il_.local(il_.type(WellKnown::Object));
            managed();
            il_.int32(int32_t(slot.offset)).op(Opcode::Add).op(Opcode::LdindRef).store(object);
            after_call_.emplace_back(
                [=, this] { il_.load(object).call(core_type(il_.types(), "System.GC")->get_method("KeepAlive")); });
        }
    }

    // Counts as a user of a SafeHandle, so that disposing of it meanwhile does not close it.
    void hold_handle(const Crossing::Value& parameter, const Place& managed) {
        const TypeDesc* base = handle_base(parameter.form.type);
        if (base->name() != "SafeHandle") return;
        const Variable handle = il_.local(base), is_held = il_.local(il_.type(WellKnown::Boolean));
        const Label is_null = il_.label();
        managed();
        il_.op(Opcode::LdindRef).op(Opcode::Dup).store(handle).branch(Opcode::Brfalse, is_null);
        il_.load(handle).address(is_held).call(base->get_method("DangerousAddRef", 1)).place(is_null);
        clean_up_.emplace_back([=, this] {
            const Label done = il_.label();
            il_.load(is_held).branch(Opcode::Brfalse, done).load(handle).call(base->get_method("DangerousRelease"));
            il_.place(done);
        });
    }

    // The object is made before the call and filled first thing after it, so that no failure can leak the handle. If an
    // old handle went in and is still there, it keeps its object.
    void receive_handle(const TypeDesc* type, const Place& managed, Variable native, bool has_old) {
        if (type->is_abstract() || !type->default_constructor())
            unmarshallable(type->full_name() + " is abstract or lacks a constructor without parameters");
        const FieldDesc* value = handle_base(type)->get_field("handle");
        const Variable object = il_.local(type), old = il_.local(il_.type(WellKnown::IntPtr));
        il_.op(Opcode::Newobj, type->default_constructor()).store(object);
        has_old ? il_.load(native).store(old) : il_.load(object).op(Opcode::Ldfld, value).store(native);
        adoptions_.emplace_back([=, this] {
            const Label done = il_.label();
            if (has_old) il_.load(native).load(old).branch(Opcode::Beq, done);
            il_.load(object).load(native).op(Opcode::Stfld, value);
            managed();
            il_.load(object).op(Opcode::StindRef).place(done);
        });
    }

    void discard_custom(const Converter& converter, const Place& managed) {
        const Label done = il_.label();
        managed();
        il_.op(Opcode::LdindRef).branch(Opcode::Brfalse, done);
        const MethodDesc* clean_up = converter.push_marshaler("CleanUpManagedData");
        managed();
        il_.op(Opcode::LdindRef).op(Opcode::Callvirt, clean_up).place(done);
    }

    Emitter& il_;
    const Crossing& crossing_;
    const unsigned first_; // the argument that is the first parameter
    Variable native_result_{}, result_{};
    std::vector<Step> arguments_, adoptions_, after_call_, clean_up_;
};

Signature as_unmanaged(Signature signature) {
    signature.convention = CallingConvention::Unmanaged;
    return signature;
}

bool needs_stub(const Signature& signature, const Assembly* caller, const TargetFacts& target) {
    const auto is_plain = [](const Crossing::Value& value) {
        return value.form.kind == Kind::Bits && !value.is_by_reference;
    };
    try {
        const Crossing crossing = pointer_crossing(signature, caller, target);
        return !llvm::all_of(crossing.parameters, is_plain) || (crossing.result && !is_plain(*crossing.result));
    } catch (const ResolveError&) {
        return true; // the stub fails, and not its whole caller
    }
}

} // namespace

void emit_outgoing(Emitter& il, const Crossing& crossing, llvm::function_ref<void(const Signature&)> call) {
    Outgoing(il, crossing).emit(call);
}

const MethodDesc* native_pointer_stub(Runtime& runtime, const MethodDesc* caller, const Signature& signature) {
    if (!signature.is_unmanaged() || is_in_runtime(caller) ||
        !needs_stub(signature, caller->assembly(), runtime.target))
        return nullptr;
    Signature stub =
        signature.convention == CallingConvention::Thiscall ? with_convention(signature, kMemberFunction) : signature;
    stub.convention = CallingConvention::Managed;
    stub.parameters.push_back(runtime.types.well_known(WellKnown::IntPtr));
    return synthesize(Synthetic::NativePointerCall, caller->assembly()->global_type(), "CallNative", stub);
}

void emit_native_pointer_call(Emitter& il, const TargetFacts& target) {
    Signature declared = il.method()->signature();
    declared.parameters.pop_back();
    emit_outgoing(il, pointer_crossing(declared, il.method()->assembly(), target), [&](Signature native) {
        native.modifiers = declared.modifiers;
        il.argument(declared.parameters.size()).op(Opcode::Calli, as_unmanaged(std::move(native)));
    });
}

void emit_native_delegate_call(Emitter& il, const TargetFacts& target) {
    emit_outgoing(il, delegate_crossing(subject_of(il.method())->owner(), target), [&](const Signature& native) {
        il.argument(0).call(il.method()->owner()->get_method("get_NativeFunctionPointer"));
        il.op(Opcode::Calli, as_unmanaged(native));
    });
}

} // namespace aotc::il
