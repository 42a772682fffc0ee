// Decides how hard to work on each method. Most of a program is library code that runs once or only when something has
// failed, and is best kept small. A profile tells which; without one, a method is warm if likely paths lead to it.
#include "backend/driver/stages.h"
#include "frontend/types/type_system.h"
#include "opt/analysis/weights.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>

namespace aotc {
namespace {

constexpr double kHotShare = 1e-4;
constexpr double kLeastHeat = 1e-9; // so that without a profile each use counts the same

class WarmMethods {
public:
    WarmMethods(Compilation& compilation, const Reachable& discovered)
        : jobs_(compilation.jobs), discovered_(discovered) {
        Runtime& runtime = compilation.runtime;
        for (const Export& entry : runtime.exports())
            if (!entry.method->is_synthetic()) add(entry.method); // not start-up
        for (const MethodDesc* helper : runtime.late_helpers()) add(helper);
        for (const MethodJob& job : jobs_) {
            if (job.method->assembly() == runtime.types.entry_assembly()) add(job.method);
            // Cold code may make the delegate that warm code calls.
            for (const Need& need : job.needs)
                if (need.kind == Need::Kind::Address && is_code(need.symbol())) add(need.symbol()->method);
        }
        while (!unvisited_.empty()) visit(*unvisited_.pop_back_val());
    }

    [[nodiscard]] bool contains(const MethodDesc* method) const { return warm_.contains(method); }

private:
    static bool is_code(const Symbol* symbol) {
        return symbol->kind == SymbolKind::Method || symbol->kind == SymbolKind::UnboxingStub;
    }

    void add(const MethodDesc* method) {
        const MethodJob& job = jobs_[method];
        const bool only_throws = !job.imported.summary.returns && !job.imported.summary.has_loop;
        if (!only_throws && warm_.insert(method).second) unvisited_.push_back(&job);
    }

    void visit(const MethodJob& job) {
        for (const Need& need : job.needs) {
            if (need.is_rare) continue;
            if (need.kind == Need::Kind::Call) add(need.method());
            if (need.kind == Need::Kind::Slot && slots_.insert(need.method()).second)
                for (const Receiver& receiver : discovered_.receivers(need.method())) add(receiver.target);
        }
    }

    MethodJobs& jobs_;
    const Reachable& discovered_;
    llvm::DenseSet<const MethodDesc*> warm_;
    llvm::DenseSet<const MethodDesc*> slots_;
    llvm::SmallVector<const MethodJob*, 0> unvisited_;
};

double executed_instructions(const Function& function) {
    if (function.profiled_calls.value_or(0) == 0) return 0;
    const BlockWeights weights = block_weights(function);
    Weight each_call;
    for (uint32_t index = 1; index < function.block_limit(); ++index)
        each_call += weights[Block(index)] * double(function[Block(index)].insts.size());
    return each_call.per_call() * *function.profiled_calls;
}

Effort effort_for(const MethodJob& job, const Pipeline& pipeline, const WarmMethods& warm) {
    if (!pipeline.is_optimized(job.method)) return Effort::None;
    if (pipeline.options.level == OptLevel::Size) return Effort::Small;
    if (!job.imported.ir->profiled_calls) return warm.contains(job.method) ? Effort::Normal : Effort::Small;
    if (job.heat >= kHotShare) return Effort::Full;
    return job.heat > 0 ? Effort::Normal : Effort::Small;
}

} // namespace

void assign_effort(Compilation& compilation, const Reachable& discovered) {
    double total = 0;
    for (MethodJob& job : compilation.jobs) total += job.heat = executed_instructions(*job.imported.ir);
    const WarmMethods warm(compilation, discovered);
    for (MethodJob& job : compilation.jobs) {
        if (total > 0) {
            job.heat /= total;
            job.call_rate = job.imported.ir->profiled_calls.value_or(0) / total;
        }
        job.effort = effort_for(job, compilation.pipeline, warm);
    }
}

std::vector<const TypeDesc*> types_tested_often(const Compilation& compilation, const Reachable& needed) {
    llvm::MapVector<const TypeDesc*, Weight> heats;
    for (const MethodDesc* method : needed.methods) {
        const MethodJob& job = compilation.jobs[method];
        if (job.effort < Effort::Normal) continue;
        for (const Need& need : job.needs)
            if (need.kind == Need::Kind::TypeTest && !need.is_rare) heats[need.type()] += Weight(job.heat + kLeastHeat);
    }
    auto types = llvm::to_vector(llvm::make_first_range(heats));
    std::ranges::sort(types, std::greater(),
                      [&](const TypeDesc* type) { return std::pair(heats[type].rank(), type->stable_hash()); });
    return {types.begin(), types.end()};
}

} // namespace aotc
