#include "opt/pipeline.h"

#include "frontend/errors.h"
#include "frontend/types/method_desc.h"
#include "opt/ir/printer.h"
#include "opt/ir/verifier.h"
#include "opt/phases/phases.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <array>
#include <span>

namespace aotc {
namespace {

struct Phase {
    std::string_view name;
    Effort from;
    bool (*run)(Function&) = nullptr;
    bool (*run_in_program)(Function&, const Surroundings&) = nullptr;
};

enum PhaseId : uint8_t {
    Estimate,
    Promote,
    Simplify,
    DeadCode,
    DeadEnds,
    Guard,
    Devirtualize,
    Inline,
    Number,
    Checks,
    Thread,
    MergeTests,
    LoopExits,
    Invert,
    Hoist,
    Peel,
    Carry,
    Selects,
};

// clang-format off
constexpr Phase kPhases[] = {
    {"probabilities", Effort::None,   estimate_probabilities},
    {"promote",       Effort::None,   promote_slots},
    {"simplify",      Effort::None,   simplify},
    {"dead-code",     Effort::None,   remove_dead_code},
    {"dead-ends",     Effort::Small,  nullptr, cut_dead_ends},
    {"guard",         Effort::Normal, nullptr, guard_calls},
    {"devirtualize",  Effort::Small,  nullptr, devirtualize},
    {"inline",        Effort::Small,  nullptr, inline_calls},
    {"number",        Effort::Small,  number_values},
    {"checks",        Effort::Normal, remove_checks},
    {"thread",        Effort::Normal, thread_jumps},
    {"merge-tests",   Effort::Normal, merge_tests},
    {"loop-exits",    Effort::Normal, estimate_loop_exits},
    {"invert",        Effort::Normal, invert_loops},
    {"hoist",         Effort::Normal, hoist_invariants},
    {"peel",          Effort::Normal, peel_loops},
    {"carry",         Effort::Normal, carry_loads},
    {"selects",       Effort::Normal, form_selects},
};

constexpr PhaseId kCleanUp[] = {Promote, Simplify, DeadCode};
constexpr PhaseId kRound[]   = {DeadEnds, Guard, Devirtualize, Inline, Simplify, Promote, Simplify, Number, Simplify,
                                Thread, Checks, Simplify, DeadCode, LoopExits};
constexpr PhaseId kLoops[]   = {MergeTests, Simplify, Invert, Simplify, Number, Hoist, Peel, Carry, Simplify, Number,
                                Checks, Simplify, DeadCode};
constexpr PhaseId kLowered[] = {Simplify, Thread, Number, Hoist, Selects, Simplify, DeadCode};
// clang-format on

static_assert(std::size(kPhases) == Selects + 1);

constexpr uint32_t kMostRounds[] = {/* None */ 0, /* Small */ 2, /* Normal */ 3, /* Full */ 6};

// One stretch of the pipeline for one function. A phase is skipped if nothing has changed since it last ran.
class Run {
public:
    Run(const Pipeline& pipeline, Function& function, Effort effort, const Surroundings* surroundings = nullptr)
        : pipeline_(pipeline), function_(function), effort_(effort), surroundings_(surroundings),
          is_dumped_(pipeline.is_dumped(function.method)) {}

    void assume_done(std::span<const PhaseId> phases) {
        for (const PhaseId id : phases) last_seen_[id] = version_;
    }

    // Returns whether any of them changed the function.
    bool phases(std::span<const PhaseId> phases) {
        const uint32_t before = version_;
        for (const PhaseId id : phases) phase(id);
        return version_ != before;
    }

    void phase(PhaseId id) {
        const Phase& phase = kPhases[id];
        if (effort_ < phase.from || last_seen_[id] == version_ ||
            llvm::is_contained(pipeline_.options.disabled_phases, phase.name))
            return;
        step(phase.name,
             [&] { return phase.run ? phase.run(function_) : phase.run_in_program(function_, *surroundings_); });
        // The calls that inlining brings in are new work for it.
        if (id != Inline || !changed_) last_seen_[id] = version_;
    }

