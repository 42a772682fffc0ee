// A try has a clause for each of its handlers in each run of its blocks. It does not cover the funclets inside it: when
// one of those throws, the runtime goes on at the parent's original address.
#include "backend/codegen/eh_clauses.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace aotc::mir {
namespace {

struct Try {
    uint32_t depth = 0;
    size_t last_block = 0; // its place in the layout
    llvm::SmallVector<std::pair<uint32_t, uint32_t>, 2> ranges;
};

std::vector<Try> find_tries(const MachineFunction& function, const CodeBuffer& code, llvm::ArrayRef<Position> ends) {
    const auto& regions = function.ir.regions;
    std::vector<Try> tries(regions.size());
    for (const auto [index, found] : llvm::enumerate(tries))
        for (auto outer = Region(index); outer != Region::None; outer = regions[index_of(outer)].parent) ++found.depth;

    for (const auto [place, id] : llvm::enumerate(function.layout)) {
        for (uint32_t region = index_of(function.blocks[id].region); regions[region].kind == RegionKind::Try;
             region = index_of(regions[region].parent)) {
            Try& found = tries[region];
            if (found.ranges.empty() || found.last_block + 1 != place)
                found.ranges.emplace_back(code.offset(Label(id)), 0);
            found.ranges.back().second = code.offset(ends[place]);
            found.last_block = place;
        }
    }
    return tries;
}

// Without their ranges.
llvm::SmallVector<EhClause, 2> handler_clauses(const MachineFunction& function, const CodeBuffer& code,
                                               uint32_t region) {
    llvm::SmallVector<EhClause, 2> clauses;
    uint32_t filter = 0;
    for (const BlockId entry : function.regions[region].handlers) {
        const MachineBlock& block = function.blocks[entry];
        const uint32_t start = code.offset(Label(entry));
        switch (function.ir.regions[index_of(block.region)].kind) {
        case RegionKind::Filter: filter = start; break;
        case RegionKind::FilteredCatch: clauses.push_back({EhClause::Kind::Filter, 0, 0, start, filter}); break;
        case RegionKind::Fault: clauses.push_back({EhClause::Kind::Fault, 0, 0, start}); break;
        default: clauses.push_back({EhClause::Kind::Catch, 0, 0, start, 0, function.region_of(block).caught});
        }
    }
    return clauses;
}

} // namespace

std::vector<EhClause> make_eh_clauses(const MachineFunction& function, const CodeBuffer& code,
                                      llvm::ArrayRef<Position> ends) {
    if (function.regions.size() == 1) return {};
    const std::vector<Try> tries = find_tries(function, code, ends);
    auto inner_first = llvm::to_vector(llvm::seq<uint32_t>(0, tries.size()));
    llvm::sort(inner_first,
               [&](uint32_t a, uint32_t b) { return std::pair(tries[b].depth, a) < std::pair(tries[a].depth, b); });

    std::vector<EhClause> table;
    for (const uint32_t region : inner_first) {
        const auto clauses = handler_clauses(function, code, region);
        for (const auto& [start, end] : tries[region].ranges) {
            if (start == end || clauses.empty()) continue;
            // Neighbours with equal ranges would count as handlers of one try.
            if (!table.empty() && table.back().try_start == start && table.back().try_end == end)
                table.push_back({EhClause::Kind::Fault, 0, 0, 0});
            for (EhClause clause : clauses) {
                clause.try_start = start;
                clause.try_end = end;
                table.push_back(clause);
            }
        }
    }
    return table;
}

} // namespace aotc::mir
