// The targets and CPUs that aotc knows, as tables.
#include "frontend/runtime/target_facts.h"

#include "frontend/errors.h"
#include "frontend/runtime/native_conventions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>

#include <span>

namespace aotc {
namespace {

struct Cpu {
    llvm::StringLiteral name;
    uint32_t required_features;        // in the runtime's numbering
    llvm::StringLiteral host_features; // in LLVM's names: what `native` must find
    uint32_t widest_vector = 0;
    bool has_fused_multiply_add = false;
    std::span<const InstructionSet> instruction_sets;
};

constexpr uint32_t kAesFeature = 0x200;
constexpr size_t kSetsOfLevel2 = 10;
constexpr InstructionSet kX86Sets[] = {
    {"X86", "X86Base"},
    {"X86", "Sse"},
    {"X86", "Sse2"},
    {"X86", "Sse3"},
    {"X86", "Ssse3"},
    {"X86", "Sse41"},
    {"X86", "Sse42"},
    {"X86", "Popcnt"},
    {"X86", "Aes", kAesFeature},
    {"X86", "Pclmulqdq", kAesFeature},
    {"X86", "Avx"},
    {"X86", "Avx2"},
    {"X86", "Fma"},
    {"X86", "Bmi1"},
    {"X86", "Bmi2"},
    {"X86", "Lzcnt"},
};

// In rising order. The first is the default.
constexpr Cpu kX64[] = {
    {"x86-64-v2", 1, "sse4.2 popcnt", 16, false, std::span(kX86Sets, kSetsOfLevel2)},
    {"x86-64-v3", 7, "avx avx2 bmi bmi2 f16c fma lzcnt movbe", 32, true, kX86Sets},
};
constexpr Cpu kArm64[] = {
    {"armv8-a", 0, "neon"},
    {"armv8.2-a", 0x4A, "neon crc lse"},
};

struct Target {
    TargetFacts facts;
    std::span<const Cpu> cpus;
};

// A collection can hijack a return, and then keeps only so many result registers.
const Target kTargets[] = {
    {{.runtime_identifier = "linux-x64"}, kX64},
    {{.runtime_identifier = "linux-arm64",
      .float_results = 4,
      .integer_arguments = 8,
      .register_arguments = 16,
      .native_shape = aapcs64_shape},
     kArm64},
    {{.runtime_identifier = "win-x64",
      .integer_results = 1,
      .float_results = 1,
      .integer_arguments = 4,
      .float_arguments = 4,
      .register_arguments = 4,
      .native_shape = win64_shape,
      .speaks_utf16 = true},
     kX64},
};

const Cpu* find_host_cpu(std::span<const Cpu> cpus) {
    const llvm::StringMap<bool> features = llvm::sys::getHostCPUFeatures();
    for (const Cpu& cpu : llvm::reverse(cpus))
        if (llvm::all_of(llvm::split(cpu.host_features, ' '), [&](auto name) { return features.lookup(name); }))
            return &cpu;
    return nullptr;
}

const Cpu& find_cpu(const Target& target, const std::string& name) {
    for (const Cpu& cpu : target.cpus)
        if (name.empty() || name == cpu.name) return cpu;
    const Cpu* host = find_host_cpu(target.cpus);
    if (host && name == "native") return *host;
    throw InputError("the CPU '" + name + "' is not supported for " + target.facts.runtime_identifier + "; use " +
                     llvm::join(llvm::map_range(target.cpus, [](const Cpu& cpu) { return cpu.name; }), ", ") +
                     (host ? " or native" : ""));
}

} // namespace

TargetFacts target_facts(const std::string& runtime_identifier, const std::string& cpu) {
    std::vector<std::string> known;
    for (const Target& target : kTargets) {
        known.push_back(target.facts.runtime_identifier);
        if (known.back() != runtime_identifier) continue;
        const Cpu& chosen = find_cpu(target, cpu);
        TargetFacts facts = target.facts;
        facts.cpu = chosen.name;
        facts.required_cpu_features = chosen.required_features;
        facts.widest_vector = chosen.widest_vector;
        facts.has_fused_multiply_add = chosen.has_fused_multiply_add;
        facts.instruction_sets = chosen.instruction_sets;
        return facts;
    }
    throw InputError("the target '" + runtime_identifier + "' is not supported; use " + llvm::join(known, ", "));
}

} // namespace aotc
