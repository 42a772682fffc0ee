// What the user, the project and training tell the analysis of reflection.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace aotc {

struct ReflectionOptions {
    std::vector<std::string> descriptors;     // files
    std::vector<std::string> root_assemblies; // simple names
    // The simple names of the assemblies that come from the user's projects, and from packages, if that is known.
    std::vector<std::string> projects, packages;
    // Runs the program, and returns what it reflected over, as a profile has it. It is called at most once, and only
    // if the analysis has left something open.
    std::function<std::vector<std::string>()> learn;
};

} // namespace aotc
