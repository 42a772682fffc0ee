#include "aotc/json_file.h"

#include "frontend/errors.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>

namespace aotc {
namespace {

constexpr unsigned kIndent = 1;
constexpr int kMaxDepth = 200;

[[noreturn]] void fail(const std::filesystem::path& path, const std::string& cause) {
    throw InputError(path.string() + ": " + cause);
}

} // namespace

bool is_nested_too_deeply(llvm::StringRef json) {
    int depth = 0;
    bool in_string = false;
    for (size_t i = 0; i < json.size() && depth <= kMaxDepth; ++i) {
        const char c = json[i];
        if (c == '"')
            in_string = !in_string;
        else if (!in_string)
            depth += int(c == '{' || c == '[') - int(c == '}' || c == ']');
        else if (c == '\\')
            ++i;
    }
    return depth > kMaxDepth;
}

void write_json_file(const std::filesystem::path& path, llvm::StringRef format, int version,
                     llvm::function_ref<void(llvm::json::OStream&)> write) {
    std::error_code error;
    llvm::raw_fd_ostream out(path.string(), error);
    if (error) fail(path, "cannot write it: " + error.message());
    llvm::json::OStream json(out, kIndent);
    json.object([&] {
        json.attribute("format", format);
        json.attribute("version", version);
        write(json);
    });
    out << '\n';
    out.flush();
    error = out.error();
    out.clear_error();
    if (error) fail(path, "cannot write it: " + error.message());
}

void read_json_file(const std::filesystem::path& path, llvm::StringRef format, int version,
                    llvm::function_ref<bool(llvm::json::ObjectMapper&)> read) {
    const auto file = llvm::MemoryBuffer::getFile(path.string());
    if (!file) fail(path, "cannot read it: " + file.getError().message());
    if (is_nested_too_deeply((*file)->getBuffer())) fail(path, "not JSON: it is nested too deeply");
    llvm::Expected<llvm::json::Value> value = llvm::json::parse((*file)->getBuffer());
    if (!value) fail(path, "not JSON: " + llvm::toString(value.takeError()));

    const llvm::json::Object* object = value->getAsObject();
    if (!object || object->getString("format") != format) fail(path, "not an " + format.str() + " file");
    if (const int64_t found = object->getInteger("version").value_or(0); found != version)
        fail(path, llvm::formatv("it has version {0} of the {1} format, and this aotc reads version {2}", found, format,
                                 version));
    llvm::json::Path::Root root(format);
    llvm::json::ObjectMapper mapper(*value, root);
    if (!read(mapper)) fail(path, llvm::toString(root.getError()));
}

} // namespace aotc
