#include "backend/image/reflection.h"

#include "backend/image/member_maps.h"
#include "backend/image/native_format.h"
#include "backend/image/resources.h"
#include "backend/image/stack_trace_map.h"
#include "backend/image/templates.h"

namespace aotc {

namespace {

using native_format::Hashtable;

// System.__Canon is in no assembly.
bool has_own_definition(const TypeDesc* type) { return type->is_named() && !type->is_instantiation() && type->token(); }

// Both kinds of handle start with the owner's MethodTable and the member's token.
Chunk start_handle(ImageBuilder& image, const TypeDesc* owner) {
    Chunk out;
    out.pointer(image.method_table(owner));
    out.u32(0);
    return out;
}

void finish_handle(ImageBuilder& image, const Symbol* symbol, Record member, const Chunk& out) {
    constexpr uint32_t kTokenOffset = 8;
    Spot place = image.object.add(Section::Relocated, 8, out);
    image.token_uses.push_back({place + kTokenOffset, member});
    image.define(symbol, place, out.size());
}

// Each map is keyed by the type's hash code.
void add_type_maps(ImageBuilder& image) {
    const Reachable& reachable = image.program.reachable;
    std::map<ModuleRow, Hashtable> maps;
    ReferenceTable& common = image.references;
    for (const ImageBuilder::WrittenType& written : image.types) {
        const TypeDesc* type = written.type;
        uint32_t hash = image.hashes.of(type);
        Label table = image.method_table(type);
        auto list_in = [&](ModuleRow map, auto... more) { maps[map].add(hash, {common.index_of(table), more...}); };

        if (has_own_definition(type))
            list_in(ModuleRow::TypeMap, image.metadata.records().token(image.metadata.type_definition(type)));
        // A bare one is harmless here: reflection refuses to allocate a type without slots. A latent one is
        // left for the type builder to find, which fills its vtable.
        if (type->is_instantiation() && !is_latent(image, type))
            maps[ModuleRow::InstantiationMap].add(hash, {image.native_references.index_of(table)});
        if (type->is_array() && reachable.is_constructed(type)) list_in(ModuleRow::ArrayMap);
        if (type->is_pointer()) list_in(ModuleRow::PointerMap);
        if (type->is_byref()) list_in(ModuleRow::ByRefMap);
        if (type->is_function_pointer()) list_in(ModuleRow::FunctionPointerMap);
        if (reachable.is_lazily_initialized(type))
            list_in(ModuleRow::ClassConstructorMap, common.index_of(image.address(SymbolKind::PlainStatics, type)));
    }
    for (const auto& [row, map] : maps) image.add_row(row, Section::ReadOnly, map.encode());
}

} // namespace

void define_method_handle(ImageBuilder& image, const Symbol* symbol) {
    const MethodDesc* method = symbol->method;
    if (!method->token())
        throw InputError("cannot take a handle of " + method->full_name() + ", which has no metadata");
    Chunk out = start_handle(image, method->owner());
    out.u32(uint32_t(method->arguments().size()));
    for (const TypeDesc* argument : method->arguments()) out.pointer(image.method_table(argument));
    finish_handle(image, symbol, image.metadata.method(method), out);
}

void define_field_handle(ImageBuilder& image, const Symbol* symbol) {
    Chunk out = start_handle(image, symbol->field->owner());
    out.pad_to(8);
    finish_handle(image, symbol, image.metadata.field(symbol->field), out);
}

void keep_for_reflection(ImageBuilder& image, const TypeDesc* type) {
    if (has_own_definition(type)) image.metadata.type_definition(type);
    // For Array.CreateInstance and RuntimeHelpers.RunClassConstructor.
    for (const TypeDesc* array : image.constructed_arrays_of(type)) image.method_table(array);
    if (image.program.reachable.is_lazily_initialized(type)) image.address(SymbolKind::PlainStatics, type);
}

void add_reflection_data(ImageBuilder& image) {
    StackTraceMap stack_traces(image);
    const auto satellites = add_resources(image);
    image.add_row(ModuleRow::Metadata, Section::ReadOnly, image.metadata.encode());
    for (auto [place, record] : image.token_uses) image.object.patch32(place, image.metadata.records().token(record));
    add_type_maps(image);
    add_member_maps(image);
    image.add_row(ModuleRow::References, Section::ReadOnly, image.references.table());
    image.add_row(ModuleRow::NativeReferences, Section::ReadOnly, image.native_references.table());
    image.add_row(ModuleRow::StackTraceMap, Section::ReadOnly, stack_traces.encode());
}

} // namespace aotc
