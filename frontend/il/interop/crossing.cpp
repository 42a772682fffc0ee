#include "frontend/il/interop/crossing.h"

#include "frontend/il/interop/conventions.h"
#include "frontend/types/attributes.h"

namespace aotc::il {
namespace {

using Kind = Form::Kind;

struct Rules {
    const TargetFacts& target;
    const Assembly* assembly;
    bool is_wide = false;
    bool converts = !assembly->has_attribute(kCompilerServices, "DisableRuntimeMarshallingAttribute");
};

struct Declared {
    std::string_view name;
    uint16_t flags = 0;
    MarshalAs as;
};

Crossing::Value describe(const TypeDesc* type, const Declared& declared, unsigned position, const Rules& rules) {
    using namespace metadata::param_flags;
    Crossing::Value value = {.is_by_reference = type->is_byref()};
    value.label = position == 0           ? "the result"
                  : declared.name.empty() ? "parameter " + std::to_string(position)
                                          : "the parameter '" + std::string(declared.name) + "'";
    blame(value.label, [&] {
        if (position == 0 && (type->is_byref() || (type->is_array() && declared.as.type != NativeType::Custom)))
            unmarshallable("native code cannot return a " + type->full_name());
        if (type->is_byref()) type = type->element();
        if (!rules.converts && type->contains_gc_pointers())
            unmarshallable(type->full_name() + " is managed, and the assembly has [DisableRuntimeMarshalling]");
        value.form = rules.converts ? parameter_form(type, declared.as, rules.is_wide, rules.target)
                                    : Form{Kind::Bits, type, type->size(), type->alignment()};
    });
    const bool is_directed = declared.flags & (kIn | kOut);
    value.goes_in = !is_directed || (declared.flags & kIn);
    value.comes_out = is_directed ? declared.flags & kOut : value.is_by_reference || value.form.kind == Kind::Builder;
    return value;
}

// `method` gives the names and attributes, if there are any.
Crossing describe(const Signature& signature, const MethodDesc* method, const Rules& rules) {
    llvm::SmallVector<Declared, 8> declared(signature.parameters.size() + 1);
    const metadata::Module& module = rules.assembly->module();
    if (method)
        for (const uint32_t row : module.params_of(method->token().row()))
            if (const metadata::ParamRow parameter = module.param(row); parameter.sequence < declared.size())
                declared[parameter.sequence] = {parameter.name, parameter.flags,
                                                read_marshal_as(rules.assembly, {metadata::Table::Param, row})};

    Crossing crossing;
    if (!signature.result->is_void()) crossing.result = describe(signature.result, declared[0], 0, rules);
    for (unsigned position = 1; position < declared.size(); ++position)
        crossing.parameters.push_back(
            describe(signature.parameters[position - 1], declared[position], position, rules));
    return crossing;
}

} // namespace

void blame(const std::string& label, llvm::function_ref<void()> action) {
    try {
        action();
    } catch (const ResolveError& error) {
        if (error.cause != ResolveError::Cause::Unmarshallable) throw;
        unmarshallable("cannot marshal " + label + ": " + error.what());
    }
}

Signature Crossing::native_signature(TypeSystem& types) const {
    const TypeDesc* pointer = types.well_known(WellKnown::IntPtr);
    const auto type_of = [&](const Value& value) {
        const TypeDesc* type = pointer;
        if (!value.is_by_reference) blame(value.label, [&] { type = passed_type(value.form); });
        return type;
    };
    Signature native = {.result = types.well_known(returns_status ? WellKnown::Int32 : WellKnown::Void)};
    for (const Value& parameter : parameters) native.parameters.push_back(type_of(parameter));
    if (result && returns_status) native.parameters.push_back(pointer);
    if (result && !returns_status) native.result = type_of(*result);
    return is_member_function ? with_convention(std::move(native), kMemberFunction) : native;
}

// With neither SizeConst nor SizeParamIndex, the JIT's runtime takes one element.
void Crossing::set_length(Emitter& il, const Value& array, const Converter& converter,
                          llvm::function_ref<void(unsigned)> push) const {
    if (array.form.kind != Kind::Array) return;
    const std::optional<uint32_t> index = array.form.as.length_parameter;
    il.int32(int32_t(array.form.as.length.value_or(index ? 0 : 1)));
    if (index) {
        const TypeDesc* type = *index < parameters.size() ? parameters[*index].form.type->underlying() : nullptr;
        if (!type || type->kind() < TypeKind::I1 || type->kind() > TypeKind::UIntPtr)
            unmarshallable("its SizeParamIndex names no integer parameter");
        push(*index);
        if (parameters[*index].is_by_reference) il.op(Opcode::Ldobj, type);
        il.op(Opcode::ConvOvfI4).op(Opcode::AddOvf);
    }
    il.store(converter.length());
}

Crossing pinvoke_crossing(const MethodDesc* pinvoke, const TargetFacts& target) {
    using namespace metadata::pinvoke_flags;
    constexpr uint16_t kThiscall = 0x400;
    const uint16_t flags = pinvoke->pinvoke()->flags, characters = flags & kCharSetMask;
    const bool is_wide = characters == kUnicode || (characters == kAutoCharSet && target.speaks_utf16);
    Crossing crossing = describe(pinvoke->signature(), pinvoke, {target, pinvoke->assembly(), is_wide});
    crossing.is_member_function = (flags & kConventionMask) == kThiscall || declares_member_function(pinvoke);
    crossing.sets_last_error = flags & kSetLastError;
    crossing.returns_status = !(pinvoke->impl_flags() & metadata::impl_flags::kPreserveSig);
    return crossing;
}

Crossing delegate_crossing(const TypeDesc* delegate, const TargetFacts& target) {
    constexpr uint64_t kUnicode = 3, kAuto = 4; // of CharSet
    constexpr uint64_t kThiscall = 4;           // of CallingConvention
    const auto attribute = find_attribute(delegate, kInteropServices, "UnmanagedFunctionPointerAttribute");
    const auto setting = [&](std::string_view name) {
        const AttributeValue* value = attribute ? attribute->find_named(name) : nullptr;
        return value ? value->bits : 0;
    };
    const bool is_wide = setting("CharSet") == kUnicode || (setting("CharSet") == kAuto && target.speaks_utf16);
    const MethodDesc* invoke = delegate->get_method("Invoke");
    Crossing crossing = describe(invoke->signature(), invoke, {target, delegate->assembly(), is_wide});
    crossing.is_member_function = attribute && !attribute->fixed.empty() && attribute->fixed[0].bits == kThiscall;
    crossing.sets_last_error = setting("SetLastError");
    return crossing;
}

Crossing pointer_crossing(const Signature& signature, const Assembly* caller, const TargetFacts& target) {
    return describe(signature, nullptr, {target, caller});
}

} // namespace aotc::il
