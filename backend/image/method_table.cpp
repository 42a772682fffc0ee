#include "backend/image/method_table.h"

#include "backend/image/templates.h"
#include "frontend/runtime/object_layout.h"
#include "frontend/types/canonical.h"

#include <bit>

namespace aotc {

namespace {

namespace flag {
constexpr uint32_t kEagerFinalizer = 0x1;
constexpr uint32_t kCriticalFinalizer = 0x2;
constexpr uint32_t kDynamicInterfaceCastable = 0x8;
constexpr uint32_t kByRefLike = 0x10;
constexpr unsigned kPaddingShift = 5;
constexpr unsigned kNullableOffsetShift = 8;
constexpr uint32_t kFunctionPointer = 0x1'0000;
constexpr uint32_t kParameterized = 0x2'0000;
constexpr uint32_t kGenericDefinition = 0x3'0000;
constexpr uint32_t kFinalizer = 0x10'0000;
constexpr uint32_t kVariance = 0x80'0000;
constexpr uint32_t kHasReferences = 0x100'0000;
constexpr uint32_t kInstantiation = 0x200'0000;
constexpr unsigned kElementTypeShift = 26;
constexpr uint32_t kComponentSize = 0x8000'0000; // the low half is a size, in place of flags
} // namespace flag

constexpr uint32_t kUnmanagedFunctionPointer = 0x8000'0000; // in the base size
constexpr uint32_t kBoxOverhead = 16;                       // the header and the MethodTable pointer
constexpr uint32_t kSmallestObject = 24;
constexpr uint32_t kStringBaseSize = 22;
constexpr uint8_t kArrayCovariant = 0x20;
constexpr uint64_t kUnfilled = ~uint64_t(0); // in the first slot, until the type builder has filled the vtable

// The runtime's EETypeElementType.
uint32_t element_type(const TypeDesc* type) {
    type = type->underlying();
    switch (type->kind()) {
    case TypeKind::Struct: return type->is_nullable() ? 0x12 : 0x10;
    case TypeKind::Class: return type == type->system().well_known(WellKnown::Array) ? 0x16 : 0x14;
    case TypeKind::Interface: return 0x15;
    case TypeKind::MdArray: return 0x17;
    case TypeKind::Vector: return 0x18;
    case TypeKind::ByRef: return 0x19;
    case TypeKind::Pointer: return 0x1A;
    case TypeKind::FunctionPointer: return 0x1B;
    default:
        require(type->is_void() || type->is_primitive(), "a generic parameter has no MethodTable");
        return 1 + uint32_t(type->kind()); // both lists have the same order
    }
}

bool is_core(const TypeDesc* type, std::string_view name_space, std::string_view name) {
    return type->is(name_space, name) && type->assembly() == type->system().core_library();
}

bool is_array_enumerator(const TypeDesc* type) { return is_core(type, "System", "SZGenericArrayEnumerator`1"); }

// The casting code applies array covariance only to types with this flag, so the invariant interfaces of arrays and
// the arrays' enumerator have it too.
bool has_variance_flag(const TypeDesc* type) {
    return type->has_variance() || is_array_enumerator(type) ||
           is_core(type, "System.Collections.Generic", "IList`1") ||
           is_core(type, "System.Collections.Generic", "ICollection`1");
}

uint32_t finalizer_flags(const TypeDesc* type) {
    uint32_t flags = flag::kFinalizer;
    if (is_core(type, "System", "WeakReference") || is_core(type, "System", "WeakReference`1"))
        flags |= flag::kEagerFinalizer;
    for (; type; type = type->base())
        if (is_core(type, "System.Runtime.ConstrainedExecution", "CriticalFinalizerObject"))
            flags |= flag::kCriticalFinalizer;
    return flags;
}

void describe_array(const TypeDesc* type, TableOutline& out) {
    out.flags |= flag::kParameterized | flag::kComponentSize;
    out.related = type->element();
    out.base_size = kSmallestObject + (type->is_vector() ? 0 : 8 * type->rank());
    const Layout& element = type->element()->value_layout();
    if (element.size > UINT16_MAX)
        throw InputError("cannot have an array of " + type->element()->full_name() +
                         ": an element must be under 64 KB");
    out.flags |= element.size;
    out.gc_desc = array_gc_desc(element, out.base_size);
}

void describe_value_type(const TypeDesc* type, TableOutline& out) {
    out.base_size = kSmallestObject;
    if (type->is_void()) return;
    out.base_size = type->instance_size();
    out.flags |= (out.base_size - kBoxOverhead - type->size()) << flag::kPaddingShift;
    if (type->is_nullable())
        out.flags |= uint32_t(std::countr_zero(type->get_field("value")->offset())) << flag::kNullableOffsetShift;
    out.gc_desc = object_gc_desc(type->value_layout(), layout::kFirstField, out.base_size);
}

void describe_class(const TypeDesc* type, TableOutline& out) {
    if (type->is_string()) {
        out.flags |= flag::kComponentSize | sizeof(char16_t);
        out.base_size = kStringBaseSize;
        return;
    }
    out.base_size = type->instance_size();
    out.gc_desc = object_gc_desc(type->layout(), 0, out.base_size);
}

void describe_closed_type(const TypeDesc* type, bool is_constructed, TableOutline& out) {
    // A type that is only named may have parts that are missing or nest too deeply. No object can be of that type, so
    // what is known of it is enough.
    auto attempt = [&](auto step) {
        try {
            step();
        } catch (const ResolveError&) {
            if (is_constructed) throw;
        }
    };
    if (!type->is_array()) attempt([&] { out.related = type->base(); });
    attempt([&] { out.interfaces = type->interfaces(); });
    if (type->is_interface()) return;
    attempt([&] {
        (type->is_array() ? describe_array : type->is_value_type() ? describe_value_type : describe_class)(type, out);
    });

    if (!out.gc_desc.empty()) out.flags |= flag::kHasReferences;
    if (type->kind() != TypeKind::Class || !is_constructed) return;
    if (llvm::is_contained(out.interfaces, type->system().well_known(WellKnown::IDynamicInterfaceCastable)))
        out.flags |= flag::kDynamicInterfaceCastable;
    out.finalizer = type->finalizer();
    if (out.finalizer) out.flags |= finalizer_flags(type);
}

uint16_t count_of(size_t count, const TypeDesc* type, const char* what) {
    if (count > UINT16_MAX)
        throw InputError(type->full_name() + " has more " + what + " than the runtime's limit of 65535");
    return uint16_t(count);
}

// A single argument stands for itself.
Label add_composition(ImageBuilder& image, TypeList arguments) {
    if (arguments.size() == 1) return image.method_table(arguments[0]);
    Chunk list;
    for (const TypeDesc* argument : arguments) list.relative(image.method_table(argument));
    return image.object.add_labelled(Section::Relocated, 4, list);
}

Label add_variances(ImageBuilder& image, const TypeDesc* definition) {
    Chunk list;
    for (unsigned i = 0; i < definition->generic_parameter_count(); ++i)
        list.u8(is_array_enumerator(definition) ? kArrayCovariant : uint8_t(definition->variance(i)));
    return image.object.add_labelled(Section::Relocated, 1, list);
}

void write_optional_fields(ImageBuilder& image, Chunk& out, const TypeDesc* type, const TableOutline& outline) {
    if (outline.finalizer) out.relative(image.address(SymbolKind::Method, outline.finalizer));
    if (type->is_instantiation()) {
        out.relative(image.method_table(type->definition()));
        out.relative(add_composition(image, type->arguments()));
    } else if (outline.flags & flag::kVariance) {
        out.relative(add_variances(image, type));
    }
    if (type->is_function_pointer())
        for (const TypeDesc* parameter : type->signature().parameters) out.relative(image.method_table(parameter));
}

} // namespace

TableOutline outline_method_table(const TypeDesc* type, bool is_constructed) {
    TableOutline out{.flags = element_type(type) << flag::kElementTypeShift};
    if (type->is_instantiation()) out.flags |= flag::kInstantiation;
    if (type->is_named() && has_variance_flag(type)) out.flags |= flag::kVariance;
    if (type->is_byref_like()) out.flags |= flag::kByRefLike;

    if (type->is_generic_definition()) {
        out.flags |= flag::kGenericDefinition;
        out.base_size = type->generic_parameter_count();
    } else if (type->is_pointer() || type->is_byref()) {
        out.flags |= flag::kParameterized;
        out.base_size = type->is_byref() ? 1 : 0;
        out.related = type->element();
    } else if (type->is_function_pointer()) {
        const Signature& signature = type->signature();
        out.flags |= flag::kFunctionPointer;
        out.base_size =
            uint32_t(signature.parameters.size()) | (signature.is_unmanaged() ? kUnmanagedFunctionPointer : 0);
        out.related = signature.result;
    } else {
        describe_closed_type(type, is_constructed, out);
    }
    return out;
}

void define_method_table(ImageBuilder& image, const Symbol* symbol) {
    const TypeDesc* type = symbol->type;
    const bool awaits_template = is_latent(image, type);
    llvm::ArrayRef<const Symbol*> vtable = image.program.dispatch.vtable(awaits_template ? shape_of(type) : type);
    TableOutline outline = outline_method_table(type, !vtable.empty() && !awaits_template);
    if (awaits_template && shape_of(type)->finalizer()) {
        outline.finalizer = shared_finalizer(image);
        outline.flags |= finalizer_flags(shape_of(type));
    }
    Label runtime_type_cell = image.object.new_label();
    image.types.push_back({type, runtime_type_cell});

    Chunk out = encode_gc_desc(outline.gc_desc);
    const uint32_t start = out.size();
    out.u32(outline.flags);
    out.u32(outline.base_size);
    out.pointer(image.method_table(outline.related));
    out.u16(count_of(vtable.size(), type, "virtual slots"));
    out.u16(count_of(outline.interfaces.size(), type, "interfaces"));
    out.u32(image.hashes.of(type));
    if (awaits_template) {
        out.u64(kUnfilled);
        out.zeros((std::exchange(vtable, {}).size() - 1) * kPointerSize);
    } else if (!vtable.empty() && !image.program.casts.empty()) {
        out.u64(image.program.casts.word_of(type));
        vtable = vtable.drop_front();
    }
    for (const Symbol* entry : vtable) out.pointer(entry ? image.address(entry) : Label::None);
    for (const TypeDesc* interface : outline.interfaces) out.pointer(image.method_table(interface));
    out.relative(image.type_manager);
    out.relative(runtime_type_cell);
    write_optional_fields(image, out, type, outline);
    image.define(symbol, image.object.add(Section::Relocated, 8, out) + start, out.size() - start);
}

Label add_layout_table(ImageBuilder& image, const StaticBlock& block) {
    GcDesc gc_desc = object_gc_desc(block.layout(), 0, block.base_size());
    Chunk out = encode_gc_desc(gc_desc);
    const uint32_t start = out.size();
    out.u32(gc_desc.empty() ? 0 : flag::kHasReferences);
    out.u32(block.base_size());
    out.pointer(image.method_table(image.runtime.types.well_known(WellKnown::Object)));
    return image.object.label_at(image.object.add(Section::Relocated, 8, out) + start);
}

void add_runtime_type_cells(ImageBuilder& image) {
    ObjectFile& object = image.object;
    for (auto [type, cell] : image.types) {
        if (Label frozen = image.runtime_types.lookup(type); frozen != Label::None) {
            Chunk word;
            word.pointer(frozen);
            object.bind(cell, object.add(Section::Data, 8, word));
        } else {
            object.bind(cell, object.reserve(Section::Zeroed, 8, 8));
        }
    }
}

} // namespace aotc
