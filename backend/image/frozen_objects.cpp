#include "backend/image/frozen_objects.h"

#include "frontend/runtime/object_layout.h"
#include "opt/ir/initial_state.h"

namespace aotc {

namespace {

constexpr uint32_t kHeaderSize = 8;

Chunk start_object(ImageBuilder& image, const TypeDesc* type) {
    Chunk out;
    out.zeros(kHeaderSize);
    out.pointer(image.method_table(type));
    return out;
}

// Returns the object's address.
Spot finish_object(ImageBuilder& image, Chunk& out) {
    out.pad_to(8);
    return image.object.add(Section::FrozenObjects, 8, out) + kHeaderSize;
}

void define_instance(ImageBuilder& image, const Symbol* symbol, const TypeDesc* type, Chunk& out) {
    out.bytes.resize(type->instance_size());
    image.define(symbol, finish_object(image, out), out.size() - kHeaderSize);
}

} // namespace

// Literals get no names: there are many, and their text says more.
void define_string_literal(ImageBuilder& image, const Symbol* symbol) {
    Chunk out = start_object(image, image.runtime.types.well_known(WellKnown::String));
    out.u32(uint32_t(symbol->text.size()));
    for (char16_t unit : symbol->text) out.u16(unit);
    out.u16(0);
    image.object.bind(image.address(symbol), finish_object(image, out));
}

void define_runtime_type(ImageBuilder& image, const Symbol* symbol) {
    const TypeDesc* runtime_type = image.runtime.types.well_known(WellKnown::RuntimeType);
    Chunk out = start_object(image, runtime_type);
    out.bytes.resize(kHeaderSize + runtime_type->get_field("_pUnderlyingEEType")->offset());
    out.pointer(image.method_table(symbol->type));
    define_instance(image, symbol, runtime_type, out);
    image.runtime_types[symbol->type] = image.address(symbol);
}

void define_singleton(ImageBuilder& image, const Symbol* symbol) {
    require(symbol->type->layout().gc_slots.empty(), "a frozen object could come to refer to the heap");
    Chunk out = start_object(image, symbol->type);
    define_instance(image, symbol, symbol->type, out);
}

void define_frozen_object(ImageBuilder& image, const Symbol* symbol) {
    Chunk out = start_object(image, symbol->type);
    append_contents(image, static_cast<const FrozenObject*>(symbol)->contents, layout::kFirstField, out);
    image.define(symbol, finish_object(image, out), out.size() - kHeaderSize);
}

void append_contents(ImageBuilder& image, const InitialBytes& contents, uint32_t start, Chunk& out) {
    const std::span<const uint8_t> bytes = contents.bytes;
    for (const auto [offset, target, addend] : contents.pointers) {
        out.append(bytes.subspan(start, offset - start));
        out.pointer(image.address(target), int32_t(addend));
        start = offset + kPointerSize;
    }
    out.append(bytes.subspan(start));
}

void add_frozen_segment(ImageBuilder& image) {
    // An object's size takes in the header of the next one, so the last needs room for that.
    Spot last_header = image.object.reserve(Section::FrozenObjects, 8, kHeaderSize);
    image.rows.push_back({ModuleRow::FrozenObjects, {Section::FrozenObjects, 0}, last_header.offset + kHeaderSize});
}

} // namespace aotc
