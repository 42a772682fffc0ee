// Two rows of the module header: the bytes of all resources, and an index by the full name of their assembly. A
// satellite is `CULTURE/NAME.resources.dll` beside the assembly NAME, as `dotnet build` leaves it.
#include "backend/image/resources.h"

#include "backend/image/native_format.h"
#include "frontend/il/supplied.h"
#include "frontend/runtime/resources.h"
#include "frontend/runtime/substitutions.h"

#include <llvm/ADT/StringRef.h>

#include <filesystem>

namespace aotc {
namespace {

namespace fs = std::filesystem;

class ResourceWriter {
public:
    explicit ResourceWriter(ImageBuilder& image) : image_(image) {}

    // Whether it has a table of the kind that satellites translate.
    bool add(const Assembly* assembly, llvm::function_ref<bool(llvm::StringRef)> is_wanted) {
        const metadata::Module& module = assembly->module();
        bool has_table = false;
        for (const uint32_t row : module.rows(metadata::Table::ManifestResource)) {
            const metadata::ManifestResourceRow resource = module.manifest_resource(row);
            if (resource.implementation || !is_wanted(resource.name)) continue;
            add(assembly->full_name(), resource.name, module.resource_data(resource));
            has_table |= resource.name.ends_with(".resources");
        }
        return has_table;
    }

    void finish() {
        if (is_empty_) return;
        image_.add_row(ModuleRow::ResourceIndex, Section::ReadOnly, index_.encode());
        data_.u8(0); // a row of no bytes would read as missing
        image_.add_row(ModuleRow::ResourceData, Section::ReadOnly, data_);
    }

private:
    void add(const std::string& assembly, std::string_view name, metadata::Bytes bytes) {
        data_.pad_to(kPointerSize);
        Chunk entry;
        for (const std::string_view text : {std::string_view(assembly), name}) {
            native_format::put_unsigned(entry, text.size());
            entry.text(text);
        }
        native_format::put_unsigned(entry, data_.size());
        native_format::put_unsigned(entry, bytes.size());
        index_.add_encoded(runtime_name_hash(assembly), entry);
        data_.append(bytes);
        is_empty_ = false;
    }

    ImageBuilder& image_;
    native_format::Hashtable index_;
    Chunk data_;
    bool is_empty_ = true;
};

// The class library's messages are folded into its code. Where some code looks one up all the same, it names the table
// by a type.
bool is_folded_away(const ImageBuilder& image, const Assembly* assembly, llvm::StringRef resource) {
    if (resource != string_table_name(assembly)) return false;
    const auto [name_space, name] = resource.drop_back(std::string_view(".resources").size()).rsplit('.');
    const TypeDesc* type = assembly->find_type(name_space, name);
    return type && !std::ranges::binary_search(image.program.reachable.types, type, ByStableHash());
}

bool has_cultures(const Runtime& runtime) {
    return runtime.feature_switch("System.Globalization.Invariant") != true ||
           runtime.feature_switch("System.Globalization.PredefinedCulturesOnly") == false;
}

} // namespace

// Sorted, because the order of a folder differs from one machine to the next.
std::vector<std::string> satellite_paths(const std::string& assembly, std::string_view name) {
    std::vector<std::string> paths;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(assembly).parent_path(), ignored))
        if (const fs::path path = entry.path() / (std::string(name) + ".resources.dll");
            fs::is_regular_file(path, ignored))
            paths.push_back(path);
    std::ranges::sort(paths);
    return paths;
}

std::vector<std::unique_ptr<Assembly>> add_resources(ImageBuilder& image) {
    Runtime& runtime = image.runtime;
    std::vector<std::unique_ptr<Assembly>> satellites;
    const auto has_code = [&](const MethodDesc* method) { return image.program.reachable.has_code(method); };
    if (llvm::none_of(il::resource_readers(runtime), has_code)) return satellites;

    ResourceWriter writer(image);
    for (const Assembly* assembly : image.metadata.assemblies()) {
        const bool has_table = writer.add(assembly, [&](llvm::StringRef name) {
            return !name.starts_with("ILLink.") && !is_folded_away(image, assembly, name) &&
                   !llvm::is_contained(runtime.substitutions(assembly).removed_resources, name);
        });
        if (!has_table || !has_cultures(runtime)) continue;
        for (const std::string& path : satellite_paths(assembly->path(), assembly->name())) {
            const Assembly* satellite = satellites.emplace_back(std::make_unique<Assembly>(runtime.types, path)).get();
            writer.add(satellite, [](llvm::StringRef) { return true; });
            image.metadata.scope(satellite);
        }
    }
    writer.finish();
    return satellites;
}

} // namespace aotc
