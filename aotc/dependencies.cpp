#include "aotc/dependencies.h"

#include "aotc/dotnet_json.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {

// "libraries" gives each library's type, and each of "targets" the library's files.
void read_dependencies(const std::filesystem::path& entry_assembly, ReflectionOptions& options) {
    const auto path = std::filesystem::path(entry_assembly).replace_extension(".deps.json");
    if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return;
    const DotnetJson file(path, "the list of dependencies");
    const llvm::json::Object* libraries = file.section(&file.root(), "libraries");
    const llvm::json::Object* targets = file.section(&file.root(), "targets");
    if (!targets || !libraries) return;
    for (const auto& [framework, ignored] : *targets)
        for (const auto& [name, details] : *libraries) {
            const llvm::json::Object* library = file.section(libraries, name);
            const llvm::json::Object* files =
                file.section(file.section(file.section(targets, framework), name), "runtime");
            const std::optional<llvm::StringRef> type = library ? library->getString("type") : std::nullopt;
            if (!files || (type != "project" && type != "package")) continue;
            for (const auto& [assembly, versions] : *files)
                (type == "project" ? options.projects : options.packages)
                    .push_back(std::filesystem::path(assembly.str()).stem());
        }
    llvm::sort(options.projects);
    llvm::sort(options.packages);
}

} // namespace aotc
