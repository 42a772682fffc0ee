// The x64 target, with the System V convention.
#pragma once

#include "backend/codegen/target.h"
#include "backend/object/chunk.h"
#include "frontend/runtime/target_facts.h"

namespace aotc::x64 {

const mir::Target& target(const TargetFacts& facts);
Chunk unboxing_stub(aotc::Label method);

} // namespace aotc::x64
