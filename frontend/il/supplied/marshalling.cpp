// Data with the same bytes on both sides passes as it is, pinned if by reference. Booleans, characters and strings are
// converted, by value or by reference, and StringBuilders and SafeHandles follow their own protocols. The code for each
// argument is written at once, and what must follow the call is queued. "ANSI" is UTF-8, as on every Unix.
#include "frontend/il/supplied/marshalling.h"

#include "frontend/types/casting.h"

namespace aotc::il {
namespace {

// The values of [MarshalAs] that aotc knows (ECMA-335 II.23.4).
// clang-format off
enum class NativeType : uint8_t {
    Unspecified, Bool = 2, I1, U1, I2, U2, I4, U4, I8, U8, R4, R8, AnsiString = 0x14, WideString, PlatformString,
    Struct = 0x1B, Int = 0x1F, UInt, Function = 0x26, Array = 0x2A, Error = 0x2D, Utf8String = 0x30, NoElement = 0x50,
};
// clang-format on

// Whether a number of `size` bytes, or a struct, stays as it is under [MarshalAs].
bool keeps_bytes(NativeType as, uint32_t size) {
    using enum NativeType;
    switch (as) {
    case Unspecified:
    case Struct: return true;
    case I1:
    case U1: return size == 1;
    case I2:
    case U2: return size == 2;
    case I4:
    case U4:
    case R4:
    case Error: return size == 4;
    case I8:
    case U8:
    case R8:
    case Int:
    case UInt:
    case Function: return size == 8;
    default: return false;
    }
}

bool is_blittable(const TypeDesc* type);

bool has_blittable_fields(const TypeDesc* type) {
    if (type->layout().is_auto) return false;
    const bool wide = type->flags() & metadata::type_flags::kUnicodeClass;
    return llvm::all_of(type->fields(), [&](const FieldDesc* field) {
        if (field->is_static()) return true;
        const metadata::Bytes descriptor = field->assembly()->module().marshal_descriptor_of(field->token());
        const NativeType as = descriptor.empty() ? NativeType::Unspecified : NativeType(descriptor[0]);
        if (!keeps_bytes(as, field->type()->size())) return false;
        switch (field->type()->kind()) {
        case TypeKind::Boolean: return as != NativeType::Unspecified;
        case TypeKind::Char: return as != NativeType::Unspecified || wide;
        default: return is_blittable(field->type());
        }
    });
}

bool is_blittable(const TypeDesc* type) {
    if (type->is_pointer() || type->is_function_pointer() || type->is_enum()) return true;
    if (type->is_primitive()) return type->kind() != TypeKind::Boolean && type->kind() != TypeKind::Char;
    return type->kind() == TypeKind::Struct && has_blittable_fields(type);
}

bool is_blittable_class(const TypeDesc* type) {
    if (type->kind() != TypeKind::Class || type->is_object() || !has_blittable_fields(type)) return false;
    const bool has_layout =
        type->flags() & (metadata::type_flags::kSequentialLayout | metadata::type_flags::kExplicitLayout);
    return has_layout && (type->base()->is_object() || is_blittable_class(type->base()));
}

const TypeDesc* safe_handle(TypeSystem& types) { return core_type(types, "System.Runtime.InteropServices.SafeHandle"); }
bool is_safe_handle(const TypeDesc* type) { return derives_from(type, safe_handle(type->system())); }

const MethodDesc* marshal(TypeSystem& types, std::string_view name) {
    return core_type(types, "System.Runtime.InteropServices.Marshal")->get_method(name, 1);
}

} // namespace

struct Marshaller::Parameter {
    unsigned position; // 0 for the result
    const TypeDesc* type;
    std::string_view name;
    NativeType as = NativeType::Unspecified, element_as = NativeType::Unspecified;
    bool in = true, out = true; // for what can go both ways

