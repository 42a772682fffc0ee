// Optimizes the program in two passes, which between them give each method its callees' optimized IR and waste no work
// on the large methods that turn out not to be needed.
//
// First come the methods that may be inlined, callees before callers. Their call graph loses the back edges of a
// depth-first walk and is cut into levels, each of which runs in parallel. A method sees the optimized IR of lower
// levels and the imported IR of the rest, so what it sees does not depend on timing. Then reachability runs again, over
// optimized IR, and optimizes the other methods as it comes to them. Whole-program rounds follow (reopen.cpp).
#include "backend/driver/stages.h"
#include "frontend/errors.h"
#include "frontend/types/type_system.h"
#include "opt/program/hierarchy.h"
#include "opt/program/reachability.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace aotc {
namespace {

// A slot with more receivers seldom becomes a direct call, and its edges would tie most of the program together.
constexpr size_t kMostOrderedReceivers = 3;
constexpr float kLeastOrderedShare = 0.1F; // of a call's executions

using Level = std::vector<MethodJob*>;

const MethodDesc* target_for(llvm::ArrayRef<Receiver> receivers, const TypeDesc* type) {
    const auto* found = std::ranges::lower_bound(receivers, type, ByStableHash(), &Receiver::type);
    return found != receivers.end() && found->type == type ? found->target : nullptr;
}

class Optimizer {
public:
    Optimizer(Compilation& compilation, const Reachable& discovered)
        : compilation_(compilation), jobs_(compilation.jobs), discovered_(discovered), hierarchy_(discovered) {}

    Reachable run() {
        // A method that is optimized alone must still inline, or its fault would hide.
        const bool is_bisecting = !compilation_.pipeline.options.optimize_only.empty();
        for (MethodJob& job : jobs_)
            job.is_inlinable = (job.effort != Effort::None || is_bisecting) &&
                               !inline_obstacle(job.method, job.imported.summary, compilation_.pipeline.options);
        for (const Level& level : inlinable_levels()) {
            compilation_.workers.for_each(level.size(), [&](size_t index) { optimize(*level[index]); });
            for (MethodJob* job : level) job->imported.ir.reset();
        }
        for (MethodJob& job : jobs_) job.needs = Needs();

        Reachability needed = find_needed();
        run_program_rounds(needed);
        for (MethodJob& job : jobs_) {
            job.imported.ir.reset();
            if (!needed.reached_from.contains(job.method)) job.optimized.ir.reset();
        }
        return std::move(needed.reachable);
    }

private:
    Reachability find_needed() {
        Reachability needed = find_reachable(
            compilation_.runtime, compilation_.workers,
            [&](llvm::ArrayRef<ReachedMethod> wave) { return examine(wave); }, &discovered_);
        require(needed.errors.empty(), "the optimized program has an error that the imported one did not");
        return needed;
    }

    void run_program_rounds(Reachability& needed) {
        Reachable earlier;
        Effort hottest = Effort::None;
        for (uint32_t done = 0; compilation_.pipeline.wants_program_round(done, hottest); ++done) {
            compilation_.clock.begin("reopen");
            const std::vector<MethodJob*> changed =
                reopen_methods(compilation_, done == 0 ? discovered_ : earlier, needed);
            if (changed.empty()) return;
            for (MethodJob* job : changed) job->needs.clear();
            hottest = std::ranges::max(changed, {}, &MethodJob::effort)->effort;
            earlier = std::exchange(needed, find_needed()).reachable;
        }
    }

    llvm::SmallVector<MethodJob*, 8> inlinable_callees(const MethodJob& job) const {
        llvm::SmallVector<MethodJob*, 8> callees;
        const auto add = [&](const MethodDesc* method) {
            if (jobs_[method].is_inlinable) callees.push_back(&jobs_[method]);
        };
        for (const Need& need : job.needs) {
            if (need.kind == Need::Kind::Call) add(need.method());
            if (need.kind != Need::Kind::Slot) continue;
            const llvm::ArrayRef<Receiver> receivers = discovered_.receivers(need.method());
            if (receivers.size() <= kMostOrderedReceivers)
                for (const Receiver& receiver : receivers) add(receiver.target);
        }
        if (job.heat > 0)
            for (const MethodDesc* target : likely_targets(*job.imported.ir)) add(target);
        return callees;
    }

