// The targets' C conventions, one to a file. Each is written for a code generator that hands out the registers of each
// class, and then stack slots, in order: a shape has padding where its convention skips a register.
#pragma once

#include "frontend/runtime/call_shape.h"

namespace aotc {

// system_v_shape is the default in target_facts.h.
CallShape aapcs64_shape(const Signature& signature);
CallShape win64_shape(const Signature& signature);

// How the eight-byte word at this offset travels in an integer register.
Access word_access(const TypeDesc* type, uint32_t offset);
// All of them, the last one rounded up.
Pieces words_of(const TypeDesc* type);
// Every scalar of a struct, at any depth, with each element of a fixed buffer or an inline array. For small structs.
Pieces scalars_of(const TypeDesc* type);

size_t count_floats(const Pieces& pieces);

} // namespace aotc
