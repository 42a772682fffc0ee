#include "aotc/knobs.h"

#include "frontend/errors.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>

namespace aotc {
namespace {

constexpr std::pair<const char*, const char*> kSdkSwitches[] = {
#define SWITCH(name, value) {name, #value},
#include "aotc/sdk_switches.def"
};

constexpr int kMaxJsonDepth = 200; // the parser recurses

class RuntimeConfig {
public:
    explicit RuntimeConfig(std::string path) : path_(std::move(path)) {}

    void overlay(Knobs& knobs) const {
        const llvm::json::Value root = parse();
        if (!root.getAsObject()) fail("it does not hold a JSON object");
        const llvm::json::Object* options = section(*root.getAsObject(), "runtimeOptions");
        const llvm::json::Object* properties = options ? section(*options, "configProperties") : nullptr;
        if (!properties) return;
        for (const auto& [name, value] : *properties) knobs[name.str()] = text_of(value);
    }

private:
    static std::string text_of(const llvm::json::Value& value) {
        const std::optional<llvm::StringRef> text = value.getAsString();
        return text ? knob_text(*text) : llvm::formatv("{0}", value).str();
    }

    const llvm::json::Object* section(const llvm::json::Object& parent, const std::string& name) const {
        const llvm::json::Value* value = parent.get(name);
        if (!value || value->getAsNull()) return nullptr;
        if (!value->getAsObject()) fail(name + " is not an object");
        return value->getAsObject();
    }

    llvm::json::Value parse() const {
        const auto file = llvm::MemoryBuffer::getFile(path_);
        if (!file) fail(file.getError().message());
        llvm::StringRef text = (*file)->getBuffer();
        text.consume_front("\xEF\xBB\xBF");
        auto root = llvm::json::parse(without_comments(text.str()));
        if (!root) fail("it is not valid UTF-8 JSON: " + llvm::toString(root.takeError()));
        return std::move(*root);
    }

    // `dotnet` accepts comments. They become blanks, so that an error still names the right line and column.
    std::string without_comments(std::string text) const {
        int depth = 0;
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
            } else {
                depth += int(c == '{' || c == '[') - int(c == '}' || c == ']');
                if (depth > kMaxJsonDepth) fail("it is nested too deeply");
            }
        }
        return text;
    }

    // Returns `start` if no comment starts there.
    size_t comment_end(std::string_view text, size_t start) const {
        if (text.substr(start, 2) == "//") return std::min(text.find('\n', start), text.size());
        if (text.substr(start, 2) != "/*") return start;
        const size_t close = text.find("*/", start + 2);
        if (close == std::string_view::npos) fail("a comment is not closed");
        return close + 2;
    }

    [[noreturn]] void fail(const std::string& cause) const {
        throw InputError(path_ + ": cannot read the runtime configuration: " + cause +
                         "\n  correct the file, or have `dotnet build` write it again");
    }

    std::string path_;
};

} // namespace

Knobs program_knobs(const std::filesystem::path& entry_assembly, const TargetFacts& target, OptLevel level) {
    Knobs knobs(std::begin(kSdkSwitches), std::end(kSdkSwitches));
    knobs["System.Linq.Enumerable.IsSizeOptimized"] = level == OptLevel::Size ? "true" : "false";
    knobs["RUNTIME_IDENTIFIER"] = target.runtime_identifier;

    const auto config = std::filesystem::path(entry_assembly).replace_extension(".runtimeconfig.json");
    if (std::error_code ignored; std::filesystem::exists(config, ignored)) RuntimeConfig(config).overlay(knobs);
    return knobs;
}

std::string knob_text(llvm::StringRef value) {
    const bool is_switch = value.equals_insensitive("true") || value.equals_insensitive("false");
    return is_switch ? value.lower() : value.str();
}

bool is_switched_on(const Knobs& knobs, std::string_view name) {
    const auto found = knobs.find(name);
    return found != knobs.end() && found->second == "true";
}

} // namespace aotc
