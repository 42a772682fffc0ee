#include "opt/profile/annotate.h"

#include "frontend/profile/matcher.h"
#include "opt/phases/phases.h"
#include "opt/profile/il_blocks.h"
#include "opt/profile/site_profiles.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace aotc {
namespace {

using Counts = llvm::SmallVector<double, 2>;

// Probabilities are whole multiples of a power of two, so that as floats they sum to exactly 1: an error in the last
// bit would be multiplied by a loop's trips. An edge that was ever taken gets at least one, and code after a long loop
// keeps its weight.
void set_probabilities(llvm::MutableArrayRef<Edge> edges, const Counts& counts) {
    constexpr double kSteps = 1 << 19;
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    Counts steps;
    for (const double count : counts)
        steps.push_back(count > 0 ? std::max(1.0, std::floor(count / total * kSteps)) : 0);
    *std::ranges::max_element(steps) += kSteps - std::accumulate(steps.begin(), steps.end(), 0.0);
    for (auto [edge, share] : llvm::zip_equal(edges, steps)) edge.probability = float(share / kSteps);
}

void annotate_branches(Function& function, const IlBlocks& blocks, const profile::Match& match) {
    llvm::SmallVector<std::pair<Block, Counts>, 8> measured;
    bool has_unreached = false;
    for (const Block block : blocks.reverse_post_order()) {
        if (function[block].successors.size() < 2) continue;
        Counts counts;
        for (const Edge edge : function[block].successors) {
            const auto offsets = blocks.il_edge(block, edge.to);
            if (!offsets) break;
            const auto found = match.edges.find(*offsets);
            counts.push_back(found == match.edges.end() ? 0 : found->second);
        }
        if (counts.size() != function[block].successors.size()) continue; // the importer's own
        if (llvm::any_of(counts, [](double count) { return count > 0; }))
            measured.emplace_back(block, std::move(counts));
        else
            has_unreached = true;
    }
    if (has_unreached) estimate_probabilities(function);
    for (const auto& [block, counts] : measured) set_probabilities(function[block].successors, counts);
}

} // namespace

void annotate(Function& function, profile::Matcher& matcher, SiteProfiles& sites) {
    const IlBlocks blocks(function);
    std::optional<profile::Match> match = blocks.has_il() ? matcher.match(function.method) : std::nullopt;
    if (!match) return;
    function.profiled_calls = match->calls;
    if (match->calls == 0) return;
    annotate_branches(function, blocks, *match);
    sites.add(function.method, std::move(match->sites));
}

} // namespace aotc
