// Runs phases on one function, and keeps track of which have new work. No analysis outlives a phase, so this is all the
// state that passes from one to the next. It also counts work, dumps, verifies, and names the phase in a CompilerBug.
#pragma once

#include "opt/attempt.h"
#include "opt/phase_table.h"

namespace aotc {

class Pipeline;

class PhaseRunner {
public:
    // No phase has work yet.
    PhaseRunner(const Pipeline& pipeline, Function& function, Attempt& attempt, Effort effort,
                const Surroundings* surroundings = nullptr);

    const Pipeline& pipeline;
    Function& function;
    Attempt& attempt;

    void wake(phase::Sequence phases);
    void settle(phase::Sequence phases); // they have no work
    // Wakes the phases to which these changes give work.
    void report(Changes changes);
    // Whether run() would run the phase, or any of them.
    [[nodiscard]] bool has_work(phase::Id id, bool is_repeat) const;
    [[nodiscard]] bool has_work(phase::Sequence phases, bool is_repeat) const;

    // Runs those that are awake. A repeat leaves out the phases that are not chosen to repeat.
    Changes run(phase::Sequence phases, bool is_repeat = false);
    // Runs something that is not in the table. What it changes is reported.
    Changes step(std::string_view name, llvm::function_ref<Changes()> run);

    void begin_round() { round_ = ++attempt.rounds; }

private:
    Changes run_phase(const Phase& phase);
    Changes run_unless_worse(const Phase& phase);

    Effort effort_;
    const Surroundings* surroundings_;
    bool is_dumped_;
    uint32_t size_;      // of the function, in instructions
    uint32_t round_ = 0; // none
    phase::Set awake_;
};

} // namespace aotc
