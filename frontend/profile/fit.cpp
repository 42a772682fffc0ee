// Blocks of an edited method are paired in two steps. The longest common subsequence of their hashes pairs those that
// are unchanged. Within each gap that it leaves, the same search pairs the blocks that end in the same opcode, which
// are taken for edited versions of each other. A branch keeps its counts if its block has a partner.
#include "frontend/profile/fit.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace aotc::profile {
namespace {

using Blocks = llvm::ArrayRef<BlockSignature>;

constexpr size_t kNoPartner = SIZE_MAX;

class Pairing {
public:
    Pairing(const MethodCounts& counts, const Outline& outline)
        : before_(counts.blocks), outline_(outline), partners_(before_.size(), kNoPartner) {
        const Blocks before = before_;
        const Blocks now = outline.blocks;
        pair(before, now, [](const BlockSignature& block) { return block.hash; });

        size_t gap_before = 0;
        size_t gap_now = 0;
        for (size_t index = 0; index <= before.size(); ++index) {
            const size_t partner = index < before.size() ? partners_[index] : now.size();
            if (partner == kNoPartner) continue;
            pair(before.slice(gap_before, index - gap_before), now.slice(gap_now, partner - gap_now),
                 [](const BlockSignature& block) { return uint32_t(block.ending); });
            gap_before = index + 1;
            gap_now = partner + 1;
        }
    }

    [[nodiscard]] bool is_unchanged(size_t block) const {
        return partners_[block] != kNoPartner && outline_.blocks[partners_[block]].hash == before_[block].hash;
    }

    [[nodiscard]] std::optional<EdgeCount> move(EdgeCount edge) const {
        if (edge.from == kOutside) return edge.to == 0 ? std::optional(edge) : std::nullopt;
        const size_t from = block_containing(before_, edge.from);
        const size_t to = block_containing(before_, edge.to);
        const size_t partner = partners_[from];
        if (partner == kNoPartner) return std::nullopt;
        const uint32_t offset = outline_.blocks[partner].offset;

        // The ways out of a branch are known by their roles, even where what follows is new.
        const bool is_switch = il::Opcode(before_[from].ending) == il::Opcode::Switch;
        const uint32_t next = partner + 1 < outline_.blocks.size() ? outline_.blocks[partner + 1].offset : kOutside;
        if (outline_.successors[partner].size() == 2 && !is_switch) {
            for (const uint32_t target : outline_.successors[partner])
                if ((target == next) == (to == from + 1)) return EdgeCount{offset, target, edge.count};
        }
        if (partners_[to] == kNoPartner) return std::nullopt;
        return EdgeCount{offset, outline_.blocks[partners_[to]].offset, edge.count};
    }

    [[nodiscard]] const Outline::Call* move(const SiteCounts& site) const {
        const size_t partner = partners_[block_containing(before_, site.offset)];
        const auto found = llvm::find_if(outline_.calls, [&](const Outline::Call& call) {
            return call.signature == site.signature && block_containing(outline_.blocks, call.offset) == partner;
        });
        return found == outline_.calls.end() ? nullptr : &*found;
    }

private:
    void join(const BlockSignature& before, const BlockSignature& now) {
        partners_[&before - before_.data()] = &now - outline_.blocks.data();
    }

    void pair(Blocks before, Blocks now, uint32_t (*key)(const BlockSignature&)) {
        constexpr size_t kLargestTable = 4'000'000;
        for (; !before.empty() && !now.empty() && key(before.front()) == key(now.front());
             before = before.drop_front(), now = now.drop_front())
            join(before.front(), now.front());
        for (; !before.empty() && !now.empty() && key(before.back()) == key(now.back());
             before = before.drop_back(), now = now.drop_back())
            join(before.back(), now.back());
        if (before.size() * now.size() > kLargestTable) return;

        // How many pairs the blocks from `b` and from `n` onward can make.
        std::vector<uint16_t> table((before.size() + 1) * (now.size() + 1));
        const auto pairs = [&](size_t b, size_t n) -> uint16_t& { return table[b * (now.size() + 1) + n]; };
        for (size_t b = before.size(); b-- > 0;)
            for (size_t n = now.size(); n-- > 0;)
                pairs(b, n) = key(before[b]) == key(now[n]) ? pairs(b + 1, n + 1) + 1
                                                            : std::max(pairs(b + 1, n), pairs(b, n + 1));
        for (size_t b = 0, n = 0; b < before.size() && n < now.size();) {
            if (key(before[b]) == key(now[n]))
                join(before[b++], now[n++]);
            else
                ++(pairs(b + 1, n) >= pairs(b, n + 1) ? b : n);
        }
    }

    const std::vector<BlockSignature>& before_;
    const Outline& outline_;
    std::vector<size_t> partners_; // for each block before, its index now
};

} // namespace

FittedCounts fit_edges(const MethodCounts& counts, const Outline& outline) {
    if (counts.il_hash == outline.hash) return {counts.edges, counts.sites, 1};
    if (counts.blocks.empty()) return {};

    const Pairing pairing(counts, outline);
    FittedCounts fitted;
    for (const EdgeCount& edge : counts.edges)
        if (const std::optional<EdgeCount> moved = pairing.move(edge)) fitted.edges.push_back(*moved);
    for (const SiteCounts& site : counts.sites)
        if (const Outline::Call* call = pairing.move(site)) fitted.sites.emplace_back(site).offset = call->offset;

    const std::vector<double> work = counts.work_by_block();
    double unchanged = 0;
    for (size_t block = 0; block < work.size(); ++block)
        if (pairing.is_unchanged(block)) unchanged += work[block];
    if (unchanged > 0) fitted.share = unchanged / counts.work();
    return fitted;
}

} // namespace aotc::profile
