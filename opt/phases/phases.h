// The phases that need nothing but the function itself. Each reports what it changed, and leaves the function
// swept, without unreachable blocks, and with each block's probabilities summing to 1.
#pragma once

#include "opt/phases/changes.h"

namespace aotc {

class Function;

// Splits stack slots whose address does not escape into scalars, and puts those in SSA form.
Changes promote_slots(Function& function);
// Promotes the slots whose address only rare calls borrow, and copies them in and out around those.
Changes lend_slots(Function& function);
// Folds every instruction again, drops needless phis and decided branches, and merges and bypasses blocks.
Changes simplify(Function& function);
// Removes instructions whose values and effects nothing needs.
Changes remove_dead_code(Function& function);

// Shares equal computations, and removes loads, stores and guards that earlier ones make needless.
Changes number_values(Function& function);
// Removes the guards and decides the tests whose outcome follows from dominating branches and from ranges.
Changes remove_checks(Function& function);
// Sends an edge straight to where the next test is known to take it.
Changes thread_jumps(Function& function);
// Makes one test of two in a row on the same value.
Changes merge_tests(Function& function);
// Moves a loop's test to its end, and a copy before it.
Changes invert_loops(Function& function);
// Moves what a loop computes, loads or checks alike on every trip to just before it.
Changes hoist_invariants(Function& function);
// Runs the first trip of a small, hot loop ahead of it, if later trips can then do without invariant guards and loads.
Changes peel_loops(Function& function);
// Replaces a hot loop that makes a few trips, always as many, with copies of its body.
Changes unroll_loops(Function& function);
// Gives rare paths their own copies of the hottest code, so that they no longer join it.
Changes split_paths(Function& function);
// Tests before a hot loop that its checks will all pass, and then runs it without them.
Changes version_loops(Function& function);
// Runs most trips of a hot loop several at a time, in vectors.
Changes vectorize_loops(Function& function);
// Moves instructions down to the rare blocks that alone need them.
Changes sink_values(Function& function);
// Keeps in a register the element that one trip of a hot loop stores and the next one loads.
Changes carry_elements(Function& function);
// Multiplies where a hot loop divides by an invariant.
Changes invert_divisors(Function& function);
// Lets stack slots that are never in use together share memory.
Changes share_slots(Function& function);
// Puts tests before a jump table, or in its place.
Changes shape_switches(Function& function);
// Keeps in registers the fields that a loop loads on most trips, but cannot hoist because it may change them.
Changes carry_loads(Function& function);
// Turns small, unpredictable diamonds into Selects.
Changes form_selects(Function& function);

// Keeps the fields of new objects in registers, and allocates them only on the paths on which they escape.
Changes delay_allocations(Function& function);
// Moves frequent allocations down to where the references that they start with are known, which then need no barrier.
Changes allocate_when_filled(Function& function);

// Guesses the probabilities of the edges of a function that has no profile.
Changes estimate_probabilities(Function& function);
// Revises the guesses for tests that inlining and threading have since made into the exits of loops.
Changes estimate_loop_exits(Function& function);

} // namespace aotc
