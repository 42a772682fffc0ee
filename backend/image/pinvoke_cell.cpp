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

// The CharSet whose letter, A or W, is also tried after the function's name; or 0 for the exact spelling only.
uint32_t name_suffix(const metadata::ImplMapRow& import) {
    using namespace metadata::pinvoke_flags;
    constexpr uint32_t kLetterA = 2;
    constexpr uint32_t kLetterW = 3;
    if (import.flags & kExactSpelling) return 0;
    return llvm::is_contained({kUnicode, kAutoCharSet}, import.flags & kCharSetMask) ? kLetterW : kLetterA;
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
    return cell = image.object.add_labelled(Section::Data, 8, out);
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
    out.u64(image.runtime.target.speaks_utf16 ? name_suffix(*import) : 0);
    image.define(symbol, Section::Data, 8, out);
}

} // namespace aotc
