// The references in a stack slot are normally cleared by the prologue and always reported. But many slots serve only a
// rare path that never comes back, such as the making of an exception's message. Those are cleared where that path
// starts, and reported along it like spilled values.
#include "backend/codegen/stages.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {
namespace {

constexpr Weight kMostRuns{0.25};
constexpr unsigned kMostSlots = 100; // each costs a search, and bits at every safepoint of the method

class RareSlot {
public:
    RareSlot(MachineFunction& function, llvm::ArrayRef<BlockId> users)
        : function_(function), is_on_path_(function.blocks.size()) {
        llvm::for_each(users, [&](BlockId id) { add(id); });
        for (size_t index = 0; index < path_.size(); ++index)
            for (const Successor edge : function.blocks[path_[index]].successors) add(edge.to);
    }

    // No handler may run on the path, and no block of it may be entered both from the path and from elsewhere.
    [[nodiscard]] bool is_apart() const {
        Weight runs;
        for (const BlockId id : path_) {
            const MachineBlock& block = function_.blocks[id];
            if (block.region != Region::None || block.is_entry()) return false;
            if (is_start(id))
                runs += block.weight;
            else if (!llvm::all_of(block.predecessors, [&](BlockId from) { return is_on_path_[from]; }))
                return false;
        }
        return kMostRuns.exceeds(runs);
    }

    void track(Slot slot) {
        Frame& frame = function_.frame;
        const VReg zero = function_.add_vreg({.type = Type::I64, .constant = function_.ir.constant(Type::I64, 0)});
        RootSet words;
        std::vector<Instr> clearing;
        for (const GcWord word : function_.ir.slots[index_of(slot)].gc_words) {
            words.push_back({function_.add_spill(word.type), word.type});
            function_.spills.back().offset = frame.offset_of(slot) + int32_t(word.offset);
            llvm::erase(frame.reference_words, function_.spills.back().offset);
            clearing.push_back(make_move(words.back().location, zero, kNowhere, zero));
        }
        const auto report = [&](uint32_t& roots) {
            if (roots == kNone) return;
            RootSet more = function_.root_sets[roots];
            more.append(words);
            roots = function_.root_sets.size();
            function_.root_sets.push_back(std::move(more));
        };
        for (const BlockId id : path_) {
            MachineBlock& block = function_.blocks[id];
            for (Instr& instr : block.instrs) {
                report(instr.roots_before);
                report(instr.roots_after);
            }
            if (is_start(id))
                block.instrs.insert(block.instrs.begin(), clearing.begin(), clearing.end());
            else
                report(block.roots_in);
        }
    }

private:
    void add(BlockId id) {
        if (!is_on_path_[id]) path_.push_back(id);
        is_on_path_[id] = true;
    }

    [[nodiscard]] bool is_start(BlockId id) const {
        return llvm::none_of(function_.blocks[id].predecessors, [&](BlockId from) { return is_on_path_[from]; });
    }

    MachineFunction& function_;
    std::vector<bool> is_on_path_;
    llvm::SmallVector<BlockId, 16> path_; // the slot's users, and all that may run after them
};

} // namespace

void track_rare_slots(MachineFunction& function) {
    if (function.frame.reference_words.empty() || function.ir.is_debuggable) return;
    std::vector<llvm::SmallVector<BlockId, 4>> users(function.ir.slots.size());
    for (BlockId id = 0; id < function.blocks.size(); ++id)
        for (const Instr& instr : function.blocks[id].instrs)
            for (const Slot slot : function.slots_of(instr)) users[index_of(slot)].push_back(id);
    unsigned tried = 0;
    for (const auto [index, slot] : llvm::enumerate(function.ir.slots)) {
        const auto is_usual = [&](BlockId id) { return function.blocks[id].weight.exceeds(kMostRuns); };
        if (slot.gc_words.empty() || slot.pins || users[index].empty() || llvm::any_of(users[index], is_usual))
            continue;
        if (++tried > kMostSlots) return;
        if (RareSlot rare(function, users[index]); rare.is_apart()) rare.track(Slot(index));
    }
}

} // namespace aotc::mir
