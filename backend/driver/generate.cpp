// Lowers each needed method and makes its machine code, the largest first so that no thread is left with one at the
// end.
#include "backend/codegen/codegen.h"
#include "backend/driver/stages.h"
#include "frontend/runtime/symbol.h"
#include "frontend/types/method_desc.h"
#include "opt/analysis/weights.h"
#include "opt/program/program.h"

#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>

namespace aotc {
namespace {

uint64_t hash_of(const MachineCode& code) {
    llvm::SmallVector<uint64_t, 64> words = {llvm::xxh3_64bits(code.bytes)};
    for (const Relocation& relocation : code.relocations)
        words.append({relocation.target->stable_hash, uint64_t(relocation.addend)});
    return llvm::xxh3_64bits(llvm::ArrayRef(reinterpret_cast<const uint8_t*>(words.data()), words.size_in_bytes()));
}

void complete_record(MethodJob& job, const MachineCode& code) {
    MethodRecord& record = job.record;
    record.name = job.method->full_name();
    record.hash = job.method->stable_hash();
    record.heat = job.heat;
    record.effort = job.effort;
    record.code_bytes = uint32_t(code.bytes.size());
    record.code_hash = hash_of(code);
}

std::vector<ProfiledCall> profiled_calls(const Function& function) {
    std::vector<ProfiledCall> calls;
    if (function.profiled_calls.value_or(0) == 0) return calls;
    const BlockWeights weights = block_weights(function);
    for (const Block block : function.reverse_post_order())
        for (const Value value : function[block].insts)
            if (function[value].op == Op::Call && !weights[block].is_cold())
                calls.push_back({function[value].method(), weights[block].per_call() * *function.profiled_calls});
    return calls;
}

MachineCode generate(MethodJob& job, const Pipeline& pipeline, const Program& program, const SiteProfiles& sites) {
    const std::unique_ptr<Function> function = std::move(job.optimized.ir);
    pipeline.lower(*function, program, sites, job.effort, job.attempt);

    std::vector<ProfiledCall> calls = profiled_calls(*function);
    const bool is_dumped = pipeline.dump.wants(job.method);
    std::string assembly;
    llvm::raw_string_ostream out(assembly);
    MachineCode code;
    run_step(job.method, "code generation", [&] {
        code = generate_code(*function, program.runtime.target, pipeline.options, is_dumped ? &out : nullptr);
    });
    if (is_dumped) pipeline.dump.add({.attempt = job.attempt.label, .step = "code generation"}, job.method, assembly);
    code.heat = job.heat;
    code.calls = std::move(calls);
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
        if (compilation.request.detail != Detail::Totals) complete_record(*jobs[index], code[index]);
        compilation.clock.advance();
    });
    return code;
}

} // namespace aotc
