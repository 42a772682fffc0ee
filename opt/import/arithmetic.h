// IL's arithmetic, comparisons and conversions (ECMA-335 III.1.5), with their checks made explicit.
#pragma once

#include "frontend/il/opcodes.h"
#include "opt/import/emitter.h"

namespace aotc::import {

// `op` is Add, Sub, Mul, a division, a remainder, a bitwise op or a shift.
Value arithmetic(Emitter& e, Op op, const Operand& left, const Operand& right);
// `op` is Add, Sub or Mul.
Value checked_arithmetic(Emitter& e, Op op, bool is_unsigned, const Operand& left, const Operand& right);
Value comparison(Emitter& e, Condition condition, const Operand& left, const Operand& right);
Value check_finite(Emitter& e, const Operand& number);

struct Conversion {
    TypeKind to;
    bool checked = false;
    bool from_unsigned = false;
};

// Nothing unless the opcode is one of the `conv` family.
std::optional<Conversion> conversion_of(il::Opcode opcode);
Value convert(Emitter& e, Conversion conversion, const Operand& from);

} // namespace aotc::import
