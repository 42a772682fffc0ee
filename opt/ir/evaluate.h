// Computes scalar ops on known operands, exactly as the machine would. It assumes that the host's float and double are
// IEEE 754 and round to nearest. Numbers are given and returned as a Const holds them.
#pragma once

#include "opt/ir/inst.h"

namespace aotc {

// These lie side by side in ops.def.
constexpr bool can_evaluate(Op op) { return op >= Op::Add && op <= Op::Expose && op != Op::Select; }

// `from` is the type of `a`. A division that would fault is never reached, and gives 0.
int64_t evaluate(const Inst& inst, Type from, int64_t a, int64_t b = 0);

// What a load of the access gives, of which `bits` are the bytes.
int64_t extend_bits(Access access, uint64_t bits);

} // namespace aotc
