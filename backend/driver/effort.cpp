// Decides how hard to work on each method. Most of a program is library code that runs once or only when something has
// failed, and is best kept small. A profile tells which; without one, warmth.h guesses. The same measure
// ranks the types that casts test for.
#include "backend/driver/stages.h"
#include "backend/driver/warmth.h"
#include "frontend/types/type_system.h"
#include "opt/analysis/weights.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>

namespace aotc {
namespace {

constexpr double kHotShare = 1e-4;
constexpr double kLeastHeat = 1e-9; // so that without a profile each use counts the same

double executed_instructions(const Function& function) {
    if (function.profiled_calls.value_or(0) == 0) return 0;
    const BlockWeights weights = block_weights(function);
    Weight each_call;
    for (uint32_t index = 1; index < function.block_limit(); ++index)
        each_call += weights[Block(index)] * double(function[Block(index)].insts.size());
    return each_call.per_call() * *function.profiled_calls;
}

Effort effort_for(const MethodJob& job, const Pipeline& pipeline, const llvm::DenseSet<const MethodDesc*>& warm) {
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
    const auto is_unknown = [](const MethodJob& job) { return !job.imported.ir->profiled_calls; };
    llvm::DenseSet<const MethodDesc*> warm;
    if (compilation.pipeline.options.level == OptLevel::Speed && llvm::any_of(compilation.jobs, is_unknown))
        warm = guess_warm_methods(compilation, discovered);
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
