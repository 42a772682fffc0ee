#include "aotc/depfile.h"

#include "backend/image/resources.h"
#include "frontend/errors.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace aotc {
namespace {

namespace fs = std::filesystem;

// As GCC writes a name, which is how Make, Ninja and CMake read one.
std::string escaped(const fs::path& path) {
    std::string text;
    for (const char c : path.native()) {
        if (c == '\n')
            throw InputError(path.string() + ": a depfile cannot hold a name with a line break\n  rename it");
        if (c == ' ' || c == '\t' || c == '#') text += '\\';
        if (c == '$') text += '$';
        text += c;
    }
    return text;
}

bool lies_in(const fs::path& path, const fs::path& folder) { return path.native().starts_with((folder / "").native()); }

} // namespace

Depfile::Depfile(const BuildOptions& options) : options_(options), file_(options.depfile, "--depfile") {
    for (const TrainingRun& run : options.training_runs)
        for (const std::string& argument : run.arguments) {
            const fs::path path = fs::path(options.training_folder) / argument;
            if (std::error_code ignored; fs::is_regular_file(path, ignored))
                training_files_.push_back({path, fs::last_write_time(path, ignored)});
        }
}

std::vector<fs::path> Depfile::inputs(const std::vector<std::string>& assemblies, const fs::path& scratch) const {
    std::vector<fs::path> paths;
    llvm::append_range(paths, options_.companion_files());
    for (const fs::path assembly : assemblies) {
        paths.push_back(assembly);
        llvm::append_range(paths, satellite_paths(assembly, assembly.stem().native()));
        if (options_.code.debug_info) paths.push_back(fs::path(assembly).replace_extension(".pdb"));
    }
    // What this command made is no input of it.
    std::erase_if(paths, [&](const fs::path& path) {
        return lies_in(path, scratch) ||
               (options_.is_from_project && lies_in(path, fs::path(options_.input).parent_path()));
    });
    for (const auto& [path, changed] : training_files_)
        if (std::error_code ignored; fs::last_write_time(path, ignored) == changed) paths.push_back(path);
    llvm::append_range(paths, options_.named_inputs());
    return paths;
}

void Depfile::publish(const std::vector<std::string>& assemblies, const fs::path& scratch) {
    std::set<std::string> names;
    for (const fs::path& path : inputs(assemblies, scratch))
        if (std::error_code ignored; fs::is_regular_file(path, ignored))
            names.insert(escaped(fs::canonical(fs::absolute(path).parent_path()) / path.filename()));

    std::string text = escaped(options_.output) + ':';
    for (const std::string& name : names) text += " \\\n  " + name;
    text += '\n';
    // With these empty rules, Make rebuilds when an input is gone, where it would otherwise stop.
    for (const std::string& name : names) text += name + ":\n";
    file_.write(text);
}

} // namespace aotc
