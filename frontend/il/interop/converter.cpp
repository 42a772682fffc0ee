#include "frontend/il/interop/converter.h"

#include "frontend/il/supplied/generators.h"
#include "frontend/types/type_name.h"

namespace aotc::il {
namespace {

using Kind = Form::Kind;

const TypeDesc* interop_type(Emitter& il, std::string_view name) {
    return il.types().core_type(kInteropServices, name);
}

Place offset_by(Emitter& il, Place place, uint32_t offset) {
    return [&il, place = std::move(place), offset] {
        place();
        il.int32(int32_t(offset)).op(Opcode::Add);
    };
}

} // namespace

Place place_of(Emitter& il, Variable variable) {
    return [&il, variable] { il.address(variable); };
}

void call_interop_helper(Emitter& il, std::string_view name) {
    const MethodDesc* helper =
        core_type(il.types(), "Internal.Runtime.CompilerHelpers.InteropHelpers")->find_method(name);
    if (!helper) helper = interop_type(il, "Marshal")->get_method(name, 1);
    if (helper->signature().parameters.back()->kind() == TypeKind::Boolean) il.int32(true).int32(false);
    il.call(helper);
}

Converter::Converter(Emitter& il, const Form& form, Place managed, Place native)
    : il_(il), form_(form), managed_(std::move(managed)), native_(std::move(native)) {
    if (form.kind == Kind::Array) length_ = il.local(il.type(WellKnown::Int32));
}

void Converter::to_native() const {
    const auto convert = [&](llvm::function_ref<void()> operation) {
        store_native([&] { load_managed(), operation(); });
    };
    switch (form_.kind) {
    case Kind::Bits: return convert([] {});
    case Kind::Boolean:
        return convert([&] {
            il_.int32(0).op(Opcode::CgtUn);
            if (form_.as.type == NativeType::VariantBool) il_.op(Opcode::Neg);
        });
    case Kind::Coded: return convert([&] { call_interop_helper(il_, form_.codec->to_native); });
    case Kind::Delegate:
        return convert(
            [&] { il_.call(interop_type(il_, "PInvokeMarshal")->get_method("GetFunctionPointerForDelegate")); });
    case Kind::Handle:
        load_managed();
        il_.string(form_.field ? form_.field->name() : "handle");
        il_.call(method_taking(core_type(il_.types(), "System.ArgumentNullException"), "ThrowIfNull",
                               {il_.type(WellKnown::Object), il_.type(WellKnown::String)}));
        return convert([&] { il_.op(Opcode::Ldfld, handle_base(form_.type)->get_field("handle")); });
    case Kind::HandleRef: return convert([&] { il_.call(form_.type->get_method("ToIntPtr")); });
    case Kind::Custom:
        return if_managed([&] {
            store_native([&] {
                const MethodDesc* marshal = push_marshaler("MarshalManagedToNative");
                load_managed();
                il_.op(Opcode::Callvirt, marshal);
            });
        });
    case Kind::FixedString:
        load_managed(), native_();
        il_.op(Opcode::ConvU).int32(int32_t(form_.count));
        return call_interop_helper(il_, form_.is_wide ? "StringToUnicodeFixedArray" : "StringToByValAnsiString");
    case Kind::FixedArray: return if_managed([&] { write_fixed_array(); });
    case Kind::Record: return if_managed([&] { call_record_stub(Synthetic::RecordToNative); });
    case Kind::Pointer:
    case Kind::Array:
    case Kind::Builder: return allocate(), write();
    }
}

void Converter::from_native() const {
    const auto convert = [&](llvm::function_ref<void()> operation) {
        store_managed([&] { load_native(), operation(); });
    };
    switch (form_.kind) {
    case Kind::Bits: return convert([] {});
    case Kind::Boolean: return convert([&] { il_.int32(0).op(Opcode::CgtUn); });
    case Kind::Coded: return convert([&] { call_interop_helper(il_, form_.codec->from_native); });
    case Kind::Delegate:
        return convert([&] {
            il_.op(Opcode::Ldtoken, form_.type);
            il_.call(interop_type(il_, "PInvokeMarshal")->get_method("GetDelegateForFunctionPointer"));
            il_.op(Opcode::Castclass, form_.type);
        });
    case Kind::Handle: return check_handle_unchanged();
    case Kind::Custom:
        store_managed([&] { il_.op(Opcode::Ldnull); });
        return if_native([&] {
            store_managed([&] {
                const MethodDesc* marshal = push_marshaler("MarshalNativeToManaged");
                load_native();
                il_.op(Opcode::Callvirt, marshal).op(Opcode::Castclass, form_.type);
            });
        });
    case Kind::FixedString:
        return store_managed([&] {
            native_();
            il_.op(Opcode::ConvU).int32(int32_t(form_.count));
            call_interop_helper(il_, form_.is_wide ? "UnicodeToStringFixedArray" : "ByValAnsiStringToString");
        });
    case Kind::FixedArray:
        store_managed([&] { il_.int32(int32_t(form_.count)).op(Opcode::Newarr, form_.type->element()); });
        return for_each_element(&Converter::from_native);
    case Kind::Record: return new_object(), call_record_stub(Synthetic::RecordFromNative);
    case Kind::Pointer:
    case Kind::Array:
    case Kind::Builder: return create(), read();
    case Kind::HandleRef:
        unmarshallable("a " + form_.type->full_name() + " can only be passed by value to native code");
    }
}

void Converter::release() const {
    if (!form_.needs_release()) return;
    if (form_.kind == Kind::Record) return call_record_stub(Synthetic::RecordRelease);
    if (form_.kind == Kind::FixedArray) return for_each_element(&Converter::release);
    if_native([&] {
        if (form_.kind == Kind::Custom) {
            const MethodDesc* clean_up = push_marshaler("CleanUpNativeData");
            load_native();
            il_.op(Opcode::Callvirt, clean_up);
            return;
        }
        if (form_.kind == Kind::Pointer) target().release();
        if (form_.kind == Kind::Array && form_.parts[0].needs_release()) for_each_element(&Converter::release);
        load_native();
        call_interop_helper(il_, form_.codec ? form_.codec->release : "FreeCoTaskMem");
    });
}

void Converter::allocate() const {
    if_managed([&] {
        store_native([&] {
            if (form_.kind == Kind::Builder) {
                load_managed();
                return call_interop_helper(il_, form_.is_wide ? "AllocMemoryForUnicodeStringBuilder"
                                                              : "AllocMemoryForAnsiStringBuilder");
            }
            il_.int32(int32_t(form_.parts[0].size));
            if (form_.kind == Kind::Array) {
                load_managed();
                il_.call(il_.type(WellKnown::Array)->get_method("get_Length")).op(Opcode::Dup).store(length_);
                il_.op(Opcode::MulOvf);
            }
            call_interop_helper(il_, "CoTaskMemAllocAndZeroMemory");
        });
    });
}

void Converter::write() const {
    if_managed([&] {
        if (form_.kind == Kind::Pointer) return target().to_native();
        if (form_.kind == Kind::Array) return for_each_element(&Converter::to_native);
        load_managed(), load_native();
        call_interop_helper(il_, form_.is_wide ? "StringBuilderToUnicodeString" : "StringBuilderToAnsiString");
    });
}

void Converter::create() const {
    if (form_.kind == Kind::Array && !form_.type->is_vector())
        unmarshallable("a " + form_.type->full_name() + " can only be passed by value to native code");
    managed_();
    il_.op(Opcode::Initobj, form_.type);
    if_native([&] {
        if (form_.kind == Kind::Pointer) return new_object();
        if (form_.kind == Kind::Builder)
            return store_managed([&] { il_.op(Opcode::Newobj, form_.type->default_constructor()); });
        store_managed([&] { il_.load(length_).op(Opcode::Newarr, form_.type->element()); });
    });
}

void Converter::read() const {
    if_native([&] {
        if (form_.kind == Kind::Array) return for_each_element(&Converter::from_native);
        if (form_.kind == Kind::Pointer && form_.type->is_value_type()) return target().from_native();
        if (form_.kind == Kind::Pointer) return target().call_record_stub(Synthetic::RecordFromNative);
        load_native(), load_managed();
        call_interop_helper(il_, form_.is_wide ? "UnicodeStringToStringBuilder" : "AnsiStringToStringBuilder");
    });
}

const MethodDesc* Converter::push_marshaler(std::string_view method) const {
    const TypeDesc* contract = interop_type(il_, "ICustomMarshaler");
    const TypeDesc* marshaler = parse_type_name(form_.as.marshaler, form_.as.home);
    const MethodDesc* get_instance = nullptr;
    for (const TypeDesc* type = marshaler; type && !get_instance; type = type->base())
        get_instance =
            type->find_method("GetInstance", {.result = contract, .parameters = {il_.type(WellKnown::String)}});
    if (!get_instance) unmarshallable(marshaler->full_name() + " lacks `static ICustomMarshaler GetInstance(string)`");
    il_.op(Opcode::Ldtoken, form_.type).op(Opcode::Ldtoken, marshaler).string(form_.as.cookie);
    il_.op(Opcode::Ldftn, get_instance);
    call_interop_helper(il_, "InitializeCustomMarshaller");
    il_.op(Opcode::Castclass, contract);
    return contract->get_method(method);
}

void Converter::load_managed() const {
    managed_();
    il_.op(Opcode::Ldobj, form_.type);
}

void Converter::load_native() const {
    native_();
    il_.op(Opcode::Ldobj, passed_type(form_));
}

void Converter::store_managed(llvm::function_ref<void()> value) const {
    managed_(), value();
    il_.op(Opcode::Stobj, form_.type);
}

void Converter::store_native(llvm::function_ref<void()> value) const {
    native_(), value();
    il_.op(Opcode::Stobj, passed_type(form_));
}

// Unless the managed value is a null reference.
void Converter::if_managed(llvm::function_ref<void()> action) const {
    if (form_.type->is_value_type()) return action();
    const Label done = il_.label();
    load_managed();
    il_.branch(Opcode::Brfalse, done);
    action();
    il_.place(done);
}

void Converter::if_native(llvm::function_ref<void()> action) const {
    const Label done = il_.label();
    load_native();
    il_.branch(Opcode::Brfalse, done);
    action();
    il_.place(done);
}

void Converter::for_each_element(Step step) const {
    const bool is_fixed = form_.kind == Kind::FixedArray;
    const Place managed = [&] {
        load_managed();
        il_.call(
            method_taking(interop_type(il_, "MemoryMarshal"), "GetArrayDataReference", il_.type(WellKnown::Array)));
    };
    convert_elements(
        il_, form_.parts[0], managed, is_fixed ? native_ : Place([&] { load_native(); }),
        [&] { is_fixed ? il_.int32(int32_t(form_.count)) : il_.load(length_); }, step);
}

// As in the JIT's runtime, no constructor runs.
void Converter::new_object() const {
    if (form_.type->is_value_type()) return;
    if (form_.type->is_abstract()) unmarshallable(form_.type->full_name() + " is abstract");
    store_managed([&] {
        il_.method_table(form_.type)
            .call(core_type(il_.types(), "System.Runtime.RuntimeImports")->get_method("RhNewObject"));
    });
}

void Converter::write_fixed_array() const {
    const Label is_long_enough = il_.label();
    load_managed();
    il_.op(Opcode::Ldlen).op(Opcode::ConvI4).int32(int32_t(form_.count)).branch(Opcode::Bge, is_long_enough);
    il_.throw_new("System.ArgumentException", "Type could not be marshaled because the length of an embedded array "
                                              "instance does not match the declared length in the layout.");
    il_.place(is_long_enough);
    for_each_element(&Converter::to_native);
}

void Converter::check_handle_unchanged() const {
    if (!form_.field) unmarshallable("a callback cannot take a " + form_.type->full_name());
    const Label is_same = il_.label();
    if_managed([&] {
        load_managed();
        il_.op(Opcode::Ldfld, handle_base(form_.type)->get_field("handle"));
        load_native();
        il_.branch(Opcode::Beq, is_same);
    });
    il_.throw_new("System.NotSupportedException",
                  "Native code cannot set a field that is a SafeHandle or a CriticalHandle.");
    il_.place(is_same);
}

void Converter::call_record_stub(Synthetic stub) const {
    const auto push_managed = [&] { form_.type->is_value_type() ? managed_() : load_managed(); };
    if (stub == Synthetic::RecordToNative) push_managed();
    native_();
    if (stub == Synthetic::RecordFromNative) push_managed();
    il_.call(record_stub(form_.type, stub));
}

// Of what a Pointer points to.
Converter Converter::target() const {
    return {il_, form_.parts[0], managed_, [this] { load_native(); }};
}

void convert_elements(Emitter& il, const Form& element, const Place& managed, const Place& native,
                      llvm::function_ref<void()> count, void (Converter::*step)() const) {
    const Variable index = il.local(il.type(WellKnown::Int32));
    const auto element_of = [&](const Place& first, uint32_t size) -> Place {
        return [&il, &first, index, size] {
            first();
            il.load(index).op(Opcode::ConvU).int32(int32_t(size)).op(Opcode::Mul).op(Opcode::Add);
        };
    };
    const Converter converter(il, element, element_of(managed, element.type->size()), element_of(native, element.size));
    const Label next = il.label(), done = il.label();
    il.int32(0).store(index).place(next).load(index);
    count();
    il.branch(Opcode::Bge, done);
    (converter.*step)();
    il.load(index).int32(1).op(Opcode::Add).store(index).branch(Opcode::Br, next).place(done);
}

const MethodDesc* record_stub(const TypeDesc* type, Synthetic kind) {
    TypeSystem& types = type->system();
    const TypeDesc* nothing = types.well_known(WellKnown::Void);
    const TypeDesc* native = types.well_known(WellKnown::Byte)->byref_type();
    const TypeDesc* managed = type->is_value_type() ? type->byref_type() : type;
    switch (kind) {
    case Synthetic::RecordToNative: return synthesize(kind, type, "ToNative", {nothing, {managed, native}});
    case Synthetic::RecordFromNative: return synthesize(kind, type, "FromNative", {nothing, {native, managed}});
    default: return synthesize(kind, type, "ReleaseNative", {nothing, {native}});
    }
}

void emit_record_stub(Emitter& il, const TargetFacts& target) {
    const Synthetic kind = kind_of(il.method());
    const bool writes = kind == Synthetic::RecordToNative;
    const auto step = writes                                ? &Converter::to_native
                      : kind == Synthetic::RecordFromNative ? &Converter::from_native
                                                            : &Converter::release;
    const Form record = record_form(il.method()->owner(), target);
    const Place native_start = [&] { il.argument(writes ? 1 : 0); };
    if (writes) il.argument(1).int32(0).int32(int32_t(record.size)).op(Opcode::Initblk);
    for (const Form& part : record.parts) {
        const Place managed = [&] { il.argument(writes ? 0 : 1).op(Opcode::Ldflda, part.field); };
        const Place native = offset_by(il, native_start, part.offset);
        if (record.count == 1)
            (Converter(il, part, managed, native).*step)();
        else
            convert_elements(il, part, managed, native, [&] { il.int32(int32_t(record.count)); }, step);
    }
    il.ret();
}

} // namespace aotc::il
