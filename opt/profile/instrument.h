// Makes a program count what it does. Probes go into freshly imported IR, so inlined copies share them. The other half
// is aotc/profile_writer.cs, which is compiled into the program, and whose structures the constants here describe.
#pragma once

#include "frontend/profile/profile.h"
#include "frontend/types/canonical.h"

#include <llvm/ADT/DenseMap.h>

#include <mutex>
#include <utility>

namespace aotc {

class Function;
class MethodDesc;
class Runtime;
class TypeDesc;

struct MethodProbes {
    // The count of the shared counter at `source` belongs to a counter of `method` too. Both are offsets in storage.
    struct Share {
        uint32_t source;
        const MethodDesc* method;
        uint32_t counter;
    };

    const MethodDesc* method;
    profile::MethodCounts shape; // the edges and sites, all counted 0
    std::vector<int32_t> plan;   // how the writer gets the counts of `shape` from the storage
    // The storage is behind its Counters symbol: the counters, the sites' histograms, then the shared counters.
    uint32_t storage_size = 0;
    uint32_t shared_counters = 0;
    std::vector<Share> shares;

    uint32_t allocate(uint32_t size) { return std::exchange(storage_size, storage_size + size); }
};

class Instrumentation {
public:
    // The writer's assembly must be among the references.
    Instrumentation(Runtime& runtime, std::string default_path);

    // Safe to use from any thread.
    void instrument(Function& function);
    // For optimized IR, once every method has been instrumented. Safe to use from any thread.
    void lower(Function& function);
    // By stable hash.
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
