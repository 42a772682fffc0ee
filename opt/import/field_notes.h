// Fills in Function::field_notes.
#pragma once

#include "frontend/il/body.h"
#include "frontend/il/reader.h"
#include "opt/import/emitter.h"

namespace aotc::import {

// Of an instruction that names a field. `holder` is empty for a static, and `stored` unless it is a store.
void note_field(Function& function, const il::Body& body, const il::Instruction& instruction, const Operand& holder,
                const Operand& stored, const std::optional<il::Instruction>& next);
// `from` is null if it is not known.
void note_pun(Function& function, const TypeDesc* from, const TypeDesc* to);

} // namespace aotc::import
