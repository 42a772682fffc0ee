// The runtime pack in the NuGet cache, for tests that need real assemblies.
#pragma once

#include "frontend/runtime/runtime.h"
#include "frontend/types/type_name.h"
#include "frontend/types/type_system.h"
#include "link/pack.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace aotc::testing {

inline std::filesystem::path pack_folder() {
    const char* packages = std::getenv("NUGET_PACKAGES");
    std::filesystem::path cache = packages ? packages : std::filesystem::path(std::getenv("HOME")) / ".nuget/packages";
    return cache / "microsoft.netcore.app.runtime.nativeaot.linux-x64" / link::kPackVersion / "runtimes/linux-x64";
}

inline std::string core_library_path() { return pack_folder() / "native/System.Private.CoreLib.dll"; }

inline std::vector<std::string> pack_assemblies() {
    std::vector<std::string> paths;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(pack_folder()))
        if (entry.path().extension() == ".dll") paths.push_back(entry.path());
    std::sort(paths.begin(), paths.end());
    return paths;
}

// Shared by the tests, with CoreLib as its entry assembly.
inline TypeSystem& pack_types() {
    static TypeSystem system(core_library_path(), pack_assemblies());
    return system;
}

// Shared by the tests, for the default target and without knobs.
inline Runtime& pack_runtime() {
    static Runtime runtime(pack_types(), TargetFacts(), {});
    return runtime;
}

inline const TypeDesc* type_named(std::string_view name) { return parse_type_name(name, pack_types().core_library()); }

} // namespace aotc::testing
