// Delays the prologue, so that a likely early return pays for no frame. A block has the frame if it uses it, or can be
// reached from one that does; the prologue goes on the edges into those. The allocator helps by moving values into
// callee-saved registers only where a call needs that.
#include "backend/codegen/stages.h"
#include "backend/codegen/target.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {
namespace {

constexpr Weight kLeastSaving(0.15); // of the calls must return without the frame
constexpr size_t kMostPrologues = 3;
constexpr size_t kLongestCopiedExit = 6;

class ShrinkWrapper {
public:
    explicit ShrinkWrapper(MachineFunction& function)
        : function_(function), blocks_(function.blocks),
          framed_registers_(function.frame.saved | function.target.prologue_scratch(function.frame)),
          uses_frame_(blocks_.size()) {
        for (const auto [id, block] : llvm::enumerate(blocks_))
            uses_frame_[id] = llvm::any_of(block.instrs, [&](const Instr& instr) { return uses_frame(instr); });
    }

    void run() {
        if (uses_frame_[0]) return;
        spread_frame();
        Weight saving;
        llvm::SmallDenseSet<BlockId, 4> prologues;
        for (const auto [id, block] : llvm::enumerate(blocks_)) {
            if (has_frame_[id]) continue;
            if (block.instrs.back().opcode == Opcode::Return) saving += block.weight;
            for (const Successor edge : block.successors) {
                if (!has_frame_[edge.to]) continue;
                if (is_small_exit(edge.to))
                    saving += block.weight * edge.probability;
                else
                    prologues.insert(edge.to);
            }
        }
        if (saving.exceeds(kLeastSaving) && prologues.size() <= kMostPrologues) apply();
    }

private:
    [[nodiscard]] bool uses_frame(const Instr& instr) const {
        const bool can_stop = instr.roots_before != kNone || instr.roots_after != kNone;
        if (function_.target.registers.needs_frame_for(instr) || instr.opcode == Opcode::StoreArgument ||
            instr.address.anchor == Address::Anchor::Slot || (can_stop && !function_.frame.reference_words.empty()))
            return true;
        // A root that waits in an incoming stack argument is addressed from the frame too.
        const auto has_spilled_root = [&](uint32_t roots) {
            return roots != kNone &&
                   llvm::any_of(function_.root_sets[roots], [](Root root) { return is_spill(root.location); });
        };
        return has_spilled_root(instr.roots_before) || has_spilled_root(instr.roots_after) ||
               llvm::any_of(instr.operands, [&](const Operand& operand) {
                   if (is_register(operand.location)) return (bit(operand.location) & framed_registers_) != 0;
                   if (is_spill(operand.location)) return operand.demand != Operand::Demand::Home;
                   return function_.ir[function_[operand.vreg].constant].op == Op::SlotAddress;
               });
    }

    // One that can be copied for the paths without a frame.
    [[nodiscard]] bool is_small_exit(BlockId id) const {
        return !uses_frame_[id] && blocks_[id].successors.empty() && blocks_[id].instrs.size() <= kLongestCopiedExit;
    }

    void spread_frame() {
        has_frame_ = uses_frame_;
        llvm::SmallVector<BlockId, 32> pending;
        for (BlockId id = 0; id < blocks_.size(); ++id)
            if (has_frame_[id]) pending.push_back(id);
        while (!pending.empty()) {
            for (const Successor edge : blocks_[pending.pop_back_val()].successors) {
                if (!has_frame_[edge.to]) pending.push_back(edge.to);
                has_frame_[edge.to] = true;
            }
        }
    }

    // Where control goes in place of a block with a frame, from one without.
    BlockId gateway(BlockId to, BlockId from, Weight weight) {
        const auto [entry, is_new] = gateways_.try_emplace(to, blocks_.size());
        if (is_new) {
            MachineBlock made{.instrs = {{.opcode = Opcode::BuildFrame}, {.opcode = Opcode::Jump}},
                              .successors = {{to, 1}}};
            if (is_small_exit(to)) made = {.instrs = blocks_[to].instrs};
            made.predecessors = {from};
            made.roots_in = blocks_[to].roots_in;
            made.has_frame = false;
            blocks_.push_back(std::move(made));
        }
        blocks_[entry->second].weight += weight;
        return entry->second;
    }

    void apply() {
        // The blocks that guards go to have no edges. They keep the frame, and get twins without.
        for (BlockId id = 1; id < has_frame_.size(); ++id)
            if (blocks_[id].predecessors.empty()) has_frame_[id] = true;
        for (BlockId id = 0; id < blocks_.size(); ++id) {
            if (id < has_frame_.size()) blocks_[id].has_frame = has_frame_[id];
            if (blocks_[id].has_frame || blocks_[id].instrs[0].opcode == Opcode::BuildFrame) continue;
            for (size_t index = 0; index < blocks_[id].successors.size(); ++index) {
                const Successor edge = blocks_[id].successors[index];
                if (!has_frame_[edge.to]) continue;
                const BlockId through = gateway(edge.to, id, blocks_[id].weight * edge.probability);
                blocks_[id].successors[index].to = through;
            }
            for (size_t index = 0; index < blocks_[id].instrs.size(); ++index) {
                if (blocks_[id].instrs[index].opcode != Opcode::Guard) continue;
                const BlockId twin = gateway(blocks_[id].instrs[index].immediate, id, Weight());
                blocks_[id].instrs[index].immediate = twin;
            }
        }
    }

    MachineFunction& function_;
    std::vector<MachineBlock>& blocks_;
    const RegSet framed_registers_; // which hold no value before the prologue
    std::vector<bool> uses_frame_;
    std::vector<bool> has_frame_;
    llvm::SmallDenseMap<BlockId, BlockId, 4> gateways_;
};

} // namespace

void shrink_wrap(MachineFunction& function) {
    const Frame& frame = function.frame;
    const bool is_empty = frame.saved == 0 && frame.locals_size == 0;
    if (!is_empty && !frame.has_frame_pointer && !frame.has_transitions && function.target.can_delay_prologue())
        ShrinkWrapper(function).run();
}

} // namespace aotc::mir
