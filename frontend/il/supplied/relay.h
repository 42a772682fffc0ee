// Tail calls whose arguments do not all fit in registers. A jump cannot make room for them on the stack, so they are
// relayed: left in a buffer for a loop further up the stack, which makes the call once the caller has returned to it.
#pragma once

#include "frontend/il/emitter.h"

namespace aotc::il {

// A call site does this, where `cell` is the address of a word of the thread's that starts as null:
//     buffer = stash(arguments..., code, cell);
//     if (buffer == null) return start(arguments..., code, cell);
//     return tail run(buffer, false);
// All three are static methods, and the last call is right whether or not it becomes a jump.
struct Relay {
    const MethodDesc *stash, *start, *run;
};

// For calls with a static signature. Those that differ only in how they name a scalar must give the same one.
Relay relay_for(const Signature& signature);

void emit_relay_part(Emitter& il);

// Whether the method's IL has a `tail.` or a `jmp`.
bool makes_tail_calls(const MethodDesc* method);

} // namespace aotc::il
