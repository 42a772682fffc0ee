// What the expansions of System.Runtime.Intrinsics.Arm share.
#pragma once

#include "opt/import/vector_site.h"

namespace aotc::import::arm {

// An argument, less `least`. Throws unless that is below `choices`, which is a power of two.
Value checked_immediate(const VectorSite& s, size_t index, uint32_t choices, int64_t least = 0);

// For the instructions that only move lanes, and do not care what is in them.
inline std::string integer_arrangement(const Vectors& v) {
    return arrangement(size_of(v.type), integer_lane(size_of(v.lane), false));
}

// Loads, stores, table look-ups and the methods that move single lanes. Declines the others.
Expansion expand_move(const VectorSite& s);

} // namespace aotc::import::arm
