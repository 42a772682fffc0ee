// Liveness of registers and spill slots after allocation. A location is live as a reference exactly where a later use
// reads a reference from it, so this one analysis gives precise roots at every instruction, even between the moves of
// an edge. It also shows which moves are useless, and which slots are never live together.
#include "backend/codegen/stages.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SparseBitVector.h>

#include <queue>

namespace aotc::mir {
namespace {

// Each location has a bit for being live as each of these.
constexpr Type kKinds[] = {Type::Void, Type::Ref, Type::ByRef};
constexpr uint32_t kKindCount = std::size(kKinds);

// Sparse, because a long method has about as many spill slots as blocks, of which few are live at a time.
using LiveSet = llvm::SparseBitVector<384>;

// The blocks on cycles that could keep a collection waiting: what remains after taking away those where the thread can
// stop, and then those that nothing enters or leaves. A tail call may close a cycle, so it counts as a way to the
// entry.
std::vector<bool> find_interruptible(const MachineFunction& function) {
    const size_t count = function.blocks.size();
    std::vector<bool> remains(count, true);
    std::vector<std::pair<uint32_t, uint32_t>> degrees(count);
    llvm::SmallVector<BlockId, 32> removed;
    const auto remove = [&](BlockId id) {
        if (remains[id]) removed.push_back(id);
        remains[id] = false;
    };
    for (const auto [id, block] : llvm::enumerate(function.blocks)) {
        degrees[id] = {block.predecessors.size(), block.successors.size()};
        degrees[id].first += id == 0 && function.frame.has_tail_calls;
        degrees[id].second += block.instrs.back().has(kTailCall);
        if (degrees[id].first == 0 || degrees[id].second == 0 ||
            llvm::any_of(block.instrs, [](const Instr& instr) { return instr.has(kStopsThread); }))
            remove(id);
    }
    while (!removed.empty()) {
        const MachineBlock& block = function.blocks[removed.pop_back_val()];
        for (const Successor edge : block.successors)
            if (--degrees[edge.to].first == 0) remove(edge.to);
        for (const BlockId from : block.predecessors)
            if (--degrees[from].second == 0) remove(from);
    }
    return remains;
}

class RootFinder {
public:
    explicit RootFinder(MachineFunction& function)
        : function_(function), live_in_(function.blocks.size()), spans_(function.spills.size()) {}

    void run() {
        const std::vector<BlockId> order = backward_order();
        solve(order);
        for (const BlockId id : order) hoist_moves(function_.blocks[id]);
        const std::vector<bool> interruptible = find_interruptible(function_);
        for (const BlockId id : order) finish_block(function_.blocks[id], interruptible[id]);
        share_spill_slots();
    }

private:
    struct Span {
        uint32_t first = kNone;
        uint32_t last = 0;
    };

    // A block on an edge is taken just before the block that it leaves.
    [[nodiscard]] std::vector<BlockId> backward_order() const {
        std::vector<BlockId> order;
        order.reserve(function_.blocks.size());
        for (BlockId id = function_.ir_block_count; id-- > 0;) {
            for (const Successor edge : function_.blocks[id].successors)
                if (edge.to >= function_.ir_block_count) order.push_back(edge.to);
            order.push_back(id);
        }
        for (BlockId id = function_.ir_block_count; id < function_.blocks.size(); ++id)
            if (function_.blocks[id].predecessors.empty()) order.push_back(id);
        return order;
    }

    void solve(llvm::ArrayRef<BlockId> order) {
        std::vector<bool> is_stale(function_.blocks.size(), true);
        for (bool changed = true; std::exchange(changed, false);) {
            for (const BlockId id : order) {
                const MachineBlock& block = function_.blocks[id];
                if (!is_stale[id] && block.region == Region::None) continue;
                is_stale[id] = false;
                start_at_end(block);
                for (const Instr& instr : llvm::reverse(block.instrs)) step_back(instr);
                live_ |= for_handlers_;
                if (live_ == live_in_[id]) continue;
                live_in_[id] = live_;
                for (const BlockId from : block.predecessors) is_stale[from] = true;
                changed = true;
            }
        }
    }

    void start_at_end(const MachineBlock& block) {
        for_handlers_.clear();
        for (const BlockId handler : function_.region_of(block).next_handlers) for_handlers_ |= live_in_[handler];
        live_ = for_handlers_;
        for (const Successor edge : block.successors) live_ |= live_in_[edge.to];
    }

    // Returns false for a move whose result nothing reads.
    bool step_back(const Instr& instr) {
        for (const Operand& def : instr.operands) {
            if (!def.is_def()) continue;
            if (instr.opcode == Opcode::Move && !is_live(live_, def.location)) return false;
            for (const uint32_t index : bits_of(def.location)) live_.reset(index);
        }
        for (const Operand& use : instr.operands) {
            if (!use.is_use() || use.location == kNowhere) continue;
            const Type type = function_[use.vreg].type;
            live_.set(use.location * kKindCount + (type == Type::Ref ? 1 : type == Type::ByRef ? 2 : 0));
        }
        return true;
    }

    [[nodiscard]] static llvm::iota_range<uint32_t> bits_of(Location location) {
        return llvm::seq<uint32_t>(location * kKindCount, (location + 1) * kKindCount);
    }

    [[nodiscard]] static bool is_live(const LiveSet& live, Location location) {
        return llvm::any_of(bits_of(location), [&](uint32_t index) { return live.test(index); });
    }

