// The instructions that refer to a label. Each has a short reach, and becomes a sequence when its label is farther. A
// form (code_buffer.h) is the instruction's word with a distance of 0.
#pragma once

#include "backend/arm64/machine.h"
#include "backend/codegen/code_buffer.h"

namespace aotc::arm64 {

extern const mir::BranchFormat kBranchFormat;

constexpr uint32_t kJumpForm = 0x14000000;

// `reg` and `size` are for a Cc that tests a register.
uint32_t branch_form(Cc cc, Reg reg, uint32_t size);
uint32_t address_form(Reg into);
// Loads a float or a vector from the label. May change x16.
uint32_t literal_form(Reg into, uint32_t size);

} // namespace aotc::arm64
