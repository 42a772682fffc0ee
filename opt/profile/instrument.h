// Makes a program count what it does. Probes go into freshly imported IR, so inlined copies share them. The other half
// is aotc/profile_writer.cs, which is compiled into the program, and whose structures the constants here describe.
#pragma once

#include "frontend/profile/profile.h"

#include <llvm/ADT/DenseMap.h>

#include <mutex>

namespace aotc {

class Function;
class MethodDesc;
class Runtime;
class TypeDesc;

constexpr std::string_view kSupportAssembly = "Aotc.Support";

struct MethodProbes {
    const MethodDesc* method;
    profile::MethodCounts shape; // the edges and sites, all counted 0
    uint32_t storage_size = 0;   // behind its Counters symbol: the counters, then the sites' histograms
    std::vector<int32_t> plan;   // how the writer gets the counts of `shape` from that storage
};

class Instrumentation {
public:
    // The writer's assembly must be among the references.
    Instrumentation(Runtime& runtime, std::string default_path);

    // Safe to use from any thread.
    void instrument(Function& function);
    // By stable hash, once every method has been instrumented.
    [[nodiscard]] std::vector<const MethodProbes*> probes() const;

    const std::string default_path; // of the profile

private:
    void call_writer(Function& function) const;

    const TypeDesc* writer_;
    const MethodDesc* shutdown_;
    std::mutex mutex_;
    llvm::DenseMap<const MethodDesc*, MethodProbes> probes_;
};

} // namespace aotc
