#include "frontend/il/interop/form.h"

#include "frontend/types/casting.h"

#include <llvm/Support/MathExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace aotc::il {
namespace {

using enum NativeType;
using Kind = Form::Kind;

constexpr uint64_t kLargestForm = 1U << 30;
constexpr unsigned kDeepestNesting = 64;

// "ANSI" is UTF-8, or on Windows the system's code page.
constexpr Codec kAnsi = {WellKnown::IntPtr, "StringToAnsiString", "AnsiStringToString", "FreeCoTaskMem"};
constexpr Codec kUtf8 = {WellKnown::IntPtr, "StringToCoTaskMemUTF8", "PtrToStringUTF8", "FreeCoTaskMem"};
constexpr Codec kUtf16 = {WellKnown::IntPtr, "StringToCoTaskMemUni", "PtrToStringUni", "FreeCoTaskMem"};
constexpr Codec kBasic = {WellKnown::IntPtr, "StringToBSTR", "BstrBufferToString", "FreeBSTR"};
constexpr Codec kAnsiBasic = {WellKnown::IntPtr, "StringToAnsiBstrBuffer", "AnsiBstrBufferToString", "FreeBSTR"};
constexpr Codec kAnsiCharacter = {WellKnown::Byte, "WideCharToAnsiChar", "AnsiCharToWideChar"};
constexpr Codec kDate = {WellKnown::Double, "DateTimeToOleDateTime", "OleDateTimeToDateTime"};
constexpr Codec kCurrency = {WellKnown::Int64, "DecimalToOleCurrency", "OleCurrencyToDecimal"};

bool is_one_of(NativeType type, auto... choices) { return ((type == choices) || ...); }

// Whether a number or pointer of `size` bytes may be declared so.
bool names_size(NativeType as, uint32_t size) {
    switch (size) {
    case 1: return is_one_of(as, Unspecified, I1, U1);
    case 2: return is_one_of(as, Unspecified, I2, U2);
    case 4: return is_one_of(as, Unspecified, I4, U4, R4, Error);
    default: return is_one_of(as, Unspecified, I8, U8, R8, Int, UInt, Function);
    }
}

Form bits(const TypeDesc* type) { return {Kind::Bits, type, type->size(), type->alignment()}; }

Form coded(const TypeDesc* type, const Codec& codec) {
    const uint32_t size = type->system().well_known(codec.native)->size();
    return {Kind::Coded, type, size, size, 1, &codec == &kUtf16, &codec};
}

Form around(Kind kind, const TypeDesc* type, Form part) {
    Form form = {kind, type};
    form.parts.push_back(std::move(part));
    return form;
}

uint32_t checked_size(uint64_t size, const TypeDesc* type) {
    if (size > kLargestForm) unmarshallable(type->full_name() + " is too large");
    return uint32_t(size);
}

// Makes the forms of the members of one record or signature.
class Former {
public:
    Former(const TargetFacts& target, bool is_wide) : target_(target), is_wide_(is_wide) {}

    Form parameter(const TypeDesc* type, const MarshalAs& as) const {
        std::optional<Form> form = parameter_only(type, as);
        return complete(form ? std::move(form) : value(type, as.type), type, as);
    }

    Form field(const FieldDesc* field) const {
        const MarshalAs as = read_marshal_as(field->assembly(), field->token());
        std::optional<Form> form = field_only(field->type(), as);
        return complete(form ? std::move(form) : value(field->type(), as.type), field->type(), as);
    }

private:
    static Form complete(std::optional<Form> form, const TypeDesc* type, const MarshalAs& as) {
        if (!form)
            unmarshallable(type->full_name() + " has no native form" +
                           (as.type == Unspecified ? "" : " under its [MarshalAs]"));
        form->as = as;
        return std::move(*form);
    }

    std::optional<Form> parameter_only(const TypeDesc* type, const MarshalAs& as) const {
        if (as.type == Custom && type->is_reference_type()) return Form{Kind::Custom, type};
        if (type->is(kInteropServices, "HandleRef")) return Form{Kind::HandleRef, type};
        if (type->is("System.Text", "StringBuilder")) return builder(type, as.type);
        if (type->is_array() && is_one_of(as.type, Unspecified, Array))
            return around(Kind::Array, type, element(type, as));
        const bool is_class = type->kind() == TypeKind::Class && has_layout(type) && !handle_base(type);
        if ((is_class && is_one_of(as.type, Unspecified, StructPointer)) ||
            (type->is("System", "Guid") && as.type == StructPointer))
            return around(Kind::Pointer, type, record_form(type, target_));
        return {};
    }

