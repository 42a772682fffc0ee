#include "opt/phase_runner.h"

#include "opt/analysis/loop_shape.h"
#include "opt/analysis/running_cost.h"
#include "opt/bailout.h"
#include "opt/ir/verifier.h"
#include "opt/pipeline.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

uint32_t count_instructions(const Function& function) {
    uint32_t count = 0;
    for (const Block block : function.all_blocks()) count += function[block].insts.size();
    return count;
}

} // namespace

PhaseRunner::PhaseRunner(const Pipeline& pipeline, Function& function, Attempt& attempt, Effort effort,
                         const Surroundings* surroundings)
    : pipeline(pipeline), function(function), attempt(attempt), effort_(effort), surroundings_(surroundings),
      is_dumped_(pipeline.dump.wants(function.method)), size_(count_instructions(function)) {}

void PhaseRunner::wake(phase::Sequence phases) {
    for (const phase::Id id : phases) awake_[id] = true;
}

void PhaseRunner::settle(phase::Sequence phases) {
    for (const phase::Id id : phases) awake_[id] = false;
}

void PhaseRunner::report(Changes changes) {
    for (size_t id = 0; id < phase::Count; ++id)
        if (changes & phase::kTable[id].woken_by) awake_[id] = true;
}

bool PhaseRunner::has_work(phase::Id id, bool is_repeat) const {
    if (effort_ != Effort::None && attempt.effective_phases >= pipeline.options.phase_limit.value_or(UINT32_MAX))
        return false;
    return awake_[id] && effort_ >= phase::kTable[id].from && pipeline.is_enabled(id, is_repeat);
}

bool PhaseRunner::has_work(phase::Sequence phases, bool is_repeat) const {
    return llvm::any_of(phases, [&](phase::Id id) { return has_work(id, is_repeat); });
}

Changes PhaseRunner::run(phase::Sequence phases, bool is_repeat) {
    Changes all;
    for (const phase::Id id : phases) {
        if (!has_work(id, is_repeat)) continue;
        const Phase& phase = phase::kTable[id];
        const bool is_watched = is_repeat && (phase.traits & Phase::Stretches) && effort_ >= Effort::Normal;
        const Changes changes =
            step(phase.name, [&] { return is_watched ? run_unless_worse(phase) : run_phase(phase); });
        if (!changes || !(phase.traits & Phase::FeedsItself)) awake_[id] = false;
        if (changes) ++attempt.effective_phases;
        all |= changes;
    }
    return all;
}

Changes PhaseRunner::step(std::string_view name, llvm::function_ref<Changes()> run) {
    Changes changes;
    run_step(function.method, name, [&] {
        const auto timer = pipeline.times.measure(name);
        attempt.work += size_;
        changes = run();
        if (changes) {
            size_ = count_instructions(function);
            report(changes);
            if (is_dumped_) pipeline.dump.add({attempt.label, round_, std::string(name), to_string(changes)}, function);
        }
        if (pipeline.options.verify) verify(function);
    });
    check_attempt(attempt, name, size_);
    return changes;
}

Changes PhaseRunner::run_phase(const Phase& phase) {
    return phase.run ? phase.run(function) : phase.run_in_program(function, *surroundings_);
}

// Each repeat leaves a loop fewer free registers than the phase's own estimate expects. A new constant or direct call
// is kept whatever it seems to cost, since its gain comes only with the next phases.
Changes PhaseRunner::run_unless_worse(const Phase& phase) {
    if (!may_have_loops(function)) return run_phase(phase);
    Function before = function.clone();
    attempt.work += size_;
    const Changes changes = run_phase(phase);
    if (!changes || (changes & (change::Constants | change::Calls))) return changes;
    attempt.work += 2 * uint64_t(size_);
    if (!running_cost(function).exceeds(running_cost(before))) return changes;
    function = std::move(before);
    ++attempt.taken_back;
    return {};
}

} // namespace aotc
