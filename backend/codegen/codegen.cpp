#include "backend/codegen/codegen.h"

#include "backend/codegen/stages.h"
#include "backend/codegen/target.h"
#include "backend/platform.h"
#include "opt/analysis/frequency.h"
#include "opt/analysis/loop_shape.h"
#include "opt/bailout.h"
#include "opt/options.h"

namespace aotc {
namespace {

// See MachineFunction::least_hot. A loop makes a method hot however seldom it is called.
std::optional<Weight> find_least_hot(const Function& function, const CodeOptions& options) {
    constexpr double kLeastRate = 1e-7; // executions for each IL instruction of training
    constexpr double kLeastShare = 0.01;
    if (options.level != OptLevel::Speed || !may_have_frequent_code(function)) return std::nullopt;
    return Weight(function.profiled_calls ? kLeastRate / *function.profiled_calls : kLeastShare);
}

} // namespace

MachineCode generate_code(Function& function, const TargetFacts& target, const CodeOptions& options,
                          llvm::raw_ostream* dump) {
    constexpr uint32_t kFetchBlock = 16;

    mir::MachineFunction machine(function, platform_of(target).code_generator(target));
    machine.least_hot = find_least_hot(function, options);
    // A loop keeps its claim to registers, in case the method is busier than it has seemed.
    if (!machine.least_hot && !may_have_loops(function)) function.goal = Goal::Size;
    machine.frame.has_tail_calls = mir::end_blocks_at_tail_calls(function);
    const bool optimizes = options.level != OptLevel::None;
    if (optimizes) mir::end_blocks_at_final_calls(machine);
    function.remove_unreachable_blocks();
    if (optimizes) mir::trim_slot_clearing(function);
    function.sweep();

    mir::select_instructions(machine);
    const Stress& stress = options.stress;
    mir::allocate_registers(machine, stress.registers ? mir::draw_few_registers(machine.target, *stress.registers)
                                                      : machine.target.registers.all());
    check_limit("register allocation", machine.spills.size(), options.limits.spill_slots, "too many spill slots",
                "slots");
    mir::find_roots(machine);
    mir::lay_out_frame(machine);
    if (options.verify) mir::check_allocation(machine);
    const bool is_called_often = machine.is_hot(Weight(1));
    if (is_called_often) {
        mir::track_rare_slots(machine);
        mir::shrink_wrap(machine);
    }
    if (stress.layout)
        mir::lay_out_blocks_at_random(machine, *stress.layout);
    else
        mir::lay_out_blocks(machine);
    if (optimizes) mir::drop_repeated_moves(machine);

    MachineCode code = mir::emit_code(machine, options.debug_info);
    code.score = mir::estimate_cost(machine);
    if (is_called_often) code.alignment = std::max(code.alignment, kFetchBlock);
    if (dump) machine.target.disassemble(code, *dump);
    return code;
}

} // namespace aotc
