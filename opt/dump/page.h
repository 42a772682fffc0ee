// One method's dump as an HTML page that needs no other file and no script.
#pragma once

#include "opt/dump/dump.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/raw_ostream.h>

namespace aotc {

// The steps stand side by side, each with its flow graph, and with what it added and removed marked.
void write_page(llvm::raw_ostream& out, llvm::StringRef method, llvm::ArrayRef<DumpedStep> steps);
// As an SVG element.
void draw_flow_graph(llvm::raw_ostream& out, llvm::ArrayRef<DumpedBlock> blocks);

} // namespace aotc
