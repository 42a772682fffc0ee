// The whole-program round. Optimization leaves fewer constructed types, plainer results and fewer calls than were
// imported, so more is known than when each method had its turn. This finds the methods that can use the difference,
// and takes them up where they left off.
//
// All read the IR of before the round, and the new versions are installed together, so timing decides nothing. A method
// that has learnt its arguments stays right when it is inlined: every call that can run is one of those that were seen.
#include "backend/driver/stages.h"
#include "opt/ir/known.h"
#include "opt/program/argument_facts.h"
#include "opt/program/hierarchy.h"
#include "opt/program/reachability.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace aotc {
namespace {

std::vector<const Function*> bodies_of(const MethodJobs& jobs, const Reachable& reachable) {
    std::vector<const Function*> bodies;
    for (const MethodDesc* method : reachable.methods) bodies.push_back(jobs[method].optimized.ir.get());
    return bodies;
}

class Round {
public:
    Round(Compilation& compilation, const Reachable& earlier, const Reachability& now)
        : compilation_(compilation), jobs_(compilation.jobs), earlier_(earlier), now_(now), earlier_hierarchy_(earlier),
          hierarchy_(now.reachable), arguments_(bodies_of(jobs_, now.reachable), now.called_unseen) {}

    std::vector<MethodJob*> run() {
        const std::vector<const MethodDesc*>& methods = now_.reachable.methods;
        std::vector<MethodJob::Version> versions(methods.size());
        compilation_.workers.for_each(methods.size(),
                                      [&](size_t index) { versions[index] = reopen(jobs_[methods[index]]); });
        std::vector<MethodJob*> changed;
        for (auto [method, version] : llvm::zip_equal(methods, versions)) {
            if (!version.ir) continue;
            changed.push_back(&jobs_[method]);
            changed.back()->optimized = std::move(version);
        }
        return changed;
    }

private:
    // Without IR if the method stays as it is.
    MethodJob::Version reopen(MethodJob& job) const {
        if (job.effort == Effort::None) return {};
        const auto find_callee = [&](const MethodDesc* method) {
            const MethodJob& other = jobs_[method];
            if (!now_.reached_from.contains(method)) return Callee{other.imported.summary, nullptr};
            return Callee{other.optimized.summary, other.is_inlinable ? other.optimized.ir.get() : nullptr};
        };
        const auto surroundings = [&](const CodeOptions& options, Effort effort, InlineDecisions* decisions) {
            return Surroundings{options,
                                now_.reachable,
                                hierarchy_,
                                compilation_.field_types,
                                compilation_.profiling.sites(),
                                find_callee,
                                effort,
                                job.imported.summary.size,
                                job.call_rate,
                                decisions,
                                arguments_.of(job.method)};
        };
        if (!has_fewer_choices(*job.optimized.ir) &&
            !has_use_for_facts(*job.optimized.ir, surroundings(compilation_.pipeline.options, job.effort, nullptr)))
            return {};

        const auto make = [&](Attempt& attempt, Effort effort) {
            std::pair<MethodJob::Version, InlineDecisions> made{MethodJob::Version(), job.inlining};
            InlineDecisions* decisions = compilation_.request.explains_inlining ? &made.second : nullptr;
            Function function = job.optimized.ir->copy();
            if (compilation_.pipeline.reopen(function, surroundings(*attempt.options, effort, decisions), attempt))
                run_step(job.method, "summary", [&] { made.first = keep_version(function); });
            return made;
        };
        const llvm::SaveAndRestore keep_effort(job.effort);
        MethodJob::Version version;
        std::tie(version, job.inlining) = compilation_.attempts.run(job, Stretch::Reopen, make);
        return version;
    }

    bool has_fewer_choices(const Function& function) const {
        for (uint32_t index = 1; index < function.value_limit(); ++index)
            if (has_fewer_choices(function, Value(index))) return true;
        return false;
    }

    bool has_fewer_choices(const Function& function, Value value) const {
        const Inst& inst = function[value];
        switch (inst.op) {
        case Op::Call:
            return !jobs_[inst.method()].optimized.summary.returns &&
                   function[function.terminator(inst.block)].op != Op::Unreachable;
        case Op::CallVirtual:
        case Op::VirtualTarget:
            return now_.reachable.receivers(inst.method()).size() < earlier_.receivers(inst.method()).size();
        case Op::IsInstance:
        case Op::CheckCast:
            return hierarchy_.instances_of(inst.type_desc()).size() <
                   earlier_hierarchy_.instances_of(inst.type_desc()).size();
        case Op::Address: { // of a type that a call was guarded by
            const TypeDesc* type = method_table_type(function, value);
            return type && earlier_.is_constructed(type) && !now_.reachable.is_constructed(type);
        }
        default: return false;
        }
    }

    Compilation& compilation_;
    MethodJobs& jobs_;
    const Reachable& earlier_;
    const Reachability& now_;
    const Hierarchy earlier_hierarchy_;
    const Hierarchy hierarchy_;
    const ArgumentFacts arguments_;
};

} // namespace

std::vector<MethodJob*> reopen_methods(Compilation& compilation, const Reachable& earlier, const Reachability& now) {
    return Round(compilation, earlier, now).run();
}

} // namespace aotc
