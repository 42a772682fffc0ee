// What a library shows to native code: the entry assembly's [UnmanagedCallersOnly(EntryPoint = ...)] methods.
#pragma once

#include <string>
#include <vector>

namespace aotc {

class Runtime;

struct LibraryInterface {
    std::vector<std::string> exports; // sorted
    // In the common subset of C11 and C++11: the types that the exports use, and then their prototypes.
    std::string declarations;
};

// Throws InputError, which lists every export that C could not call.
LibraryInterface describe_library(Runtime& runtime);

} // namespace aotc
