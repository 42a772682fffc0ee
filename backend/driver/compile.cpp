#include "backend/driver/compile.h"

#include "backend/driver/stages.h"
#include "backend/image/image.h"
#include "frontend/types/type_system.h"
#include "opt/program/program.h"

namespace aotc {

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

CompileResult compile(const CompileRequest& request) {
    StageClock clock(request);
    clock.begin("load");
    const Pipeline pipeline(request.code);
    TypeSystem types(request.entry_assembly, request.references);
    Runtime runtime(types, request.target, request.knobs);
    Workers workers(request.threads);
    Profiling profiling(request, runtime);
    Compilation compilation{request, runtime, pipeline, workers, clock, profiling};

    const Reachable discovered = discover(compilation);
    profiling.finish_discovery(discovered);
    assign_effort(compilation, discovered);
    const Program program(runtime, optimize_program(compilation, discovered));
    const std::vector<MachineCode> code = generate_program(compilation, program);

    clock.begin("write");
    const ImageSummary image = write_image(program, code, profiling.instrumentation(), request.object_path);
    return {.stages = clock.finish(),
            .methods_imported = discovered.methods.size(),
            .methods_compiled = image.methods,
            .types_constructed = program.reachable.constructed.size(),
            .code_bytes = image.code_bytes,
            .matched_shares = profiling.matched_shares()};
}

} // namespace aotc
