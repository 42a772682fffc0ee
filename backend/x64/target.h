// The x64 target, for each of its ABIs.
#pragma once

#include "backend/object/chunk.h"
#include "backend/x64/abi.h"
#include "frontend/runtime/target_facts.h"

namespace aotc::x64 {

// Both are instantiated for kSystemV and kWindows.
template <const Abi& kAbi> const mir::Target& target(const TargetFacts& facts);
template <const Abi& kAbi> Chunk unboxing_stub(aotc::Label method);

} // namespace aotc::x64
