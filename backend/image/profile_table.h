// The data of an instrumented program: its counters, and the table from which aotc/profile_writer.cs makes a profile.
#pragma once

#include "backend/image/image_builder.h"

namespace aotc {

class Instrumentation;

// Defines the ProfileTable and all Counters. It comes after the other symbols, and wants no more of them.
void add_profile_table(ImageBuilder& image, const Instrumentation& instrumentation);

} // namespace aotc
