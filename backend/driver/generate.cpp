// Lowers each needed method and makes its machine code. The largest go first, so that the threads finish together.
#include "backend/codegen/codegen.h"
#include "backend/driver/gc_stress.h"
#include "backend/driver/stages.h"
#include "frontend/runtime/symbol.h"
#include "frontend/types/assembly.h"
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

// A generic method counts as its definition's, a nested type as of its outermost type's namespace, and an array's
// methods as System.Array's.
void place_record(MethodRecord& record, const MethodDesc* method) {
    const TypeDesc* type = method->owner()->is_array() ? method->owner()->base() : method->owner()->definition();
    record.type_name = type->full_name();
    while (type->is_named() && type->enclosing_type()) type = type->enclosing_type();
    record.name_space = type->name_space();
    if (type->assembly()) record.assembly_name = type->assembly()->name();
}

void complete_record(MethodJob& job, const MachineCode& code, std::string assembly) {
    MethodRecord& record = job.record;
    record.name = job.method->full_name();
    place_record(record, job.method);
    record.hash = job.method->stable_hash();
    record.heat = job.heat;
    record.effort = job.effort;
    record.rounds = job.attempt.rounds;
    record.taken_back = job.attempt.taken_back;
    record.has_cycled = job.attempt.has_cycled;
    record.work += job.attempt.work;
    record.code_bytes = code.bytes.size();
    record.code_hash = hash_of(code);
    record.score = code.score;
    record.assembly = std::move(assembly);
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

struct Generated {
    MachineCode code;
    std::string assembly;              // if it is wanted
    std::unique_ptr<Function> lowered; // likewise
};

Generated attempt_generation(const Compilation& compilation, const Program& program, Function function,
                             Attempt& attempt, Effort effort, bool keeps_lowered) {
    const Pipeline& pipeline = compilation.pipeline;
    const CodeOptions& options = *attempt.options;
    const MethodDesc* method = function.method;
    pipeline.lower(function, program, compilation.profiling.sites(), effort, attempt);
    std::vector<ProfiledCall> calls = profiled_calls(function);

    const bool is_dumped = pipeline.dump.wants(method);
    const bool wants_assembly = is_dumped || compilation.request.detail == Detail::Assembly;
    Generated made;
    run_step(method, "code generation", [&] {
        const auto timer = pipeline.times.measure("code generation");
        if (options.stress.gc) insert_gc_polls(function, *options.stress.gc);
        // Without a profile, the effort says which methods seem to run seldom.
        if (effort == Effort::Small && !function.profiled_calls) function.profiled_calls = 0;
        if (keeps_lowered) made.lowered = std::make_unique<Function>(function.clone());
        llvm::raw_string_ostream out(made.assembly);
        made.code = generate_code(function, program.runtime.target, options, wants_assembly ? &out : nullptr);
    });
    if (is_dumped) pipeline.dump.add({.attempt = attempt.label, .step = "code generation"}, method, made.assembly);
    made.code.calls = std::move(calls);
    return made;
}

MachineCode generate(const Compilation& compilation, const Program& program, MethodJob& job) {
    const std::unique_ptr<Function> function = std::move(job.optimized.ir);
    compilation.profiling.lower_probes(*function); // once, as it adds counters to the program
    auto [code, assembly,
          lowered] = compilation.attempts.run(job, Stretch::Generate, [&](Attempt& attempt, Effort effort) {
        return attempt_generation(compilation, program, function->copy(), attempt, effort, may_merge(compilation, job));
    });
    job.lowered = std::move(lowered);
    code.heat = job.heat;
    const Detail detail = compilation.request.detail;
    if (detail != Detail::Totals) complete_record(job, code, detail == Detail::Assembly ? std::move(assembly) : "");
    return std::move(code);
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
        code[index] = generate(compilation, program, *jobs[index]);
        compilation.clock.advance();
    });
    return code;
}

} // namespace aotc