    // An arm of a branch that only sets a register or two costs a jump. If the other arm does not need those registers,
    // the moves go before the test.
    void hoist_moves(MachineBlock& block) {
        constexpr size_t kMostMoves = 2;
        constexpr float kLeastProbability = 0.1F;

        if (block.instrs.back().opcode != Opcode::Branch) return;
        const int test_length = block.instrs.back().has(kReadsFlags) ? 2 : 1;
        const Instr& test = block.instrs.end()[-test_length];
        if (llvm::any_of(test.operands, [](const Operand& operand) { return operand.is_def(); })) return;
        for (const auto [index, edge] : llvm::enumerate(block.successors)) {
            MachineBlock& arm = function_.blocks[edge.to];
            const auto can_hoist = [&](const Instr& instr) {
                if (instr.opcode != Opcode::Move) return false;
                const Location to = instr.operands[0].location;
                return is_register(to) && !is_live(live_in_[block.successors[1 - index].to], to) &&
                       llvm::none_of(test.operands, [&](const Operand& use) { return use.location == to; });
            };
            if (Weight(kLeastProbability).exceeds(Weight(edge.probability)) || arm.predecessors.size() != 1 ||
                arm.region != block.region || !arm.phis.empty() || arm.instrs.size() > kMostMoves + 1 ||
                arm.instrs.size() == 1 || arm.instrs.back().opcode != Opcode::Jump ||
                !llvm::all_of(llvm::drop_end(arm.instrs), can_hoist))
                continue;
            block.instrs.insert(block.instrs.end() - test_length, arm.instrs.begin(), arm.instrs.end() - 1);
            arm.instrs.erase(arm.instrs.begin(), arm.instrs.end() - 1);
            start_at_end(arm);
            live_in_[edge.to] = live_;
            return;
        }
    }

    uint32_t record_roots() {
        RootSet roots;
        for (const uint32_t index : live_)
            if (is_gc(kKinds[index % kKindCount])) roots.push_back({index / kKindCount, kKinds[index % kKindCount]});
        auto& sets = function_.root_sets;
        if (sets.empty() || sets.back() != roots) sets.push_back(std::move(roots));
        return sets.size() - 1;
    }

    void touch(Location location) {
        if (!is_spill(location)) return;
        Span& span = spans_[location - kRegisterLimit];
        span = {std::min(span.first, position_), position_};
    }

    void touch_live_slots() {
        ++position_;
        if (spans_.empty()) return;
        for (const uint32_t index : live_) touch(index / kKindCount);
    }

    void finish_block(MachineBlock& block, bool is_interruptible) {
        start_at_end(block);
        touch_live_slots();
        for (Instr& instr : llvm::reverse(block.instrs)) {
            if (instr.has(kSafepoint)) instr.roots_after = record_roots();
            if (!step_back(instr)) {
                instr.operands.clear();
                continue;
            }
            ++position_;
            for (const Operand& operand : instr.operands) touch(operand.location);
            if ((is_interruptible && instr.opcode != Opcode::Enter) || instr.has(kChecksNull))
                instr.roots_before = record_roots();
        }
        touch_live_slots();
        block.roots_in = record_roots();
        std::erase_if(block.instrs,
                      [](const Instr& instr) { return instr.opcode == Opcode::Move && instr.operands.empty(); });
        if (is_interruptible) protect_arguments(block);
    }

    // Nothing reports the outgoing area, so the thread must not stop between a store there and its call.
    static void protect_arguments(MachineBlock& block) {
        bool has_arguments = false;
        for (Instr& instr : block.instrs) {
            if (has_arguments) instr.roots_before = kNone;
            if (instr.opcode == Opcode::StoreArgument || instr.opcode == Opcode::Call)
                has_arguments = instr.opcode == Opcode::StoreArgument;
        }
    }

    // Gives each slot an offset within the spill area. While a filter runs, its parent's frame is still reported as it
    // was at the throw, so a method with a filter shares nothing.
    void share_spill_slots() {
        const bool may_share =
            llvm::none_of(function_.regions, [](const MachineRegion& region) { return region.in_filter; });
        llvm::SmallVector<uint32_t, 16> slots;
        for (uint32_t slot = 0; slot < spans_.size(); ++slot)
            if (spans_[slot].first != kNone && function_.spills[slot].incoming == kNone) slots.push_back(slot);
        llvm::sort(slots, [&](uint32_t a, uint32_t b) {
            return std::pair(spans_[a].first, a) < std::pair(spans_[b].first, b);
        });

        using Tenant = std::pair<uint32_t, int32_t>; // its last position, and the offset
        llvm::SmallDenseMap<uint32_t, std::priority_queue<Tenant, std::vector<Tenant>, std::greater<>>, 2> by_size;
        for (const uint32_t index : slots) {
            SpillSlot& slot = function_.spills[index];
            auto& tenants = by_size[slot.size];
            if (may_share && !tenants.empty() && tenants.top().first < spans_[index].first) {
                slot.offset = tenants.top().second;
                tenants.pop();
            } else {
                slot.offset = int32_t(function_.frame.spill_size);
                function_.frame.spill_size += slot.size;
            }
            tenants.emplace(spans_[index].last, slot.offset);
        }
    }

    MachineFunction& function_;
    LiveSet live_;
    LiveSet for_handlers_;
    std::vector<LiveSet> live_in_;
    std::vector<Span> spans_;
    uint32_t position_ = 0;
};

} // namespace

void find_roots(MachineFunction& function) { RootFinder(function).run(); }

} // namespace aotc::mir
