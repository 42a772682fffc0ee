// Makes the runtime's table of exception clauses from the regions of the finished code.
#pragma once

#include "backend/codegen/code_buffer.h"
#include "backend/codegen/mir.h"

namespace aotc::mir {

// `ends` has the end of each block in the layout.
std::vector<EhClause> make_eh_clauses(const MachineFunction& function, const CodeBuffer& code,
                                      llvm::ArrayRef<Position> ends);

} // namespace aotc::mir