    std::optional<Form> field_only(const TypeDesc* type, const MarshalAs& as) const {
        const uint32_t length = as.length.value_or(0);
        if (type->is_string() && as.type == FixedString && length != 0) {
            const uint32_t unit = is_wide_ ? 2 : 1;
            return Form{Kind::FixedString, type, checked_size(uint64_t(length) * unit, type), unit, length, is_wide_};
        }
        if (type->is_vector() && as.type == FixedArray && length != 0) {
            Form form = around(Kind::FixedArray, type, element(type, as));
            form.count = length;
            form.size = checked_size(uint64_t(length) * form.parts[0].size, type);
            form.alignment = form.parts[0].alignment;
            return form;
        }
        if (type->kind() == TypeKind::Class && has_layout(type) && !type->is_abstract() && !handle_base(type) &&
            is_one_of(as.type, Unspecified, Struct))
            return record_form(type, target_);
        return {};
    }

    Form element(const TypeDesc* array, const MarshalAs& as) const {
        const TypeDesc* type = array->element();
        if (type->is_reference_type() && !type->is_string()) unmarshallable(array->full_name() + " holds objects");
        // What is declared for the elements matters only where there is a choice.
        const bool has_choice = type->is_string() || type->kind() == TypeKind::Boolean ||
                                type->kind() == TypeKind::Char || as.element == Currency;
        const MarshalAs each = {has_choice ? as.element : Unspecified};
        return complete(value(type, each.type), type, each);
    }

    std::optional<Form> value(const TypeDesc* type, NativeType as) const {
        if (type->kind() == TypeKind::Boolean) return boolean(type, as);
        if (type->kind() == TypeKind::Char) return character(type, as);
        if (type->is_string()) {
            const Codec* codec = string_codec(as);
            return codec ? std::optional(coded(type, *codec)) : std::nullopt;
        }
        if (type->underlying()->is_primitive() || type->is_pointer() || type->is_function_pointer())
            return names_size(as, type->size()) ? std::optional(bits(type)) : std::nullopt;
        if (type->is("System", "Decimal") && as == Currency) return coded(type, kCurrency);
        if (type->kind() == TypeKind::Struct && is_one_of(as, Unspecified, Struct))
            return type->is("System", "DateTime") ? coded(type, kDate) : record_form(type, target_);
        if (type->kind() != TypeKind::Class) return {};
        if (derives_from(type, type->system().well_known(WellKnown::Delegate)) && !type->is_instantiation() &&
            is_one_of(as, Unspecified, Function))
            return Form{Kind::Delegate, type};
        if (handle_base(type) && as == Unspecified) return Form{Kind::Handle, type};
        return {};
    }

    static std::optional<Form> boolean(const TypeDesc* type, NativeType as) {
        const uint32_t size = is_one_of(as, I1, U1) ? 1 : as == VariantBool ? 2 : 4;
        if (size == 4 && !is_one_of(as, Unspecified, Bool, I4, U4)) return {};
        return Form{Kind::Boolean, type, size, size};
    }

    std::optional<Form> character(const TypeDesc* type, NativeType as) const {
        if (!is_one_of(as, Unspecified, I1, U1, I2, U2)) return {};
        return (as == Unspecified ? is_wide_ : is_one_of(as, I2, U2)) ? bits(type) : coded(type, kAnsiCharacter);
    }

    const Codec* string_codec(NativeType as) const {
        switch (as) {
        case Unspecified: return is_wide_ ? &kUtf16 : &kAnsi;
        case AnsiString: return &kAnsi;
        case Utf8String: return &kUtf8;
        case WideString:
        case PlatformString: return &kUtf16;
        case BasicString:
        case PlatformBasicString: return &kBasic;
        case AnsiBasicString: return &kAnsiBasic;
        default: return nullptr;
        }
    }

    std::optional<Form> builder(const TypeDesc* type, NativeType as) const {
        const Codec* codec = string_codec(as);
        const bool is_ansi = codec == &kAnsi || (codec == &kUtf8 && !target_.speaks_utf16);
        if (!is_ansi && codec != &kUtf16) return {};
        return Form{.kind = Kind::Builder, .type = type, .is_wide = !is_ansi};
    }

