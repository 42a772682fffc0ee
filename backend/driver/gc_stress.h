// Makes a program collect and compact all the time, so that a wrong GC map fails at once. The calls go into finished
// IR, so the optimizer does what it always does, and the collector walks the maps of every real call on the stack. The
// other half is aotc/gc_stress.cs.
#pragma once

#include <cstdint>

namespace aotc {

class Function;

// To each method straight from import. The support assembly must be among the references.
void start_gc_stress(Function& function);
// To a lowered method: at a random half of its entry, loop headers and calls' returns.
void insert_gc_polls(Function& function, uint64_t seed);

} // namespace aotc
