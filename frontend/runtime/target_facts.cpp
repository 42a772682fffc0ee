// The targets and CPUs that aotc knows, as a table.
#include "frontend/runtime/target_facts.h"

#include "frontend/errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>

#include <string_view>

namespace aotc {
namespace {

struct Cpu {
    std::string_view runtime_identifier, name;
    uint32_t required_features; // in the runtime's numbering
};

// A target's first row is its default.
constexpr Cpu kCpus[] = {
    {"linux-x64", "x86-64-v2", 1},
    {"linux-x64", "x86-64-v3", 7},
};

std::string host_cpu() {
    const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
    constexpr const char* kLevel3[] = {"avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe"};
    return llvm::all_of(kLevel3, [&](const char* name) { return features.lookup(name); }) ? "x86-64-v3" : "x86-64-v2";
}

} // namespace

TargetFacts target_facts(const std::string& runtime_identifier, const std::string& cpu) {
    if (cpu == "native") return target_facts(runtime_identifier, host_cpu());
    std::string choices;
    for (const Cpu& row : kCpus) {
        if (row.runtime_identifier != runtime_identifier) continue;
        if (cpu.empty() || cpu == row.name)
            return {.runtime_identifier = runtime_identifier,
                    .cpu = std::string(row.name),
                    .required_cpu_features = row.required_features};
        choices += (choices.empty() ? "" : ", ") + std::string(row.name);
    }
    if (choices.empty()) throw InputError("the target '" + runtime_identifier + "' is not supported; use linux-x64");
    throw InputError("the CPU '" + cpu + "' is not supported for " + runtime_identifier + "; use " + choices +
                     " or native");
}

} // namespace aotc
