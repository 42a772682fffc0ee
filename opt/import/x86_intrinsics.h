// What the expansions of System.Runtime.Intrinsics.X86 share.
#pragma once

#include "opt/import/vector_site.h"

namespace aotc::import::x86 {

// A Machine or a MachineAccess.
Value instruction(Emitter& e, Op op, std::string_view name, Type result, llvm::ArrayRef<Value> operands,
                  std::optional<int64_t> immediate = std::nullopt);

void throw_out_of_range_if(Emitter& e, Value test);

// Each declines the methods that are not its own.
Expansion expand_scalar(const Site& s);
VectorResult expand_memory(const VectorSite& s);

} // namespace aotc::import::x86
