// Fills in Function::field_notes.
#pragma once

#include "frontend/il/body.h"
#include "frontend/il/reader.h"
#include "opt/import/emitter.h"

namespace aotc::import {

// Of an instruction that names a field. `holder` is empty for a static, and `next` is the instruction that follows.
void note_field(Function& function, const il::Body& body, const il::Instruction& instruction, const Operand& holder,
                const std::optional<il::Instruction>& next);
void note_pun(Function& function, const TypeDesc* type);

} // namespace aotc::import