    const TargetFacts& target_;
    const bool is_wide_;
};

// Adds the fields that `type` itself declares, after those of its bases.
void place_fields(Form& record, const TypeDesc* type, const TargetFacts& target) {
    using namespace metadata::type_flags;
    constexpr uint32_t kNoPacking = 128;
    const metadata::Module& module = type->assembly()->module();
    const auto declared = module.class_layout_of(type->token().row()).value_or(metadata::ClassLayoutRow{});
    const Former former(target, type->flags() & kAutoClass ? target.speaks_utf16 : type->flags() & kUnicodeClass);
    const uint64_t origin = record.size;
    uint64_t end = origin;
    for (const FieldDesc* field : type->instance_fields()) {
        Form part = former.field(field);
        const uint32_t alignment = std::min<uint32_t>(part.alignment, declared.packing ? declared.packing : kNoPacking);
        const uint64_t offset = type->flags() & kExplicitLayout
                                    ? origin + module.explicit_offset_of(field->token().row()).value_or(0)
                                    : llvm::alignTo(end, alignment);
        end = std::max(end, offset + uint64_t(part.size) * record.count);
        record.alignment = std::max(record.alignment, alignment);
        part.field = field;
        part.offset = checked_size(offset, type);
        record.parts.push_back(std::move(part));
    }
    end = declared.size ? std::max(end, origin + declared.size) : llvm::alignTo(end, record.alignment);
    record.size = checked_size(end, type);
}

void place_with_bases(Form& record, const TypeDesc* type, const TargetFacts& target) {
    if (!has_layout(type)) unmarshallable(type->full_name() + " has automatic layout");
    const TypeDesc* base = type->is_value_type() ? nullptr : type->base();
    if (base && !base->is_object()) place_with_bases(record, base, target);
    place_fields(record, type, target);
}

} // namespace

MarshalAs read_marshal_as(const Assembly* assembly, metadata::Token field_or_parameter) {
    constexpr uint32_t kNoElement = 0x50, kHasLengthParameter = 1;
    const metadata::Module& module = assembly->module();
    metadata::BlobReader reader = module.reader(module.marshal_descriptor_of(field_or_parameter), "a [MarshalAs]");
    const auto next = [&] { return reader.at_end() ? std::nullopt : std::optional(reader.compressed()); };
    const auto next_type = [&] {
        const uint32_t value = next().value_or(kNoElement);
        return value == kNoElement ? Unspecified : NativeType(value);
    };

    MarshalAs as = {next_type()};
    if (as.type == Array) {
        as.element = next_type();
        as.length_parameter = next();
        as.length = next();
        if (!(next().value_or(kHasLengthParameter) & kHasLengthParameter)) as.length_parameter.reset();
    } else if (is_one_of(as.type, FixedString, FixedArray)) {
        as.length = next();
        as.element = next_type();
    } else if (as.type == Custom) {
        reader.counted_string(); // a GUID and a native type's name, both unused
        reader.counted_string();
        as.marshaler = reader.counted_string().value_or("");
        as.cookie = reader.counted_string().value_or("");
        as.home = assembly;
    }
    return as;
}

bool Form::needs_release() const {
    if (points_to_copy() || kind == Kind::Custom) return true;
    return codec ? !codec->release.empty() : llvm::any_of(parts, std::mem_fn(&Form::needs_release));
}

Form parameter_form(const TypeDesc* type, const MarshalAs& as, bool is_wide, const TargetFacts& target) {
    return Former(target, is_wide).parameter(type, as);
}

Form record_form(const TypeDesc* type, const TargetFacts& target) {
    thread_local unsigned depth = 0;
    const llvm::SaveAndRestore nested(depth, depth + 1);
    if (depth > kDeepestNesting) unmarshallable(type->full_name() + " contains itself, or nests too deeply");

    Form record = {Kind::Record, type, 0, 1, std::max(type->inline_array_length(), 1U)};
    place_with_bases(record, type, target);
    record.size = std::max(record.size, 1U);

    const uint32_t start = type->is_value_type() ? 0 : kPointerSize;
    const bool is_blittable = llvm::all_of(record.parts, [&](const Form& part) {
        return part.kind == Kind::Bits && part.field->offset() == start + part.offset;
    });
    if (!is_blittable && type->is_instantiation())
        unmarshallable(type->full_name() + " is generic, and not the same in native memory");
    if (is_blittable && type->is_value_type()) {
        record.kind = Kind::Bits;
        record.size = type->size();
        record.alignment = type->alignment();
    } else if (is_blittable) {
        record.mirrors_object = start + record.size <= llvm::alignTo(type->layout().size, kPointerSize);
    }
    return record;
}

void unmarshallable(const std::string& reason) { throw ResolveError(ResolveError::Cause::Unmarshallable, reason); }

bool has_layout(const TypeDesc* type) {
    return type->flags() & (metadata::type_flags::kSequentialLayout | metadata::type_flags::kExplicitLayout);
}

const TypeDesc* handle_base(const TypeDesc* type) {
    while (type && !type->is(kInteropServices, "SafeHandle") && !type->is(kInteropServices, "CriticalHandle"))
        type = type->base();
    return type;
}

} // namespace aotc::il
