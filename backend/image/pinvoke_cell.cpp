#include "backend/image/pinvoke_cell.h"

#include "frontend/types/attributes.h"

namespace aotc {

namespace {

constexpr uint32_t kHasSearchPaths = 0x8000'0000;

uint32_t search_paths(const MethodDesc* method) {
    constexpr std::string_view kNamespace = "System.Runtime.InteropServices";
    constexpr std::string_view kName = "DefaultDllImportSearchPathsAttribute";
    std::optional<Attribute> attribute = find_attribute(method, kNamespace, kName);
    if (!attribute) attribute = find_attribute(method->assembly(), Assembly::token(), kNamespace, kName);
    return attribute && !attribute->fixed.empty() ? kHasSearchPaths | uint32_t(attribute->fixed[0].bits) : 0;
}

// A ModuleFixupCell.
Label library_cell(ImageBuilder& image, const MethodDesc* method, std::string_view library) {
    uint32_t paths = search_paths(method);
    Label& cell = image.library_cells[{method->assembly()->name(), library, paths}];
    if (cell != Label::None) return cell;
    Chunk out;
    out.pointer(Label::None); // the library's handle
    out.pointer(image.c_string(library));
    out.pointer(image.method_table(method->assembly()->global_type())); // tells the resolver who is calling
    out.u64(paths);
    return cell = image.object.label_at(image.object.add(Section::Data, 8, out));
}

} // namespace

// A MethodFixupCell.
void define_pinvoke_cell(ImageBuilder& image, const Symbol* symbol) {
    const MethodDesc* method = symbol->method;
    std::optional<metadata::ImplMapRow> import = method->pinvoke();
    require(import.has_value(), "only a P/Invoke has a fixup cell");
    Chunk out;
    out.pointer(Label::None); // the function's address
    out.pointer(image.c_string(import->name.empty() ? method->name() : import->name));
    out.pointer(library_cell(image, method, import->library));
    out.u64(0); // no "A" or "W" to try after the name
    image.define(symbol, Section::Data, 8, out);
}

} // namespace aotc
