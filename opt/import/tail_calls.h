// Calls under `tail.`, which must not make the stack grow. One whose arguments all travel in registers is marked kTail,
// and code generation makes it a jump. Any other goes through a relay (frontend/il/supplied/relay.h).
#pragma once

#include "opt/import/frame.h"

namespace aotc::import {

// Makes the managed call `inst` as the last act of the method of `frame`, whose `ret` must follow. `code` is the
// callee's address, if the op takes one. Gives nothing, and emits nothing, where an ordinary call does as well or must
// do.
std::optional<Operand> make_tail_call(Emitter& e, Frame& frame, Inst inst, const CallShape& shape,
                                      llvm::ArrayRef<Operand> arguments, Value code);

} // namespace aotc::import
