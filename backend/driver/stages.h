// The stages of a build, which compile.cpp runs in this order, and what they share.
#pragma once

#include "backend/codegen/machine_code.h"
#include "backend/driver/attempts.h"
#include "backend/driver/compile.h"
#include "backend/driver/method_job.h"
#include "backend/driver/profiling.h"
#include "backend/image/code_folding.h"
#include "opt/pipeline.h"
#include "opt/program/field_types.h"
#include "opt/program/reachable.h"
#include "opt/program/workers.h"

#include <chrono>
#include <mutex>

namespace aotc {

namespace il {
class Sources;
}

struct Reachability;

// Times the stages, and tells the user how far the current one is.
class StageClock {
public:
    explicit StageClock(const CompileRequest& request) : request_(request) {}

    void begin(std::string name, size_t total = 0);
    void advance(); // from any thread
    std::vector<CompileResult::Stage> finish();

private:
    void end_stage();

    const CompileRequest& request_;
    std::mutex mutex_;
    std::vector<CompileResult::Stage> stages_;
    std::chrono::steady_clock::time_point start_;
    size_t done_ = 0;
    size_t total_ = 0;
};

struct Compilation {
    const CompileRequest& request;
    Runtime& runtime;
    const Pipeline& pipeline;
    const Attempts& attempts;
    Workers& workers;
    StageClock& clock;
    Profiling& profiling;
    il::Sources& sources;
    MethodJobs jobs;
    llvm::DenseSet<const MethodDesc*> called_unseen; // in the imported program: see Reachability
    FieldTypes field_types;

    // Whether instantiations may share code. A profile tells them apart by their addresses, and so does a debugger, to
    // know their variables' types.
    [[nodiscard]] bool shares_code() const;
};

// Imports every method that the program may need. Throws InputError with all the errors that it met.
Reachable discover(Compilation& compilation);
// Sets each job's heat and effort.
void assign_effort(Compilation& compilation, const Reachable& discovered);
// Those that the optimized program casts to on the likely paths of warm methods, the hottest first.
std::vector<const TypeDesc*> types_tested_often(const Compilation& compilation, const Reachable& needed);
// Runs static constructors at build time, and gives `discovered` its initial state.
void preinitialize(Compilation& compilation, Reachable& discovered);
// Returns what the optimized program still needs. Those jobs, and no others, are left with optimized IR.
Reachable optimize_program(Compilation& compilation, const Reachable& discovered);
// Optimizes further the methods that gain from what is known `now` and was not `earlier`. Returns those that changed.
std::vector<MethodJob*> reopen_methods(Compilation& compilation, const Reachable& earlier, const Reachability& now);
// Moves to the stack the objects that no method keeps.
void place_objects(Compilation& compilation, const Reachable& needed);
std::vector<MachineCode> generate_program(Compilation& compilation, const Program& program);
bool may_merge(const Compilation& compilation, const MethodJob& job);
// Turns the code of instantiations that are alike into jumps to one body, and adds those bodies.
void merge_instantiations(Compilation& compilation, const Reachable& reachable, const FoldedMethods& folded,
                          std::vector<MachineCode>& code);

} // namespace aotc
