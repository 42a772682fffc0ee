// One method on its way through the build.
#pragma once

#include "backend/driver/method_record.h"
#include "opt/attempt.h"
#include "opt/ir/function.h"
#include "opt/phases/program_phases.h"
#include "opt/program/needs.h"
#include "opt/program/summary.h"

#include <llvm/ADT/DenseMap.h>

#include <deque>
#include <memory>

namespace aotc {

struct MethodJob {
    struct Version {
        std::unique_ptr<Function> ir; // a fresh clone, dropped once nothing will read it
        Summary summary;
    };

    static constexpr uint32_t kNoLevel = UINT32_MAX;

    const MethodDesc* method;
    Version imported;
    Version optimized;
    std::unique_ptr<Function> lowered; // a fresh clone, if it may merge with other instantiations
    Needs needs;                       // of the imported IR, and then of the optimized IR once it is needed

    Attempt attempt;
    Effort effort = Effort::None;
    double heat = 0;      // its share of all that training executed
    double call_rate = 0; // see Surroundings
    bool is_inlinable = false;
    // Inlinable methods are optimized level by level, and see each other's optimized IR only from a higher level.
    uint32_t level = kNoLevel;

    InlineDecisions inlining; // only for a request that wants them
    MethodRecord record;      // its names and code are filled in only for a request that wants them
};

// In the order in which discovery reached them, which is the same in every run.
class MethodJobs {
public:
    MethodJob& add(const MethodDesc* method);
    [[nodiscard]] MethodJob& operator[](const MethodDesc* method) const;

    [[nodiscard]] size_t size() const { return jobs_.size(); }
    auto begin() { return jobs_.begin(); }
    auto end() { return jobs_.end(); }

private:
    std::deque<MethodJob> jobs_;
    llvm::DenseMap<const MethodDesc*, MethodJob*> by_method_;
};

MethodJob::Version keep_version(const Function& function);

} // namespace aotc
