// Cross-jumping. Where two blocks end in the same instructions, with the same registers and roots, and go on to the
// same place, one that is not hot jumps into the other. Most such ends are epilogues and throws.
#include "backend/codegen/stages.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace aotc::mir {
namespace {

// In bytes, roughly.
constexpr uint32_t kJumpSize = 3;
constexpr uint32_t kInstructionSize = 4;
constexpr uint32_t kPopSize = 2;

constexpr size_t kMostRivals = 24; // that a block is compared with

struct Merge {
    BlockId from;
    BlockId into;
    size_t length; // of the common end, in instructions
    size_t start;  // of that end in `into`
};

class TailMerger {
public:
    explicit TailMerger(MachineFunction& function) : function_(function), blocks_(function.blocks) {}

    bool run() {
        std::vector<Candidate> candidates = find_candidates();
        llvm::sort(candidates, [](const Candidate& a, const Candidate& b) {
            return std::tie(a.end, a.rank) < std::tie(b.end, b.rank);
        });
        for (llvm::ArrayRef<Candidate> rest = candidates; !rest.empty();) {
            const auto alike = rest.take_while([&](const Candidate& other) { return other.end == rest[0].end; });
            rest = rest.drop_front(alike.size());
            if (alike.size() > 1) plan(alike);
        }
        if (!merges_.empty()) apply();
        return !merges_.empty();
    }

private:
    struct Candidate {
        std::tuple<Region, bool, Opcode, BlockId> end;
        std::tuple<bool, uint32_t, size_t> rank; // the first keep their ends
        BlockId id;
        bool falls_through;
    };

    [[nodiscard]] std::vector<Candidate> find_candidates() const {
        std::vector<Candidate> candidates;
        for (const auto [place, id] : llvm::enumerate(function_.layout)) {
            const MachineBlock& block = blocks_[id];
            const Opcode last = block.instrs.back().opcode;
            if (last != Opcode::Jump && last != Opcode::Return && last != Opcode::Unreachable) continue;
            const BlockId to = last == Opcode::Jump ? block.successors[0].to : kNone;
            const bool falls_through = to != kNone && function_.block_after(place) == to;
            candidates.push_back({{block.region, block.has_frame, last, to},
                                  {!falls_through, ~block.weight.rank(), place},
                                  id,
                                  falls_through});
        }
        return candidates;
    }

    void plan(llvm::ArrayRef<Candidate> alike) {
        for (const Candidate& candidate : alike)
            std::erase_if(blocks_[candidate.id].instrs, [&](const Instr& instr) { return is_void(instr); });
        for (const auto [index, candidate] : llvm::enumerate(alike)) {
            const MachineBlock& block = blocks_[candidate.id];
            if (candidate.falls_through || function_.is_hot(block.weight)) continue;
            Merge best{candidate.id};
            // Of equal ends the earliest wins, so it is never one that its own block has given up.
            for (const Candidate& rival : alike.take_front(std::min(index, kMostRivals))) {
                const size_t length = common_length(block, blocks_[rival.id]);
                if (length > best.length)
                    best = {candidate.id, rival.id, length, blocks_[rival.id].instrs.size() - length};
            }
            uint32_t bytes = 0;
            for (const Instr& instr : llvm::ArrayRef(block.instrs).take_back(best.length))
                bytes += size_of(instr, block);
            if (bytes > kJumpSize) merges_.push_back(best);
        }
    }

    // A silent move still counts if it changes what the collector takes its location for.
    [[nodiscard]] bool is_void(const Instr& instr) const {
        return instr.opcode == Opcode::Move && instr.is_silent() &&
               gc_kind(function_[instr.operands[0].vreg].type) == gc_kind(function_[instr.operands[1].vreg].type);
    }

    [[nodiscard]] uint32_t size_of(const Instr& instr, const MachineBlock& block) const {
        if (instr.is_silent()) return 0;
        if (instr.opcode == Opcode::Jump) return kJumpSize;
        if (instr.opcode == Opcode::Unreachable) return 1;
        if (instr.opcode != Opcode::Return) return kInstructionSize;
        const Frame& frame = function_.frame;
        if (!block.has_frame) return 1;
        return 1 + std::popcount(frame.saved) * kPopSize + (frame.locals_size > kPointerSize ? kInstructionSize : 0);
    }

