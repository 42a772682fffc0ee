// Imports each method as reachability comes to it. A method that cannot be imported does not stop the search: its error
// is kept, and all are reported together with the calls that led to them.
#include "backend/driver/gc_stress.h"
#include "backend/driver/stages.h"
#include "frontend/il/sources.h"
#include "frontend/types/canonical.h"
#include "frontend/types/type_system.h"
#include "opt/import/import.h"
#include "opt/import/share.h"
#include "opt/program/reachability.h"
#include "opt/program/template_finder.h"
#include "opt/reflection/analysis.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include <optional>

namespace aotc {
namespace {

constexpr size_t kMostCallersShown = 8;

std::string locate(const MethodDesc* method) {
    if (!method->assembly()) return method->full_name();
    return llvm::formatv("{0}: {1}", llvm::sys::path::filename(method->assembly()->path()), method->full_name());
}

// A reader's message begins with the file, and may name the method too. Neither is said twice.
std::string with_location(const MethodDesc* method, const std::string& message) {
    llvm::StringRef cause = message;
    const bool names_file = method->assembly() && cause.consume_front(method->assembly()->path() + ": ");
    return names_file && cause.contains(method->full_name()) ? message : locate(method) + ": " + cause.str();
}

class Discovery {
public:
    explicit Discovery(Compilation& compilation) : compilation_(compilation), runtime_(compilation.runtime) {}

    Reachable run() {
        ReflectionAnalysis reflection(runtime_, compilation_.workers, compilation_.request.reflection,
                                      compilation_.profiling.reflection_records(), [&](const MethodDesc* method) {
                                          return compilation_.jobs[method].imported.ir.get();
                                      });
        TemplateFinder templates(runtime_);
        Reachability found = find_reachable(
            runtime_, compilation_.workers, [&](llvm::ArrayRef<ReachedMethod> wave) { return examine(wave); },
            [&](const Findings& findings) {
                if (errors_.size() > kMostErrors) return std::vector<Root>(); // some methods were never imported
                // The templates go first, as their rounds are many and cheap.
                std::vector<Root> roots = templates.find_roots(findings, reflection.is_used());
                if (roots.empty()) roots = reflection.find_roots(findings);
                return roots.empty() ? templates.find_roots(findings, reflection.is_used()) : roots;
            });
        found.reachable.set_templates(templates.result());
        found.reachable.reflected = reflection.result();
        llvm::append_range(errors_, found.errors);
        if (!errors_.empty()) throw InputError(describe_errors(found));
        warn();
        if (compilation_.request.on_warning) llvm::for_each(reflection.warnings(), compilation_.request.on_warning);
        compilation_.called_unseen = std::move(found.called_unseen);
        return std::move(found.reachable);
    }

private:
    struct Outcome {
        std::string error;
        std::string warning;
    };

    std::vector<Needs> examine(llvm::ArrayRef<ReachedMethod> wave) {
        std::vector<MethodJob*> jobs;
        for (const ReachedMethod& reached : wave) jobs.push_back(&compilation_.jobs.add(reached.method));
        std::vector<Outcome> outcomes(wave.size());
        const bool is_whole = compilation_.workers.for_each_until(kMostErrors, wave.size(), [&](size_t index) {
            outcomes[index] = import(*jobs[index], wave[index]);
            compilation_.clock.advance();
            return outcomes[index].error.empty();
        });

        std::vector<Needs> needs;
        for (const auto [job, outcome] : llvm::zip_equal(jobs, outcomes)) {
            if (!outcome.error.empty()) errors_.push_back({job->method, std::move(outcome.error)});
            if (!outcome.warning.empty()) warnings_.push_back({job->method, std::move(outcome.warning)});
            needs.push_back(is_whole ? job->needs : Needs());
        }
        return needs;
    }

