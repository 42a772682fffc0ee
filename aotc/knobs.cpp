#include "aotc/knobs.h"

#include "aotc/dotnet_json.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace aotc {
namespace {

constexpr std::pair<const char*, const char*> kSdkSwitches[] = {
#define SWITCH(name, value) {name, #value},
#include "aotc/sdk_switches.def"
};

class RuntimeConfig {
public:
    explicit RuntimeConfig(std::string path) : file_(std::move(path), "the runtime configuration") {}

    void overlay(Knobs& knobs) const {
        const llvm::json::Object* properties =
            file_.section(file_.section(&file_.root(), "runtimeOptions"), "configProperties");
        if (!properties) return;
        for (const auto& [name, value] : *properties) knobs[name.str()] = text_of(value);
    }

private:
    static std::string text_of(const llvm::json::Value& value) {
        const std::optional<llvm::StringRef> text = value.getAsString();
        return text ? knob_text(*text) : llvm::formatv("{0}", value).str();
    }

    DotnetJson file_;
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