    // A jump must not part a test from what reads its flags, since the moves between them would not know to keep them.
    [[nodiscard]] size_t common_length(const MachineBlock& a, const MachineBlock& b) const {
        size_t length = 0;
        size_t best = 0;
        bool needs_flags = false;
        for (const auto [x, y] : llvm::zip(llvm::reverse(a.instrs), llvm::reverse(b.instrs))) {
            if (!are_same(x, y)) break;
            ++length;
            if (x.opcode != Opcode::Move) needs_flags = x.has(kReadsFlags);
            if (!needs_flags) best = length;
        }
        return best;
    }

    [[nodiscard]] bool are_same(const Instr& a, const Instr& b) const {
        const auto parts = [](const Instr& instr) {
            const Address& address = instr.address;
            return std::tuple(instr.opcode, instr.flags & ~(kSpill | kCommutes), instr.size, instr.condition,
                              instr.memory_at, instr.immediate, address.anchor, address.scale, address.displacement,
                              address.slot, address.symbol);
        };
        const auto operand_parts = [&](const Operand& operand) {
            const VRegData& value = function_[operand.vreg];
            const Value constant = operand.location == kNowhere ? value.constant : Value::None;
            return std::tuple(operand.role, operand.demand, operand.location, value.type, constant);
        };
        const auto same_roots = [&](uint32_t x, uint32_t y) {
            return x == y || (x != kNone && y != kNone && function_.root_sets[x] == function_.root_sets[y]);
        };
        return a.opcode != Opcode::Enter && a.opcode != Opcode::BuildFrame && parts(a) == parts(b) &&
               llvm::equal(llvm::map_range(a.operands, operand_parts), llvm::map_range(b.operands, operand_parts)) &&
               same_roots(a.roots_before, b.roots_before) && same_roots(a.roots_after, b.roots_after);
    }

    void apply() {
        std::map<std::pair<BlockId, size_t>, BlockId> pieces; // by the block and the instruction that they start at
        for (const Merge& merge : merges_) {
            const BlockId to =
                merge.start == 0
                    ? merge.into
                    : pieces.try_emplace({merge.into, merge.start}, blocks_.size() + pieces.size()).first->second;
            jump_from(blocks_[merge.from], blocks_[merge.from].instrs.size() - merge.length, to);
        }
        blocks_.resize(blocks_.size() + pieces.size());
        for (const auto& [place, id] : llvm::reverse(pieces)) {
            const auto [head, start] = place;
            MachineBlock& block = blocks_[head];
            // After a call, what is live is what the call reports.
            blocks_[id] = {.instrs = {block.instrs.begin() + ptrdiff_t(start), block.instrs.end()},
                           .successors = block.successors,
                           .weight = block.weight,
                           .region = block.region,
                           .roots_in = block.instrs[start - 1].roots_after,
                           .has_frame = block.has_frame};
            jump_from(block, start, id);
        }
        for (const BlockId id : std::exchange(function_.layout, {})) {
            function_.layout.push_back(id);
            llvm::append_range(function_.layout, llvm::make_second_range(llvm::make_range(
                                                     pieces.lower_bound({id, 0}), pieces.lower_bound({id + 1, 0}))));
        }
    }

    static void jump_from(MachineBlock& block, size_t kept, BlockId to) {
        const uint32_t roots = block.instrs[kept].roots_before;
        block.instrs.resize(kept);
        block.instrs.push_back({.opcode = Opcode::Jump, .roots_before = roots});
        block.successors = {{to, 1}};
    }

    MachineFunction& function_;
    std::vector<MachineBlock>& blocks_;
    llvm::SmallVector<Merge, 8> merges_;
};

} // namespace

bool merge_tails(MachineFunction& function) { return function.layout.size() > 2 && TailMerger(function).run(); }

} // namespace aotc::mir
