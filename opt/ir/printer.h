// Writes IR as text, which parser.h reads back. docs/ir.md describes the notation.
#pragma once

#include "opt/ir/function.h"

#include <llvm/Support/raw_ostream.h>

#include <string>

namespace aotc {

// These accept IR that is unfinished, unswept or malformed, since that is when they are needed most.
void print(llvm::raw_ostream& out, const Function& function);
std::string to_string(const Function& function);
// One instruction, without an end of line.
std::string to_string(const Function& function, Value value);

} // namespace aotc
