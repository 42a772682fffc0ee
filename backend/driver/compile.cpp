#include "backend/driver/compile.h"

#include "backend/debug/debug_info.h"
#include "backend/driver/stages.h"
#include "backend/explain/explain.h"
#include "backend/image/image.h"
#include "frontend/il/sources.h"
#include "frontend/types/type_system.h"
#include "opt/program/program.h"

#include <algorithm>
#include <tuple>

namespace aotc {
namespace {

std::vector<MethodRecord> take_records(MethodJobs& jobs, const Program& program) {
    std::vector<MethodRecord> records;
    for (const MethodDesc* method : program.reachable.methods) records.push_back(std::move(jobs[method].record));
    std::ranges::sort(records, {}, [](const MethodRecord& record) { return std::tie(record.name, record.hash); });
    return records;
}

std::vector<MethodRecord> vanished_records(MethodJobs& jobs, const Program& program) {
    std::vector<MethodRecord> records;
    for (const MethodJob& job : jobs)
        if (job.heat > 0 && !program.reachable.has_code(job.method))
            records.push_back({.name = job.method->full_name(), .hash = job.method->stable_hash(), .heat = job.heat});
    return records;
}

std::vector<InlineRecord> inline_records(MethodJobs& jobs) {
    std::vector<InlineRecord> records;
    for (const MethodJob& job : jobs)
        for (const auto& [call, decision] : job.inlining)
            records.push_back({job.method->full_name(), decision.caller->full_name(), decision.callee->full_name(),
                               job.method->stable_hash(), decision.callee->stable_hash(), decision});
    return records;
}

} // namespace

void StageClock::begin(std::string name, size_t total) {
    end_stage();
    stages_.push_back({std::move(name), 0});
    start_ = std::chrono::steady_clock::now();
    done_ = 0;
    total_ = total;
    if (request_.on_progress) request_.on_progress(stages_.back().name, done_, total_);
}

void StageClock::advance() {
    constexpr size_t kStepsBetweenReports = 64;
    const std::lock_guard lock(mutex_);
    if (++done_ % kStepsBetweenReports == 0 && request_.on_progress)
        request_.on_progress(stages_.back().name, done_, total_);
}

std::vector<CompileResult::Stage> StageClock::finish() {
    end_stage();
    return std::move(stages_);
}

void StageClock::end_stage() {
    if (!stages_.empty())
        stages_.back().seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

bool Compilation::shares_code() const { return request.code.level != OptLevel::None && !profiling.instrumentation(); }

CompileResult compile(const CompileRequest& request) {
    StageClock clock(request);
    clock.begin("load");
    const Pipeline pipeline(request.code);
    if (request.detail != Detail::Totals) pipeline.times.start();
    const Attempts attempts(request.code);
    TypeSystem types(request.entry_assembly, request.references);
    types.widest_vector = request.target.widest_vector;
    types.narrowest_vector = request.target.narrowest_vector;
    Runtime runtime(types, request.target, request.knobs, request.product);
    LibraryInterface library = request.product == Product::Library ? describe_library(runtime) : LibraryInterface();
    Workers workers(request.threads);
    Profiling profiling(request, runtime);
    il::Sources sources(runtime);
    Compilation compilation{request, runtime, pipeline, attempts, workers, clock, profiling, sources};

    Reachable discovered = discover(compilation);
    profiling.finish_discovery(discovered);
    assign_effort(compilation, discovered);
    preinitialize(compilation, discovered);
    Reachable needed = optimize_program(compilation, discovered);
    place_objects(compilation, needed);
    const std::vector<const TypeDesc*> tested = types_tested_often(compilation, needed);
    const Program program(runtime, std::move(needed), tested);
    if (!request.explained_name.empty()) return {.explanation = explain_name(compilation, discovered)};
    std::vector<MachineCode> code = generate_program(compilation, program);
    pipeline.dump.write();

    CompileResult result{.methods_imported = discovered.methods.size(),
                         .methods_compiled = code.size(),
                         .types_constructed = program.reachable.constructed.size(),
                         .matched_shares = profiling.matched_shares(),
                         .library = std::move(library)};
    if (request.object_path.empty()) {
        for (const MachineCode& method : code) result.code_bytes += method.bytes.size();
    } else {
        clock.begin("write");
        const DebugRequest debug{sources, workers, request.code.level == OptLevel::None};
        const bool folds = compilation.shares_code();
        const FoldedMethods folded = folds ? fold_identical_code(code, program.reachable) : FoldedMethods();
        if (folds) merge_instantiations(compilation, program.reachable, folded, code);
        const ImageSummary image = write_image(program, code, folded, profiling.instrumentation(), request.object_path,
                                               request.code.debug_info ? &debug : nullptr);
        if (request.on_warning) llvm::for_each(sources.warnings(), request.on_warning);
        result.methods_compiled = image.methods;
        result.code_bytes = image.code_bytes;
    }
    result.stages = clock.finish();
    for (const Assembly* assembly : types.open_assemblies()) result.assemblies.push_back(assembly->path());
    for (const auto& [name, seconds] : pipeline.times.seconds()) result.phases.push_back({name, seconds});
    if (request.detail != Detail::Totals) {
        result.methods = take_records(compilation.jobs, program);
        result.vanished_methods = vanished_records(compilation.jobs, program);
    }
    result.inlining = inline_records(compilation.jobs);
    return result;
}

} // namespace aotc
