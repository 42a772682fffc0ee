// What training saw at calls and casts. A site is known by its method and IL offset, which an instruction keeps through
// cloning and inlining. Profiles hold names; only those of the program's own types and methods are kept, so a wrong
// profile can mislead a phase about what is likely, but can bring nothing new into the program.
#pragma once

#include "frontend/profile/profile.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <mutex>

namespace aotc {

class Function;
class MethodDesc;
class TypeDesc;
struct Reachable;
enum class Value : uint32_t;

// By the kind of the site, one of the first three is set.
struct LikelyValue {
    const TypeDesc* type = nullptr; // constructed
    const MethodDesc* method = nullptr;
    uint64_t length = 0;
    float share = 0; // of the site's executions
};

class SiteProfiles {
public:
    // While methods are imported, from any thread.
    void add(const MethodDesc* method, std::vector<profile::SiteCounts> sites);
    // Once they all are.
    void resolve_names(const Reachable& reachable);

    // Likeliest first. For a CallVirtual, IsInstance, CheckCast or CallIndirect, or the Call of a copying routine.
    [[nodiscard]] llvm::ArrayRef<LikelyValue> at(const Function& function, Value site) const;

private:
    using Key = std::tuple<const MethodDesc*, uint32_t, uint32_t>; // the offset and the kind

    std::mutex mutex_;
    llvm::DenseMap<const MethodDesc*, std::vector<profile::SiteCounts>> unresolved_;
    llvm::DenseMap<Key, llvm::SmallVector<LikelyValue, 2>> values_;
};

// Those to which a delegate or a function pointer may lead, by stable hash.
std::vector<const MethodDesc*> indirect_targets(const Reachable& reachable);

} // namespace aotc
