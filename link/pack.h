// The NativeAOT runtime pack: the NuGet package that holds the class library as IL, and the collector and the rest of
// the runtime as native archives. aotc writes the tables of exactly one version of it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace aotc::link {

inline constexpr std::string_view kPackVersion = "10.0.12";

struct Pack {
    std::filesystem::path native;  // archives, and the System.Private assemblies
    std::filesystem::path library; // the rest of the class library
};

std::string pack_name(const std::string& runtime_identifier);

// `folder` is the unpacked package or its runtimes/RID folder. Throws Error if it is neither.
Pack open_pack(const std::filesystem::path& folder, const std::string& runtime_identifier);

// Looks in the NuGet cache.
std::optional<Pack> find_pack(const std::string& runtime_identifier);

// Has `dotnet restore` put the pack in the NuGet cache, leaving its working files in `scratch`. Throws Error.
Pack restore_pack(const std::string& runtime_identifier, const std::filesystem::path& scratch);

} // namespace aotc::link
