// The stages of code generation, in the order in which they run.
#pragma once

#include "backend/codegen/machine_code.h"
#include "backend/codegen/mir.h"

namespace aotc::mir {

// These two leave the IR to be swept. The first returns whether there are any such calls. The second makes tail calls
// of ordinary ones after which the method only returns, where a jump is faster or smaller.
bool end_blocks_at_tail_calls(Function& function);
void end_blocks_at_final_calls(MachineFunction& function);

// Also leaves the IR to be swept.
void trim_slot_clearing(Function& function);

// Fills an empty MachineFunction from its IR.
void select_instructions(MachineFunction& function);

// Gives every operand and phi a location, and adds the moves that this takes. Only an operand that demands
// one gets a register outside `allowed`.
void allocate_registers(MachineFunction& function, RegSet allowed);

// Drops the moves that nothing reads, lets spill slots share memory, and records the roots wherever a thread can stop.
void find_roots(MachineFunction& function);

// Gives the slots and spill slots their offsets, and settles which registers the prologue saves.
void lay_out_frame(MachineFunction& function);

// Stops with a CompilerBug unless every use finds its value, even if objects move at each chance.
void check_allocation(const MachineFunction& function);

// Takes the slots that only rare paths use out of the prologue's care.
void track_rare_slots(MachineFunction& function);

// Moves the prologue off the likely paths that need no frame.
void shrink_wrap(MachineFunction& function);

// Orders the blocks, the body's first and then each funclet's.
void lay_out_blocks(MachineFunction& function);
// A part of that: blocks that are not hot jump to the like ends of others. Returns whether any do.
bool merge_tails(MachineFunction& function);

// Silences the moves that give a register what it still has.
void drop_repeated_moves(MachineFunction& function);

MachineCode emit_code(const MachineFunction& function, bool with_map);

// Of one call, once the blocks are laid out.
double estimate_cost(const MachineFunction& function);

// For stress.
RegSet draw_few_registers(const Target& target, uint64_t seed);
void lay_out_blocks_at_random(MachineFunction& function, uint64_t seed);

std::string to_string(const MachineFunction& function);

} // namespace aotc::mir