    Outcome import(MethodJob& job, const ReachedMethod& reached) const {
        try {
            try {
                if (reached.is_runaway)
                    throw ResolveError(ResolveError::Cause::TooDeep, "generic recursion makes too many instantiations");
                adopt(job, [&] {
                    Function function = import_method(runtime_, job.method, debuggable_source(job.method));
                    if (!is_canonical(job.method)) compilation_.profiling.apply(function);
                    if (compilation_.request.code.stress.gc) start_gc_stress(function);
                    return function;
                });
                return {};
            } catch (const ResolveError& error) {
                const bool is_users = job.method->assembly() == runtime_.types.entry_assembly();
                if (is_users && error.cause != ResolveError::Cause::TooDeep) throw;
                adopt(job, [&] { return failing_function(job.method, error); });
                return {.warning = error.what()};
            }
        } catch (const InputError& error) {
            if (!reached.is_late) return {.error = error.what()};
            // It is kept only in case reflection calls it.
            adopt(job,
                  [&] { return failing_function(job.method, {ResolveError::Cause::MissingMethod, error.what()}); });
            return {.warning = error.what()};
        }
    }

    // The class library is left as it is: its sources are seldom at hand, and it is most of the program.
    const il::MethodSource* debuggable_source(const MethodDesc* method) const {
        const CodeOptions& options = compilation_.request.code;
        if (!options.debug_info || options.level != OptLevel::None || is_canonical(method)) return nullptr;
        const il::MethodSource* source = compilation_.sources.of(method);
        return source && !source->is_class_library ? source : nullptr;
    }

    void adopt(MethodJob& job, llvm::function_ref<Function()> make) const {
        std::optional<Function> function;
        run_step(job.method, "import", [&] {
            const auto timer = compilation_.pipeline.times.measure("import");
            function.emplace(make());
        });
        compilation_.pipeline.clean_up(*function);
        run_step(job.method, "discovery", [&] {
            if (is_canonical(job.method)) share(*function);
            job.imported = keep_version(*function);
            job.needs = collect_needs(*job.imported.ir);
        });
    }

    // A vtable can hold a method whose very signature does not resolve. A body that reads no argument and never returns
    // suits any signature, so it borrows an empty one.
    Function failing_function(const MethodDesc* method, const ResolveError& error) const {
        try {
            return import_failure(runtime_, method, error);
        } catch (const ResolveError&) {
            Function function = import_failure(runtime_, runtime_.helper(Helper::ThrowNullReference), error);
            function.method = function.frames[0].method = method;
            return function;
        }
    }

    // In the order of the search, so those nearest to the entry point come first.
    std::string describe_errors(const Reachability& found) const {
        std::string text;
        for (const Problem& error : llvm::ArrayRef(errors_).take_front(kMostErrors)) {
            if (!text.empty()) text += "\nerror: ";
            text += error.method ? with_location(error.method, error.message) : error.message;
            size_t shown = 0;
            for (const MethodDesc* caller = found.reached_from.lookup(error.method);
                 caller && !(caller->is_synthetic() && !found.reached_from.lookup(caller)) &&
                 shown++ < kMostCallersShown;
                 caller = found.reached_from.lookup(caller))
                text += "\n  reached from " + caller->full_name();
        }
        if (errors_.size() > kMostErrors) text += "\nand more errors";
        return text;
    }

    // Once for all the instantiations of a method.
    void warn() const {
        if (!compilation_.request.on_warning) return;
        llvm::DenseSet<const MethodDesc*> seen;
        for (const Problem& warning : warnings_)
            if (seen.insert(warning.method->definition()).second)
                compilation_.request.on_warning(llvm::formatv("{0} will throw if it is called: {1}",
                                                              locate(warning.method->definition()), warning.message)
                                                    .str());
    }

    Compilation& compilation_;
    Runtime& runtime_;
    std::vector<Problem> errors_;
    std::vector<Problem> warnings_;
};

} // namespace

Reachable discover(Compilation& compilation) {
    compilation.clock.begin("discover");
    return Discovery(compilation).run();
}

} // namespace aotc
