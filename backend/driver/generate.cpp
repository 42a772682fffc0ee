// Lowers each needed method and makes its machine code, the largest first so that no thread is left with one at the
// end.
#include "backend/codegen/codegen.h"
#include "backend/driver/stages.h"
#include "frontend/types/method_desc.h"
#include "opt/program/program.h"

#include <llvm/Support/raw_ostream.h>

#include <algorithm>

namespace aotc {
namespace {

MachineCode generate(MethodJob& job, const Pipeline& pipeline, const Program& program, const SiteProfiles& sites) {
    const std::unique_ptr<Function> function = std::move(job.optimized.ir);
    pipeline.lower(*function, program, sites, job.effort);

    const bool is_dumped = pipeline.is_dumped(job.method);
    std::string assembly;
    llvm::raw_string_ostream out(assembly);
    MachineCode code;
    run_step(job.method, "code generation", [&] {
        code = generate_code(*function, program.runtime.target, pipeline.options, is_dumped ? &out : nullptr);
    });
    if (is_dumped) pipeline.dump(job.method, "code generation", assembly);
    code.heat = job.heat;
    return code;
}

} // namespace

std::vector<MachineCode> generate_program(Compilation& compilation, const Program& program) {
    std::vector<MethodJob*> jobs;
    for (const MethodDesc* method : program.reachable.methods) jobs.push_back(&compilation.jobs[method]);
    std::ranges::sort(jobs, std::greater(), [](const MethodJob* job) {
        return std::pair(job->optimized.summary.size, job->method->stable_hash());
    });

    compilation.clock.begin("generate", jobs.size());
    std::vector<MachineCode> code(jobs.size());
    compilation.workers.for_each(jobs.size(), [&](size_t index) {
        code[index] = generate(*jobs[index], compilation.pipeline, program, compilation.profiling.sites());
        compilation.clock.advance();
    });
    return code;
}

} // namespace aotc
