// Lays the counts of a profile over a method's present IL.
#pragma once

#include "frontend/profile/outline.h"

namespace aotc::profile {

struct FittedCounts {
    std::vector<EdgeCount> edges; // as CountForm::Edges, with the present offsets
    std::vector<SiteCounts> sites;
    double share = 0; // of the profile's work in the method, that in blocks which are still the same
};

// For counts of CountForm::Edges. If the method has been edited, its blocks are matched one by one.
FittedCounts fit_edges(const MethodCounts& counts, const Outline& outline);
// For the JIT's forms. Nothing is fitted if the offsets show that the counts are of other IL.
FittedCounts fit_jit_counts(const MethodCounts& counts, const Outline& outline);

} // namespace aotc::profile
