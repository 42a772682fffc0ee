#include "aotc/collection.h"

#include "aotc/json_file.h"
#include "frontend/errors.h"
#include "link/files.h"
#include "link/pack.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

namespace aotc {
namespace {

namespace fs = std::filesystem;
namespace json = llvm::json;

constexpr const char* kFormat = "aotc-collection";
constexpr int kVersion = 1;

struct RecordedAssembly {
    std::string path;
    std::string hash;
};

struct RecordedFile {
    std::vector<char> content;
};

// NOLINTNEXTLINE(readability-identifier-naming): LLVM's name
bool fromJSON(const json::Value& value, RecordedAssembly& assembly, json::Path path) {
    json::ObjectMapper object(value, path);
    return object && object.map("path", assembly.path) && object.map("hash", assembly.hash);
}

// NOLINTNEXTLINE(readability-identifier-naming): LLVM's name
bool fromJSON(const json::Value& value, RecordedFile& recorded, json::Path path) {
    const std::optional<llvm::StringRef> text = value.getAsString();
    if (text && !llvm::errorToBool(llvm::decodeBase64(*text, recorded.content))) return true;
    path.report("expected base64");
    return false;
}

std::unique_ptr<llvm::MemoryBuffer> read_file(const std::string& path) {
    auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
    if (!file) throw InputError(path + ": cannot read it: " + file.getError().message());
    return std::move(*file);
}

std::string hash_of(const std::string& path) {
    const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(read_file(path)->getBuffer()));
    return llvm::formatv("{0:x-16}{1:x-16}", hash.high64, hash.low64);
}

json::Object describe_assembly(const std::string& path) {
    return json::Object{{"path", json_text(fs::absolute(path).lexically_normal())}, {"hash", hash_of(path)}};
}

class AssemblyFinder {
public:
    AssemblyFinder(const fs::path& collection, const std::vector<std::string>& folders, const TargetFacts& target)
        : collection_(collection), first_(folders.begin(), folders.end()) {
        first_.push_back(collection.parent_path());
        if (const std::optional<link::Pack> pack = link::find_pack(target.runtime_identifier))
            last_ = {pack->native, pack->library};
    }

    [[nodiscard]] std::string find(const RecordedAssembly& assembly) const {
        const fs::path recorded = assembly.path;
        std::vector<fs::path> folders = first_;
        folders.push_back(recorded.parent_path());
        llvm::append_range(folders, last_);

        std::string changed;
        for (const fs::path& folder : folders) {
            std::string candidate = folder / recorded.filename();
            if (std::error_code ignored; !fs::is_regular_file(candidate, ignored)) continue;
            if (hash_of(candidate) == assembly.hash) return candidate;
            if (changed.empty()) changed = candidate;
        }
        const std::string cause =
            changed.empty() ? assembly.path + " is missing" : changed + " has changed since it was recorded";
        throw InputError(collection_.string() + ": the assembly " + cause +
                         "\n  give -r a folder with the recorded file, or record the collection again");
    }

private:
    fs::path collection_;
    std::vector<fs::path> first_, last_;
};

std::string unpack(const RecordedFile& recorded, const fs::path& path) {
    link::write_file(path, {recorded.content.data(), recorded.content.size()});
    return path;
}

void write_texts(json::OStream& out, llvm::StringRef key, llvm::ArrayRef<std::string> texts) {
    out.attributeArray(key, [&] {
        for (const std::string& text : texts) out.value(json_text(text));
    });
}

void write_contents(json::OStream& out, llvm::StringRef key, llvm::ArrayRef<std::string> paths) {
    out.attributeArray(key, [&] {
        for (const std::string& path : paths) out.value(llvm::encodeBase64(read_file(path)->getBuffer()));
    });
}

} // namespace

void write_collection(const CompileRequest& request, const std::vector<std::string>& options, const fs::path& path) {
    write_json_file(path, kFormat, kVersion, [&](json::OStream& out) {
        out.attribute("target", request.target.runtime_identifier);
        out.attribute("cpu", request.target.cpu);
        write_texts(out, "direct_pinvokes", request.target.direct_pinvokes);
        write_texts(out, "options", options);
        out.attributeObject("knobs", [&] {
            for (const auto& [name, value] : request.knobs) out.attribute(json_text(name), json_text(value));
        });
        out.attribute("entry", describe_assembly(request.entry_assembly));
        out.attributeArray("references", [&] {
            for (const std::string& reference : request.references) out.value(describe_assembly(reference));
        });
        write_contents(out, "profiles", request.profiles);
        write_contents(out, "descriptors", request.reflection.descriptors);
        write_texts(out, "root_assemblies", request.reflection.root_assemblies);
        write_texts(out, "projects", request.reflection.projects);
        write_texts(out, "packages", request.reflection.packages);
    });
}

Collection read_collection(const fs::path& path, const std::vector<std::string>& folders, const fs::path& scratch) {
    Collection collection;
    std::string target, cpu;
    std::vector<std::string> direct_pinvokes;
    std::map<std::string, std::string> knobs;
    RecordedAssembly entry;
    std::vector<RecordedAssembly> references;
    std::vector<RecordedFile> profiles, descriptors;
    ReflectionOptions& reflection = collection.request.reflection;
    read_json_file(path, kFormat, kVersion, [&](json::ObjectMapper& file) {
        return file.map("target", target) && file.map("cpu", cpu) && file.map("options", collection.options) &&
               file.map("knobs", knobs) && file.map("entry", entry) && file.map("references", references) &&
               file.map("profiles", profiles) && file.mapOptional("direct_pinvokes", direct_pinvokes) &&
               file.mapOptional("descriptors", descriptors) &&
               file.mapOptional("root_assemblies", reflection.root_assemblies) &&
               file.mapOptional("projects", reflection.projects) && file.mapOptional("packages", reflection.packages);
    });

    CompileRequest& request = collection.request;
    request.target = target_facts(target, cpu);
    request.target.direct_pinvokes = std::move(direct_pinvokes);
    request.knobs = {knobs.begin(), knobs.end()};
    const AssemblyFinder finder(path, folders, request.target);
    request.entry_assembly = finder.find(entry);
    for (const RecordedAssembly& reference : references) request.references.push_back(finder.find(reference));
    for (const auto [index, profile] : llvm::enumerate(profiles))
        request.profiles.push_back(unpack(profile, scratch / ("recorded-profile-" + std::to_string(index + 1))));
    for (const auto [index, descriptor] : llvm::enumerate(descriptors))
        reflection.descriptors.push_back(
            unpack(descriptor, scratch / ("recorded-descriptor-" + std::to_string(index + 1))));
    return collection;
}

} // namespace aotc
