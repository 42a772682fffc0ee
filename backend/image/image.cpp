// The roots are the exports, the start-up tables and what reflection can see. Defining a symbol wants others, until
// none is left; what must know the whole set (the order of the code, the reflection maps, the module header) is written
// after that.
#include "backend/image/image.h"

#include "backend/debug/debug_info.h"
#include "backend/image/dehydration.h"
#include "backend/image/frozen_objects.h"
#include "backend/image/managed_code.h"
#include "backend/image/member_maps.h"
#include "backend/image/method_table.h"
#include "backend/image/pinvoke_cell.h"
#include "backend/image/profile_table.h"
#include "backend/image/recipes.h"
#include "backend/image/reflection.h"
#include "backend/image/startup_tables.h"
#include "backend/image/statics.h"
#include "backend/image/templates.h"
#include "backend/platform.h"

namespace aotc {

namespace {

void define(ImageBuilder& image, const Symbol* symbol) {
    if (symbol->is_recipe()) return define_recipe(image, symbol);
    switch (symbol->kind) {
    case SymbolKind::Method: return keep_method(image, symbol->method);
    case SymbolKind::UnboxingStub: return define_unboxing_stub(image, symbol);
    case SymbolKind::MethodTable: define_method_table(image, symbol); return keep_for_reflection(image, symbol->type);
    case SymbolKind::RuntimeType: return define_runtime_type(image, symbol);
    case SymbolKind::StringLiteral: return define_string_literal(image, symbol);
    case SymbolKind::Singleton: return define_singleton(image, symbol);
    case SymbolKind::Frozen: return define_frozen_object(image, symbol);
    case SymbolKind::PlainStatics:
    case SymbolKind::ClassInitFlag: return define_plain_statics(image, symbol->type);
    case SymbolKind::GcStatics: return define_gc_statics(image, symbol);
    case SymbolKind::ThreadStatics: return define_thread_statics(image, symbol);
    case SymbolKind::FieldData: return define_field_data(image, symbol);
    case SymbolKind::MethodHandle: return define_method_handle(image, symbol);
    case SymbolKind::FieldHandle: return define_field_handle(image, symbol);
    case SymbolKind::PInvokeCell: return define_pinvoke_cell(image, symbol);
    case SymbolKind::TemplateTable: return define_template_table(image, symbol);
    case SymbolKind::Counters:
    case SymbolKind::ProfileTable: return; // see add_profile_table
    default: bug("the image cannot define " + symbol->name());
    }
}

void name_exports(ImageBuilder& image, std::span<const Export> exports) {
    for (const Export& exported : exports) {
        Spot place = image.object.target(image.address(SymbolKind::Method, exported.method)).place;
        // Without a size, debuggers and profilers prefer the method's own name.
        image.object.add_global_name(exported.name, place, 0);
    }
}

void describe_for_debuggers(ImageBuilder& image, const DebugRequest& request) {
    std::vector<PlacedCode> methods;
    for (const auto& [code, start] : image.methods) methods.push_back({code, image.object.target(start).place.offset});
    std::vector<const TypeDesc*> types;
    for (const ImageBuilder::WrittenType& written : image.types) types.push_back(written.type);
    add_debug_info(image.object, image.runtime, request, methods, types);
}

} // namespace

ImageSummary write_image(const Program& program, std::span<const MachineCode> code, const FoldedMethods& folded,
                         const Instrumentation* instrumentation, const std::string& object_path,
                         const DebugRequest* debug) {
    ImageBuilder image(program, code, folded);
    std::vector<Export> exports = image.runtime.exports();
    for (const Export& exported : exports) image.address(SymbolKind::Method, exported.method);
    add_initializer_lists(image);
    want_reflected(image);
    while (const Symbol* symbol = image.next_wanted()) define(image, symbol);

    if (instrumentation) add_profile_table(image, *instrumentation);
    list_types_for_builder(image);
    place_methods(image);
    name_exports(image, exports);
    add_runtime_type_cells(image);
    add_frozen_segment(image);
    add_reflection_data(image);
    dehydrate_data(image);
    add_configuration(image);
    add_module_header(image);
    if (debug) describe_for_debuggers(image, *debug);
    platform_of(image.runtime.target).write_object(image.object, object_path);

    return {.methods = image.methods.size(), .code_bytes = image.object.section(Section::ManagedCode).size()};
}

} // namespace aotc