    // Of the virtual and delegate calls that training saw, which guards will make direct.
    llvm::SmallVector<const MethodDesc*, 8> likely_targets(const Function& function) const {
        llvm::SmallVector<const MethodDesc*, 8> targets;
        for (uint32_t index = 1; index < function.value_limit(); ++index) {
            const Inst& inst = function[Value(index)];
            if (inst.op != Op::CallVirtual && inst.op != Op::CallIndirect) continue;
            for (const LikelyValue& value : compilation_.profiling.sites().at(function, Value(index))) {
                if (value.share < kLeastOrderedShare) break;
                const MethodDesc* target =
                    value.type ? target_for(discovered_.receivers(inst.method()), value.type) : value.method;
                if (target) targets.push_back(target);
            }
        }
        return targets;
    }

    std::vector<Level> inlinable_levels() {
        struct Visit {
            MethodJob* job;
            llvm::SmallVector<MethodJob*, 8> callees;
            size_t next = 0;
        };

        std::vector<Level> levels;
        llvm::DenseSet<const MethodJob*> entered;
        std::vector<Visit> path;
        const auto enter = [&](MethodJob* job) {
            if (job->is_inlinable && entered.insert(job).second) path.push_back({job, inlinable_callees(*job)});
        };
        for (MethodJob& root : jobs_) {
            for (enter(&root); !path.empty();) {
                Visit& visit = path.back();
                if (visit.next < visit.callees.size()) {
                    enter(visit.callees[visit.next++]);
                    continue;
                }
                uint32_t level = 0;
                for (const MethodJob* callee : visit.callees)
                    if (callee->level != MethodJob::kNoLevel) level = std::max(level, callee->level + 1);
                visit.job->level = level;
                if (levels.size() <= level) levels.resize(level + 1);
                levels[level].push_back(visit.job);
                path.pop_back();
            }
        }
        return levels;
    }

    std::vector<Needs> examine(llvm::ArrayRef<ReachedMethod> wave) {
        std::vector<Needs> needs(wave.size());
        compilation_.workers.for_each(wave.size(), [&](size_t index) {
            MethodJob& job = jobs_[wave[index].method];
            if (!job.optimized.ir) optimize(job);
            if (job.needs.empty()) job.needs = collect_needs(*job.optimized.ir);
            needs[index] = job.needs;
        });
        return needs;
    }

    void optimize(MethodJob& job) const {
        compilation_.clock.advance();
        const auto callee = [&](const MethodDesc* method) {
            const MethodJob& other = jobs_[method];
            const MethodJob::Version& version = other.level < job.level ? other.optimized : other.imported;
            return Callee{version.summary, other.is_inlinable ? version.ir.get() : nullptr};
        };
        const auto make = [&](Attempt& attempt, Effort effort) {
            std::pair<MethodJob::Version, InlineDecisions> made;
            Function function = job.imported.ir->copy();
            compilation_.pipeline.optimize(function,
                                           {*attempt.options, discovered_, hierarchy_, compilation_.field_types,
                                            compilation_.profiling.sites(), callee, effort, job.imported.summary.size,
                                            job.call_rate,
                                            compilation_.request.explains_inlining ? &made.second : nullptr},
                                           attempt);
            run_step(job.method, "summary", [&] { made.first = keep_version(function); });
            return made;
        };
        std::tie(job.optimized, job.inlining) = compilation_.attempts.run(job, Stretch::Optimize, make);
        // Others may be reading the imported IR of an inlinable method.
        if (!job.is_inlinable) job.imported.ir.reset();
    }

    Compilation& compilation_;
    MethodJobs& jobs_;
    const Reachable& discovered_;
    const Hierarchy hierarchy_;
};

} // namespace

Reachable optimize_program(Compilation& compilation, const Reachable& discovered) {
    compilation.clock.begin("optimize", compilation.jobs.size());
    return Optimizer(compilation, discovered).run();
}

} // namespace aotc