    void step(std::string_view name, llvm::function_ref<bool()> run) {
        run_step(function_.method, name, [&] {
            changed_ = run();
            version_ += changed_;
            if (changed_ && is_dumped_) pipeline_.dump(function_.method, name, to_string(function_));
            if (pipeline_.options.verify) verify(function_);
        });
    }

private:
    const Pipeline& pipeline_;
    Function& function_;
    Effort effort_;
    const Surroundings* surroundings_;
    bool is_dumped_;
    bool changed_ = false;
    uint32_t version_ = 1;
    std::array<uint32_t, std::size(kPhases)> last_seen_{};
};

} // namespace

Pipeline::Pipeline(const CodeOptions& options) : options(options) {
    const auto names = llvm::map_range(kPhases, [](const Phase& phase) { return llvm::StringRef(phase.name); });
    for (const std::string& name : options.disabled_phases)
        if (!llvm::is_contained(names, name))
            throw InputError(
                llvm::formatv("there is no phase '{0}'; the phases are {1}", name, llvm::join(names, ", ")));

    if (options.dump_pattern.empty()) return;
    llvm::Expected<llvm::GlobPattern> pattern = llvm::GlobPattern::create(options.dump_pattern);
    if (!pattern) throw InputError(options.dump_pattern + ": " + llvm::toString(pattern.takeError()));
    dump_pattern_ = std::move(*pattern);
}

void Pipeline::clean_up(Function& function) const {
    function.goal = options.level == OptLevel::Size ? Goal::Size : Goal::Speed;
    Run run(*this, function, Effort::None);
    run.step("import", [] { return true; });
    run.phases(kCleanUp);
    if (function.profiled_calls.value_or(0) == 0) run.phase(Estimate);
}

void Pipeline::optimize(Function& function, const Surroundings& surroundings) const {
    if (surroundings.effort == Effort::None) return;
    Run run(*this, function, surroundings.effort, &surroundings);
    run.assume_done(kCleanUp);
    const uint32_t rounds = options.rounds.value_or(kMostRounds[size_t(surroundings.effort)]);
    for (uint32_t round = 0; round < rounds; ++round)
        if (!run.phases(kRound)) break;
    run.phases(kLoops);
}

void Pipeline::lower(Function& function, const Program& program, const SiteProfiles& sites, Effort effort) const {
    constexpr PhaseId kSettled[] = {Simplify, Thread, Number, Hoist, DeadCode};
    Run run(*this, function, effort);
    run.assume_done(kSettled);
    run.step("lower", [&] { return aotc::lower(function, program, sites); });
    if (effort != Effort::None) run.phases(kLowered);
}

bool Pipeline::is_optimized(const MethodDesc* method) const {
    if (options.level == OptLevel::None || method->is_no_optimization()) return false;
    uint64_t hash = method->stable_hash();
    for (const char digit : llvm::reverse(options.optimize_only)) {
        if ((hash & 1) != uint64_t(digit - '0')) return false;
        hash >>= 1;
    }
    return true;
}

bool Pipeline::is_dumped(const MethodDesc* method) const {
    return dump_pattern_ && dump_pattern_->match(method->full_name());
}

// Written at once, so that it survives a crash. With several threads, the steps of different methods interleave.
void Pipeline::dump(const MethodDesc* method, std::string_view step, std::string_view text) const {
    const std::lock_guard lock(dump_mutex_);
    llvm::outs() << "; " << method->full_name() << " after " << step << '\n' << text << '\n';
    llvm::outs().flush();
}

void run_step(const MethodDesc* method, std::string_view step, llvm::function_ref<void()> run) {
    try {
        run();
    } catch (const CompilerBug& error) {
        throw CompilerBug(llvm::formatv("{0}\n  in {1}, during {2}", error.what(), method->full_name(), step).str());
    }
}

} // namespace aotc
