// The arm64 target, with the AAPCS64 convention.
#pragma once

#include "backend/codegen/target.h"
#include "backend/object/chunk.h"
#include "frontend/runtime/target_facts.h"

namespace aotc::arm64 {

const mir::Target& target(const TargetFacts& facts);
Chunk unboxing_stub(aotc::Label method);

} // namespace aotc::arm64
