// Makes machine code of one method: selection, block layout, register allocation, encoding, and the runtime's tables.
#pragma once

#include "backend/codegen/machine_code.h"

namespace llvm {
class raw_ostream;
}

namespace aotc {

class Function;
struct CodeOptions;
struct TargetFacts;

// `function` has no Abstract op left, and is used up. With `dump`, the assembly is written there. Safe on any thread.
// Throws Bailout.
MachineCode generate_code(Function& function, const TargetFacts& target, const CodeOptions& options,
                          llvm::raw_ostream* dump);

} // namespace aotc
