#include "backend/image/startup_tables.h"

namespace aotc {

namespace {

constexpr uint32_t kHeaderSignature = 0x0052'5452; // "RTR"
constexpr uint16_t kMajorVersion = 16;
constexpr uint16_t kMinorVersion = 0;
constexpr uint8_t kRowSize = 24;
constexpr uint8_t kRowType = 1;
constexpr uint32_t kRowHasEnd = 1;

void add_method_list(ImageBuilder& image, ModuleRow row, llvm::ArrayRef<const MethodDesc*> methods) {
    Chunk list;
    for (const MethodDesc* method : methods) list.relative(image.address(SymbolKind::Method, method));
    image.add_row(row, Section::ReadOnly, list);
}

void add_global(ImageBuilder& image, const std::string& name, const Chunk& contents) {
    image.object.add_global_name(name, image.object.add(Section::Relocated, 8, contents), contents.size());
}

Chunk key_value_blob(ImageBuilder& image, const Knobs& knobs) {
    Chunk out;
    out.u64(knobs.size());
    for (const std::string& key : llvm::make_first_range(knobs)) out.pointer(image.c_string(key));
    for (const std::string& value : llvm::make_second_range(knobs)) out.pointer(image.c_string(value));
    return out;
}

// The collector reads its other settings from the knobs, but its kind only by the private name.
Knobs private_settings(const Knobs& knobs) {
    const auto server = knobs.find("System.GC.Server");
    if (server != knobs.end() && server->second == "true") return {{"gcServer", "1"}};
    return {};
}

} // namespace

void add_initializer_lists(ImageBuilder& image) {
    add_method_list(image, ModuleRow::EagerConstructors, image.program.reachable.eager_constructors);
    add_method_list(image, ModuleRow::ModuleInitializers, image.program.reachable.module_initializers);
}

void add_configuration(ImageBuilder& image) {
    add_global(image, "g_compilerEmbeddedKnobsBlob", key_value_blob(image, image.runtime.knobs));
    add_global(image, "g_compilerEmbeddedSettingsBlob", key_value_blob(image, private_settings(image.runtime.knobs)));
    Chunk features;
    features.u32(image.runtime.target.required_cpu_features);
    add_global(image, "g_requiredCpuFeatures", features);
}

void add_module_header(ImageBuilder& image) {
    ObjectFile& object = image.object;
    Chunk header;
    header.u32(kHeaderSignature);
    header.u16(kMajorVersion);
    header.u16(kMinorVersion);
    header.u32(0); // flags
    header.u16(uint16_t(image.rows.size()));
    header.u8(kRowSize);
    header.u8(kRowType);
    for (const ImageBuilder::Row& row : image.rows) {
        header.u32(uint32_t(row.id));
        header.u32(kRowHasEnd);
        header.pointer(object.label_at(row.start));
        header.pointer(object.label_at(row.start + row.size));
    }
    Spot place = object.add(Section::Relocated, 8, header);
    object.add_local_name("module header", place, header.size());

    Chunk modules;
    modules.pointer(object.label_at(place));
    object.add(Section::Modules, 8, modules);
}

} // namespace aotc
