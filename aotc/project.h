// Builds a .NET project with the SDK, and learns from it what to compile and how. The MSBuild files in aotc/msbuild,
// which are part of this executable, turn the project's properties into aotc's options just as for `dotnet publish`.
#pragma once

#include <string>
#include <vector>

namespace aotc {

struct BuiltProject {
    std::string assembly;
    std::vector<std::string> options; // each is one word: -Os, or --name=value
    std::vector<std::string> inputs;  // of the project, and of the projects that it refers to
};

// Whether INPUT is a project file or a folder, as opposed to an assembly.
bool is_project(const std::string& input);

// `properties` are MSBuild's, as NAME=VALUE; of two with one name the later counts. Throws InputError.
BuiltProject build_project(const std::string& input, const std::vector<std::string>& properties);

} // namespace aotc
