#include "backend/image/image_builder.h"

#include "frontend/il/supplied.h"

namespace aotc {

namespace {

constexpr uint32_t kTypeManagerCellSize = 16; // the type manager and the module's index

} // namespace

ImageBuilder::ImageBuilder(const Program& program, std::span<const MachineCode> code, const FoldedMethods& folded)
    : program(program), runtime(program.runtime), metadata(program.reachable.reflected.get()),
      type_manager(object.new_label()), folded_(folded) {
    code_.reserve(code.size());
    for (const MachineCode& compiled : code)
        if (compiled.method) code_[compiled.method] = &compiled;
    for (const TypeDesc* type : program.reachable.constructed)
        if (type->is_array()) constructed_arrays_[type->element()].push_back(type);

    Spot cell = object.reserve(Section::Zeroed, 8, kTypeManagerCellSize);
    object.bind(type_manager, cell);
    rows.push_back({ModuleRow::TypeManager, cell, kTypeManagerCellSize});
}

Label ImageBuilder::address(const Symbol* symbol) {
    if (auto known = labels_.find(symbol); known != labels_.end()) return known->second;
    std::optional<Label> alias = alias_of(symbol);
    if (!alias) wanted_.push_back(symbol);
    return labels_[symbol] = alias ? *alias : object.new_label();
}

// Some symbols need no definition of their own.
std::optional<Label> ImageBuilder::alias_of(const Symbol* symbol) {
    if (symbol->kind == SymbolKind::External) return object.external(symbol->external_name);
    if (symbol->kind == SymbolKind::Constructible) return method_table(symbol->type);
    if (symbol->kind != SymbolKind::Method) return std::nullopt;
    if (const MethodDesc* twin = folded_.lookup(symbol->method)) return address(SymbolKind::Method, twin);
    if (!code_.contains(symbol->method))
        if (auto import = il::native_import(runtime, symbol->method)) return object.external(import->symbol);
    return std::nullopt;
}

Label ImageBuilder::method_table(const TypeDesc* type) {
    if (!type) return Label::None;
    Label& label = method_tables_[type];
    if (label == Label::None) label = address(SymbolKind::MethodTable, type);
    return label;
}

Label ImageBuilder::c_string(std::string_view text) {
    Chunk chunk;
    chunk.c_string(text);
    return object.add_labelled(Section::ReadOnly, 1, chunk);
}

bool ImageBuilder::is_defined(const Symbol* symbol) const {
    return object.target(labels_.lookup(symbol)).state == ObjectFile::Target::State::Bound;
}

void ImageBuilder::define(const Symbol* symbol, Spot place, uint32_t size) {
    object.bind(address(symbol), place);
    object.add_local_name(symbol->name(), place, size);
}

void ImageBuilder::define(const Symbol* symbol, Section section, uint32_t alignment, const Chunk& contents) {
    define(symbol, object.add(section, alignment, contents), contents.size());
}

const MachineCode& ImageBuilder::code_of(const MethodDesc* method) const {
    const MachineCode* code = code_.lookup(method);
    if (!code) bug("the image refers to " + method->full_name() + ", which was not compiled");
    return *code;
}

TypeList ImageBuilder::constructed_arrays_of(const TypeDesc* element) const {
    auto found = constructed_arrays_.find(element);
    return found == constructed_arrays_.end() ? TypeList() : TypeList(found->second);
}

void ImageBuilder::add_row(ModuleRow id, Section section, const Chunk& contents) {
    rows.push_back({id, object.add(section, 8, contents), contents.size()});
}

} // namespace aotc
