// The phases that look beyond one function, and what they may know. They keep the promises of phases.h.
#pragma once

#include "opt/phases/changes.h"
#include "opt/phases/inline_decision.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <optional>

namespace aotc {

class FieldTypes;
class Function;
class Hierarchy;
class MethodDesc;
class SiteProfiles;
struct CodeOptions;
struct Program;
struct Reachable;
struct Summary;
struct ValueFacts;

// How much compile time and code size a method deserves. It follows from the level and the method's heat.
enum class Effort : uint8_t { None, Small, Normal, Full };

struct Callee {
    const Summary& summary;
    const Function* body; // a fresh clone; null if it is never inlined
};

// The facts that hold while methods are optimized, as one method sees them.
struct Surroundings {
    const CodeOptions& options;
    const Reachable& reachable;
    const Hierarchy& hierarchy;
    const FieldTypes& field_types;
    const SiteProfiles& sites;
    llvm::function_ref<Callee(const MethodDesc*)> callee;
    Effort effort;
    uint32_t imported_size; // the method's own, which growth is measured against
    double call_rate;       // its calls in training, for each instruction that the program executed; else 0
    InlineDecisions* decisions = nullptr; // if they are to be reported
    llvm::ArrayRef<ValueFacts> arguments; // of all its calls; empty until the whole-program round
};

// Puts to use what is known of the function's arguments and of its callees' results.
Changes use_facts(Function& function, const Surroundings& surroundings);
// Whether those facts promise enough to optimize the function again.
bool has_use_for_facts(const Function& function, const Surroundings& surroundings);
// Of a parameter or a direct call. Null if there are none.
const ValueFacts* facts_from_outside(const Function& function, Value value, const Surroundings& surroundings);

// Makes virtual calls direct, and decides casts, from the types that the program constructs.
Changes devirtualize(Function& function, const Surroundings& surroundings);
// Tests for the few types or targets that training saw at a call, and calls those directly.
Changes guard_calls(Function& function, const Surroundings& surroundings);
// Ends the block at each call that never returns, and makes the way there unlikely.
Changes cut_dead_ends(Function& function, const Surroundings& surroundings);
Changes inline_calls(Function& function, const Surroundings& surroundings);
// Why no call of the method, which has this body, can be inlined.
std::optional<InlineReason> inline_obstacle(const MethodDesc* method, const Summary& summary,
                                            const CodeOptions& options);

// Turns every Abstract op into plain ones.
Changes lower(Function& function, const Program& program, const SiteProfiles& sites);

} // namespace aotc
