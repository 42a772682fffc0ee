#include "aotc/dotnet_json.h"

#include "aotc/json_file.h"
#include "frontend/errors.h"

#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>

namespace aotc {

DotnetJson::DotnetJson(std::string path, std::string what)
    : path_(std::move(path)), what_(std::move(what)), root_(parse()) {
    if (!root_.getAsObject()) fail("it does not hold a JSON object");
}

const llvm::json::Object* DotnetJson::section(const llvm::json::Object* parent, llvm::StringRef name) const {
    const llvm::json::Value* value = parent ? parent->get(name) : nullptr;
    if (!value || value->getAsNull()) return nullptr;
    if (!value->getAsObject()) fail(name.str() + " is not an object");
    return value->getAsObject();
}

llvm::json::Value DotnetJson::parse() const {
    const auto file = llvm::MemoryBuffer::getFile(path_);
    if (!file) fail(file.getError().message());
    llvm::StringRef text = (*file)->getBuffer();
    text.consume_front("\xEF\xBB\xBF");
    const std::string json = without_comments(text.str());
    if (is_nested_too_deeply(json)) fail("it is nested too deeply");
    auto root = llvm::json::parse(json);
    if (!root) fail("it is not valid UTF-8 JSON: " + llvm::toString(root.takeError()));
    return std::move(*root);
}

// `dotnet` accepts comments. They become blanks, so that an error still names the right line and column.
std::string DotnetJson::without_comments(std::string text) const {
    bool in_string = false;
    for (size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '"') {
            in_string = !in_string;
        } else if (in_string) {
            if (c == '\\') ++i;
        } else if (c == '/') {
            const size_t end = comment_end(text, i);
            std::replace_if(&text[i], &text[end], [](char old) { return old != '\n'; }, ' ');
        }
    }
    return text;
}

// Returns `start` if no comment starts there.
size_t DotnetJson::comment_end(std::string_view text, size_t start) const {
    if (text.substr(start, 2) == "//") return std::min(text.find('\n', start), text.size());
    if (text.substr(start, 2) != "/*") return start;
    const size_t close = text.find("*/", start + 2);
    if (close == std::string_view::npos) fail("a comment is not closed");
    return close + 2;
}

void DotnetJson::fail(const std::string& cause) const {
    throw InputError(path_ + ": cannot read " + what_ + ": " + cause +
                     "\n  correct the file, or have `dotnet build` write it again");
}

} // namespace aotc
