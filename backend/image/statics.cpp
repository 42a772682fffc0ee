#include "backend/image/statics.h"

#include "backend/image/frozen_objects.h"
#include "backend/image/method_table.h"
#include "frontend/runtime/object_layout.h"
#include "opt/ir/initial_state.h"

#include <algorithm>

namespace aotc {

namespace {

constexpr uint32_t kFlagSize = 8;
constexpr uint32_t kThreadRootSize = layout::kRelayCell + kPointerSize;
constexpr int32_t kNotYetAllocated = 1; // the low bit of a GC static cell

} // namespace

void define_plain_statics(ImageBuilder& image, const TypeDesc* type) {
    const Symbol* statics = image.runtime.symbols.get(SymbolKind::PlainStatics, type);
    if (image.is_defined(statics)) return;
    const Layout& area = type->statics(StaticArea::Plain);
    uint32_t alignment = std::max(area.alignment, kFlagSize); // code may take several small fields as one word
    if (const InitialState* state = image.program.reachable.initial_state.get(); state && state->is_initialized(type)) {
        Chunk out;
        append_contents(image, state->find(type)->plain, 0, out);
        return image.define(statics, Section::Data, alignment, out);
    }
    if (!image.runtime.has_lazy_class_constructor(type))
        return image.define(statics, image.object.reserve(Section::Zeroed, alignment, area.size), area.size);

    bool must_run = image.program.reachable.is_lazily_initialized(type);
    Chunk out;
    out.zeros(alignment - kFlagSize);
    out.pointer(must_run ? image.address(SymbolKind::Method, type->static_constructor()) : Label::None);
    out.zeros(area.size);
    Spot flag = image.object.add(Section::Data, alignment, out) + (alignment - kFlagSize);
    image.define(image.runtime.symbols.get(SymbolKind::ClassInitFlag, type), flag, kFlagSize);
    image.define(statics, flag + kFlagSize, area.size);
}

// Start-up allocates the block from the layout that the cell leads to, and overwrites the cell with its address.
void define_gc_statics(ImageBuilder& image, const Symbol* symbol) {
    Chunk cell;
    cell.relative(add_layout_table(image, image.program.gc_statics), kNotYetAllocated);
    cell.pad_to(8);
    image.define(symbol, Section::Data, 8, cell);

    Chunk cells;
    cells.relative(image.address(symbol));
    image.add_row(ModuleRow::GcStatics, Section::ReadOnly, cells);
}

void define_thread_statics(ImageBuilder& image, const Symbol* symbol) {
    image.define(symbol, image.object.reserve(Section::ThreadZeroed, 8, kThreadRootSize), kThreadRootSize);
    Chunk layouts;
    layouts.pointer(add_layout_table(image, image.program.thread_statics));
    image.add_row(ModuleRow::ThreadStatics, Section::Relocated, layouts);
}

// A span of any primitive may be laid over the bytes, whatever type the field has, so they are aligned for the widest.
void define_field_data(ImageBuilder& image, const Symbol* symbol) {
    const FieldDesc* field = symbol->field;
    Chunk out;
    out.append(field->rva_data());
    uint32_t alignment = std::max(field->type()->alignment(), 8u);
    image.define(symbol, field->is_init_only() ? Section::ReadOnly : Section::Data, alignment, out);
}

} // namespace aotc
