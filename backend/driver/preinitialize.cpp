// Finds how the program uses its fields, runs the static constructors that it can, and folds the result into the
// imported IR. The second search for reachable code then no longer meets those constructors.
#include "backend/driver/stages.h"
#include "frontend/types/method_desc.h"
#include "opt/ir/fold.h"
#include "opt/phase_table.h"
#include "opt/program/memory_facts.h"
#include "opt/statics/initializers.h"

namespace aotc {
namespace {

// The rules go by the base: a place is only a hint, which shared code, for one, does without.
bool loads_static(const Function& function, Value value) {
    const Inst& inst = function[value];
    if (inst.op != Op::Load) return false;
    const Op base = function[function.operand(value, 0)].op;
    return inst.place == Place::Static || base == Op::Address || base == Op::GcStatics;
}

// This is not left to a phase, which can be turned off: the statics that it folds have no value at run time.
bool fold_loads(Function& function) {
    bool changed = false;
    for (uint32_t index = 1; index < function.block_limit(); ++index) {
        Builder builder(function, Block(index));
        for (const Value value : std::exchange(function[builder.block].insts, {})) {
            const Inst& inst = function[value];
            const bool names_field = inst.op == Op::Load && inst.place != Place::Unknown && inst.field();
            if (names_field && function.memory_facts->fields.is_always_zero(inst.field())) {
                function.replace(value, function.constant(inst.type, 0));
                changed = true;
            } else if (inst.op == Op::InitClass || loads_static(function, value)) {
                changed |= refold(builder, value);
            } else {
                builder.keep(value);
            }
        }
    }
    if (changed) function.sweep();
    return changed;
}

void replace_imported(const Pipeline& pipeline, MethodJob& job, Function& function) {
    pipeline.clean_up(function, "preinitialize");
    job.imported = keep_version(function);
    job.needs = collect_needs(*job.imported.ir);
}

void dump_refusals(Dump& dump, llvm::ArrayRef<Initialization::Refusal> refusals) {
    for (const auto& [constructor, reason, within] : refusals)
        if (dump.wants(constructor))
            dump.add({.step = "preinitialize"}, constructor,
                     "; left to run time: it " + reason + (within ? ", in " + within->full_name() : "") + '\n');
}

} // namespace

void preinitialize(Compilation& compilation, Reachable& discovered) {
    const Pipeline& pipeline = compilation.pipeline;
    if (pipeline.options.level == OptLevel::None || !pipeline.is_enabled(phase::Statics, false)) return;
    compilation.clock.begin("preinitialize");
    std::vector<Function*> bodies;
    for (MethodJob& job : compilation.jobs) bodies.push_back(job.imported.ir.get());
    const auto facts = std::make_shared<MemoryFacts>(MemoryFacts{{bodies, discovered, compilation.workers}});
    if (pipeline.options.level == OptLevel::Speed) facts->borrowing = {bodies, discovered, compilation.workers};
    discovered.memory_facts = facts;
    compilation.field_types = FieldTypes(bodies, facts->fields, compilation.called_unseen, compilation.workers);
    Initialization done = run_initializers(compilation.runtime, discovered, facts->fields, bodies);
    dump_refusals(pipeline.dump, done.refusals);
    discovered.initial_state = std::make_shared<const InitialState>(std::move(done.state));

    for (Function& filler : done.fillers) replace_imported(pipeline, compilation.jobs[filler.method], filler);
    compilation.workers.for_each(compilation.jobs.size(), [&](size_t index) {
        MethodJob& job = compilation.jobs.begin()[ptrdiff_t(index)];
        Function& function = *job.imported.ir;
        function.initial_state = discovered.initial_state.get();
        function.memory_facts = facts.get();
        if (fold_loads(function)) replace_imported(pipeline, job, function);
    });
}

} // namespace aotc
