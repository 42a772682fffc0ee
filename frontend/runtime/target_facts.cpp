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

// What a user can add to a CPU. The names are GCC's.
struct Extension {
    llvm::StringLiteral name;
    uint32_t features;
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
constexpr Extension kX64Extensions[] = {{"aes", kAesFeature}};

enum ArmFeature : uint32_t { kAes = 1, kCrc = 2, kDot = 4, kRdm = 8, kSha1 = 0x10, kSha256 = 0x20, kLse = 0x40 };

constexpr InstructionSet kArmSets[] = {
    {"Arm", "ArmBase"},  {"Arm", "AdvSimd"},   {"Arm", "Crc32", kCrc}, {"Arm", "Rdm", kRdm},
    {"Arm", "Dp", kDot}, {"Arm", "Aes", kAes}, {"Arm", "Sha1", kSha1}, {"Arm", "Sha256", kSha256},
};

constexpr Cpu kArm64[] = {
    {"armv8-a", 0, "neon", 16, true, kArmSets},
    {"armv8.2-a", kCrc | kRdm | kLse, "neon crc lse", 16, true, kArmSets},
};
constexpr Extension kArm64Extensions[] = {
    {"aes", kAes}, {"crc", kCrc},  {"crypto", kAes | kSha1 | kSha256}, {"dotprod", kDot},
    {"lse", kLse}, {"rdma", kRdm}, {"sha2", kSha1 | kSha256},
};

struct Target {
    TargetFacts facts;
    std::span<const Cpu> cpus;
    std::span<const Extension> extensions;
    uint32_t atomics_feature = 0; // if a CPU may lack direct atomics
};

// The numbers of results are the registers that survive when a collection hijacks a return.
const Target kTargets[] = {
    {{.runtime_identifier = "linux-x64"}, kX64, kX64Extensions},
    {{.runtime_identifier = "linux-arm64",
      .narrowest_vector = 8,
      .float_results = 4,
      .integer_arguments = 8,
      .register_arguments = 16,
      .native_shape = aapcs64_shape},
     kArm64,
     kArm64Extensions,
     kLse},
    {{.runtime_identifier = "win-x64",
      .integer_results = 1,
      .float_results = 1,
      .integer_arguments = 4,
      .float_arguments = 4,
      .register_arguments = 4,
      .native_shape = win64_shape,
      .speaks_utf16 = true},
     kX64,
     kX64Extensions},
};

template <typename Row> std::string names_of(std::span<const Row> rows) {
    return llvm::join(llvm::map_range(rows, [](const Row& row) { return row.name; }), ", ");
}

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
                     names_of(target.cpus) + (host ? " or native" : ""));
}

const Extension& find_extension(const Target& target, llvm::StringRef name) {
    for (const Extension& extension : target.extensions)
        if (name == extension.name) return extension;
    throw InputError("the CPU extension '" + name.str() + "' is not supported for " + target.facts.runtime_identifier +
                     "; use " + names_of(target.extensions));
}

TargetFacts facts_for(const Target& target, llvm::StringRef cpu) {
    const auto names = llvm::to_vector(llvm::split(cpu, '+'));
    const Cpu& chosen = find_cpu(target, names.empty() ? "" : names.front().str());
    TargetFacts facts = target.facts;
    facts.cpu = chosen.name;
    facts.required_cpu_features = chosen.required_features;
    for (size_t index = 1; index < names.size(); ++index) {
        facts.required_cpu_features |= find_extension(target, names[index]).features;
        facts.cpu += "+" + names[index].str();
    }
    facts.widest_vector = chosen.widest_vector;
    facts.has_fused_multiply_add = chosen.has_fused_multiply_add;
    facts.has_direct_atomics = (target.atomics_feature & ~facts.required_cpu_features) == 0;
    facts.instruction_sets = chosen.instruction_sets;
    return facts;
}

} // namespace

TargetFacts target_facts(const std::string& runtime_identifier, const std::string& cpu) {
    std::vector<std::string> known;
    for (const Target& target : kTargets) {
        known.push_back(target.facts.runtime_identifier);
        if (known.back() == runtime_identifier) return facts_for(target, cpu);
    }
    throw InputError("the target '" + runtime_identifier + "' is not supported; use " + llvm::join(known, ", "));
}

} // namespace aotc