    unsigned argument() const { return position - 1; }
};

// How one value is represented natively.
enum class Marshaller::Form : uint8_t { Same, Bool32, Bool8, NarrowChar, NarrowString, WideString };

Marshaller::Marshaller(Emitter& il)
    : il_(il), converts_(!il.method()->assembly()->has_attribute("System.Runtime.CompilerServices",
                                                                 "DisableRuntimeMarshallingAttribute")),
      start_(il.label()) {
    il_.place(start_);
    prepare_result(describe(0));
    for (unsigned position = 1; position <= il_.method()->signature().parameters.size(); ++position) {
        native_.parameters.push_back(pass(describe(position)));
        arguments_.push_back(il_.local(native_.parameters.back()));
        il_.store(arguments_.back());
    }
}

void Marshaller::push_arguments() {
    for (Variable argument : arguments_) il_.load(argument);
}

void Marshaller::save_result() {
    if (native_result_) il_.store(*native_result_);
}

void Marshaller::finish() {
    for (const Step& step : after_call_) step();
    if (!clean_up_.empty())
        il_.finally(start_, [&] {
            for (const Step& step : clean_up_) step();
        });
    if (result_) il_.load(*result_);
    il_.ret();
}

Marshaller::Parameter Marshaller::describe(unsigned position) const {
    const MethodDesc* method = il_.method();
    const metadata::Module& module = method->assembly()->module();
    Parameter parameter = {position,
                           position ? method->signature().parameters[position - 1] : method->signature().result};
    for (uint32_t row : module.params_of(method->token().row())) {
        const metadata::ParamRow declared = module.param(row);
        if (declared.sequence != position) continue;
        parameter.name = declared.name;
        if (declared.flags & (metadata::param_flags::kIn | metadata::param_flags::kOut)) {
            parameter.in = declared.flags & metadata::param_flags::kIn;
            parameter.out = declared.flags & metadata::param_flags::kOut;
        }
        const metadata::Bytes descriptor = module.marshal_descriptor_of({metadata::Table::Param, row});
        if (!descriptor.empty()) parameter.as = NativeType(descriptor[0]);
        if (descriptor.size() > 1 && NativeType(descriptor[1]) != NativeType::NoElement)
            parameter.element_as = NativeType(descriptor[1]);
    }
    return parameter;
}

void Marshaller::reject(const Parameter& parameter) const {
    const std::string what = parameter.position ? "the parameter '" + std::string(parameter.name) + "'" : "the result";
    il_.method()->assembly()->module().fail("aotc cannot marshal " + what + " (" + parameter.type->full_name() +
                                            ") of the P/Invoke " + il_.method()->full_name() +
                                            "; use a blittable type, or [LibraryImport]");
}

bool Marshaller::is_wide(const Parameter& parameter) const {
    using namespace metadata::pinvoke_flags;
    if (parameter.as == NativeType::Unspecified) return (il_.method()->pinvoke()->flags & kCharSetMask) == kUnicode;
    return parameter.as == NativeType::WideString || parameter.as == NativeType::PlatformString ||
           parameter.as == NativeType::I2 || parameter.as == NativeType::U2;
}

std::optional<Marshaller::Form> Marshaller::form_of(const TypeDesc* type, const Parameter& parameter) const {
    using enum NativeType;
    const auto is_given_as = [&](auto... choices) { return ((parameter.as == choices) || ...); };
    if (!converts_) return type->contains_gc_pointers() ? std::nullopt : std::optional(Form::Same);
    if (type->kind() == TypeKind::Boolean) {
        if (is_given_as(Unspecified, Bool, I4, U4)) return Form::Bool32;
        if (is_given_as(I1, U1)) return Form::Bool8;
    } else if (type->kind() == TypeKind::Char) {
        if (is_given_as(Unspecified, I1, U1, I2, U2)) return is_wide(parameter) ? Form::Same : Form::NarrowChar;
    } else if (type->is_string()) {
        if (is_given_as(Unspecified, AnsiString, Utf8String, WideString, PlatformString))
            return is_wide(parameter) ? Form::WideString : Form::NarrowString;
    } else if (is_blittable(type) && keeps_bytes(parameter.as, type->size())) {
        return Form::Same;
    }
    return {};
}

const TypeDesc* Marshaller::native_type(Form form, const TypeDesc* type) const {
    switch (form) {
    case Form::Same: return type;
    case Form::Bool32: return il_.type(WellKnown::Int32);
    case Form::Bool8:
    case Form::NarrowChar: return il_.type(WellKnown::Byte);
    case Form::NarrowString:
    case Form::WideString: return il_.type(WellKnown::IntPtr);
    }
    bug("a marshalled value has no form");
}

const MethodDesc* Marshaller::helper(std::string_view name) const {
    return core_type(il_.types(), "Internal.Runtime.CompilerHelpers.InteropHelpers")->get_method(name);
}

Emitter& Marshaller::to_native(Form form) {
    switch (form) {
    case Form::Same: return il_;
    case Form::Bool32:
    case Form::Bool8: return il_.int32(0).op(Opcode::CgtUn);
    case Form::NarrowChar: return il_.int32(true).int32(false).call(helper("WideCharToAnsiChar"));
    case Form::NarrowString: return il_.call(marshal(il_.types(), "StringToCoTaskMemUTF8"));
    case Form::WideString: return il_.call(marshal(il_.types(), "StringToCoTaskMemUni"));
    }
    bug("a marshalled value has no form");
}

Emitter& Marshaller::from_native(Form form) {
    switch (form) {
    case Form::Same: return il_;
    case Form::Bool32:
    case Form::Bool8: return il_.int32(0).op(Opcode::CgtUn);
    case Form::NarrowChar: return il_.call(helper("AnsiCharToWideChar"));
    case Form::NarrowString: return il_.call(marshal(il_.types(), "PtrToStringUTF8"));
    case Form::WideString: return il_.call(marshal(il_.types(), "PtrToStringUni"));
    }
    bug("a marshalled value has no form");
}

// The stub frees whichever string the local holds in the end, its own or the callee's.
Variable Marshaller::native_local(Form form, const TypeDesc* type) {
    const Variable local = il_.local(native_type(form, type));
    if (type->is_string())
        clean_up_.emplace_back([=, this] { il_.load(local).call(marshal(il_.types(), "FreeCoTaskMem")); });
    return local;
}

const TypeDesc* Marshaller::pass(const Parameter& parameter) {
    const TypeDesc* type = parameter.type;
    if (type->is_byref()) return pass_reference(parameter);
    if (const std::optional<Form> form = form_of(type, parameter)) {
        il_.argument(parameter.argument());
        to_native(*form);
        if (type->is_string()) il_.op(Opcode::Dup).store(native_local(*form, type));
        return native_type(*form, type);
    }
    if (!converts_) reject(parameter);
    if (type->is("System.Text", "StringBuilder")) return pass_builder(parameter);
    if (is_safe_handle(type)) return pass_safe_handle(parameter);
    if (type->is_array() && (parameter.as == NativeType::Unspecified || parameter.as == NativeType::Array)) {
        Parameter element = parameter;
        element.as = parameter.element_as;
        const TypeDesc* memory = core_type(il_.types(), "System.Runtime.InteropServices.MemoryMarshal");
        if (form_of(type->element(), element) == Form::Same)
            return pass_object_data(parameter,
                                    method_taking(memory, "GetArrayDataReference", il_.type(WellKnown::Array)));
    }
    if (!is_blittable_class(type)) reject(parameter);
    const TypeDesc* helpers = core_type(il_.types(), "System.Runtime.CompilerServices.RuntimeHelpers");
    return pass_object_data(parameter, helpers->get_method("GetRawData", 1));
}

// Turns the byref on the stack into a pointer that holds until the call has returned.
const TypeDesc* Marshaller::pin() {
    const Variable pinned = il_.local(il_.type(WellKnown::Byte)->byref_type(), /*pinned=*/true);
    il_.store(pinned).load(pinned).op(Opcode::ConvU);
    after_call_.emplace_back([=, this] { il_.null_pointer().store(pinned); });
    return il_.type(WellKnown::IntPtr);
}

const TypeDesc* Marshaller::pass_reference(const Parameter& parameter) {
    const TypeDesc* type = parameter.type->element();
    const unsigned argument = parameter.argument();
    const std::optional<Form> form = form_of(type, parameter);
    if (form == Form::Same) {
        il_.argument(argument);
        return pin();
    }
    Variable native{};
    if (form) {
        native = native_local(*form, type);
        if (parameter.in) {
            il_.argument(argument).op(Opcode::Ldobj, type);
            to_native(*form).store(native);
        }
        if (parameter.out)
            after_call_.emplace_back([=, this] {
                il_.argument(argument).load(native);
                from_native(*form).op(Opcode::Stobj, type);
            });
    } else if (converts_ && is_safe_handle(type) && !parameter.in) {
        native = il_.local(il_.type(WellKnown::IntPtr));
        const Variable handle = receive_safe_handle(parameter, type, native);
        il_.load(handle).call(safe_handle(il_.types())->get_method("DangerousGetHandle")).store(native);
        after_call_.emplace_back([=, this] { il_.argument(argument).load(handle).op(Opcode::StindRef); });
    } else {
        reject(parameter);
    }
    il_.address(native).op(Opcode::ConvU);
    return il_.type(WellKnown::IntPtr);
}

const TypeDesc* Marshaller::pass_object_data(const Parameter& parameter, const MethodDesc* data_reference) {
    const Variable data = il_.local(il_.type(WellKnown::Byte)->byref_type());
    const Label done = il_.label();
    il_.argument(parameter.argument()).branch(Opcode::Brfalse, done);
    il_.argument(parameter.argument()).call(data_reference).store(data).place(done).load(data);
    return pin();
}

const TypeDesc* Marshaller::pass_builder(const Parameter& parameter) {
    const bool wide = is_wide(parameter);
    const unsigned builder = parameter.argument();
    const Variable buffer = native_local(Form::NarrowString, il_.type(WellKnown::String));
    il_.argument(builder).call(helper(wide ? "AllocMemoryForUnicodeStringBuilder" : "AllocMemoryForAnsiStringBuilder"));
    il_.store(buffer);
    if (parameter.in && wide) il_.argument(builder).load(buffer).call(helper("StringBuilderToUnicodeString"));
    if (parameter.in && !wide)
        il_.argument(builder).load(buffer).int32(true).int32(false).call(helper("StringBuilderToAnsiString"));
    if (parameter.out)
        after_call_.emplace_back([=, this] {
            il_.load(buffer).argument(builder);
            il_.call(helper(wide ? "UnicodeStringToStringBuilder" : "AnsiStringToStringBuilder"));
        });
    il_.load(buffer);
    return il_.type(WellKnown::IntPtr);
}

// The stub holds a reference, so that disposing of the handle meanwhile does not close it.
const TypeDesc* Marshaller::pass_safe_handle(const Parameter& parameter) {
    const TypeDesc* base = safe_handle(il_.types());
    const unsigned handle = parameter.argument();
    const Variable held = il_.local(il_.type(WellKnown::Boolean));
    il_.argument(handle).string(parameter.name);
    il_.call(method_taking(core_type(il_.types(), "System.ArgumentNullException"), "ThrowIfNull",
                           {il_.type(WellKnown::Object), il_.type(WellKnown::String)}));
    il_.argument(handle).address(held).call(base->get_method("DangerousAddRef", 1));
    il_.argument(handle).call(base->get_method("DangerousGetHandle"));
    clean_up_.emplace_back([=, this] {
        const Label done = il_.label();
        il_.load(held).branch(Opcode::Brfalse, done).argument(handle).call(base->get_method("DangerousRelease"));
        il_.place(done);
    });
    return il_.type(WellKnown::IntPtr);
}

// The object is made before the call and filled first thing after it, so that no failure can leak `handle`.
Variable Marshaller::receive_safe_handle(const Parameter& parameter, const TypeDesc* type, Variable handle) {
    if (type->is_abstract() || !type->default_constructor()) reject(parameter);
    const Variable object = il_.local(type);
    il_.op(Opcode::Newobj, type->default_constructor()).store(object);
    after_call_.emplace(after_call_.begin(), [=, this] {
        il_.load(object).load(handle).call(safe_handle(il_.types())->get_method("SetHandle"));
    });
    return object;
}

void Marshaller::prepare_result(const Parameter& parameter) {
    const TypeDesc* type = native_.result = parameter.type;
    if (type->is_void()) return;
    if (const std::optional<Form> form = form_of(type, parameter)) {
        native_.result = native_type(*form, type);
        result_ = native_result_ = native_local(*form, type);
        if (form == Form::Same) return;
        result_ = il_.local(type);
        after_call_.emplace_back([=, this] {
            il_.load(*native_result_);
            from_native(*form).store(*result_);
        });
    } else if (converts_ && is_safe_handle(type)) {
        native_.result = il_.type(WellKnown::IntPtr);
        native_result_ = il_.local(native_.result);
        result_ = receive_safe_handle(parameter, type, *native_result_);
    } else {
        reject(parameter);
    }
}

} // namespace aotc::il
