#include "backend/codegen/codegen.h"

#include "backend/codegen/stages.h"
#include "backend/codegen/target.h"
#include "backend/platform.h"
#include "opt/bailout.h"
#include "opt/options.h"

namespace aotc {

MachineCode generate_code(Function& function, const TargetFacts& target, const CodeOptions& options,
                          llvm::raw_ostream* dump) {
    constexpr uint32_t kFetchBlock = 16;

    mir::end_blocks_at_tail_calls(function);
    function.remove_unreachable_blocks();
    function.sweep();
    const bool wants_speed = options.level == OptLevel::Speed && function.profiled_calls != 0.0;

    mir::MachineFunction machine(function, platform_of(target).code_generator(target));
    mir::select_instructions(machine);
    const Stress& stress = options.stress;
    mir::allocate_registers(machine, stress.registers ? mir::draw_few_registers(machine.target, *stress.registers)
                                                      : machine.target.registers.all());
    check_limit("register allocation", machine.spills.size(), options.limits.spill_slots, "too many spill slots",
                "slots");
    mir::find_roots(machine);
    mir::lay_out_frame(machine);
    if (options.verify) mir::check_allocation(machine);
    if (wants_speed) mir::shrink_wrap(machine);
    if (stress.layout)
        mir::lay_out_blocks_at_random(machine, *stress.layout);
    else
        mir::lay_out_blocks(machine, wants_speed);

    MachineCode code = mir::emit_code(machine, options.debug_info);
    code.score = mir::estimate_cost(machine);
    if (wants_speed) code.alignment = std::max(code.alignment, kFetchBlock);
    if (dump) machine.target.disassemble(code, *dump);
    return code;
}

} // namespace aotc
