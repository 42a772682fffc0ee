// What a build can tell of one method, for reports and diffs.
#pragma once

#include "opt/phases/program_phases.h"

#include <cstdint>
#include <string>
#include <vector>

namespace aotc {

struct MethodRecord {
    struct FailedAttempt {
        Effort effort;
        std::string phase;
        std::string reason;
    };

    std::string name;
    std::string assembly_name;
    std::string name_space;
    std::string type_name; // of the definition
    uint64_t hash = 0;     // the same in every build
    double heat = 0;
    Effort effort = Effort::None; // of the attempt whose code was kept
    uint32_t rounds = 0;
    uint32_t taken_back = 0; // see Attempt
    bool has_cycled = false;
    uint64_t work = 0; // of all attempts but the repeats
    std::vector<FailedAttempt> bailouts;

    uint64_t code_bytes = 0;
    uint64_t code_hash = 0;
    double score = 0; // the estimated cost of one call
    std::string assembly;
};

struct InlineRecord {
    std::string method; // being compiled
    std::string caller;
    std::string callee;
    uint64_t method_hash; // types of different assemblies may have one name
    uint64_t callee_hash;
    InlineDecision decision; // its methods are gone once the build has ended
};

} // namespace aotc
