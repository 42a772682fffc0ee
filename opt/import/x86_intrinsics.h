// What the expansions of System.Runtime.Intrinsics.X86 share.
#pragma once

#include "opt/import/vector_site.h"

namespace aotc::import::x86 {

// Each declines the methods that are not its own.
Expansion expand_scalar(const Site& s);
VectorResult expand_memory(const VectorSite& s);

} // namespace aotc::import::x86
