// Runs static constructors at build time, and makes the delegates that C# would cache on first use.
//
// A constructor is taken only if nothing can tell when it ran. It changes only its own type's statics and the objects
// that it makes; of anything else it reads only what never changes; and the constructors that it triggers are taken
// too, without a cycle. So the result does not depend on the order in which they are tried.
#pragma once

#include "opt/ir/function.h"
#include "opt/ir/initial_state.h"

namespace aotc {

class FieldUses;
struct Reachable;

struct Initialization {
    struct Refusal {
        const MethodDesc* constructor;
        std::string reason;
        const MethodDesc* within; // null if it ran to its end
    };

    InitialState state;
    std::vector<Function> fillers; // new bodies for static constructors
    std::vector<Refusal> refusals;
};

// `bodies` are the imported IR of all that was discovered.
Initialization run_initializers(Runtime& runtime, const Reachable& discovered, const FieldUses& uses,
                                llvm::ArrayRef<Function*> bodies);

} // namespace aotc
