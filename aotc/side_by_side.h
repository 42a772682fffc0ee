// Two listings of one method in two columns, with equal instructions on one line.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/raw_ostream.h>

namespace aotc {

// Marks a line `<` or `>` if only one side has it, and `|` if they differ. Long equal stretches are left out.
void print_side_by_side(llvm::StringRef before, llvm::StringRef after, llvm::raw_ostream& out);

} // namespace aotc
