#include "aotc/knobs.h"

#include "aotc/dotnet_json.h"
#include "frontend/runtime/substitutions.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace aotc {
namespace {

constexpr std::pair<const char*, const char*> kSdkSwitches[] = {
#define SWITCH(name, value) {name, #value},
#include "aotc/sdk_switches.def"
};

void read_runtime_config(const std::string& path, Knobs& knobs) {
    const DotnetJson file(path, "the runtime configuration");
    const llvm::json::Object* properties =
        file.section(file.section(&file.root(), "runtimeOptions"), "configProperties");
    if (!properties) return;
    for (const auto& [name, value] : *properties) {
        const std::optional<llvm::StringRef> text = value.getAsString();
        knobs[name.str()] = text ? knob_text(*text) : llvm::formatv("{0}", value).str();
    }
}

} // namespace

Knobs program_knobs(const std::filesystem::path& entry_assembly, const TargetFacts& target, OptLevel level) {
    Knobs knobs(std::begin(kSdkSwitches), std::end(kSdkSwitches));
    knobs["System.Linq.Enumerable.IsSizeOptimized"] = level == OptLevel::Size ? "true" : "false";
    knobs["RUNTIME_IDENTIFIER"] = target.runtime_identifier;

    const auto config = std::filesystem::path(entry_assembly).replace_extension(".runtimeconfig.json");
    if (std::error_code ignored; std::filesystem::exists(config, ignored)) read_runtime_config(config, knobs);
    return knobs;
}

std::string knob_text(llvm::StringRef value) { return parse_boolean(value).has_value() ? value.lower() : value.str(); }

bool is_switched_on(const Knobs& knobs, std::string_view name) {
    const auto found = knobs.find(name);
    return found != knobs.end() && found->second == "true";
}

} // namespace aotc
