// IL clears its locals word by word. The prologue has already cleared the words that hold references, and neighbouring
// words can be cleared two at a time. What is left is best done where the slot is first needed.
#include "backend/codegen/stages.h"

#include "opt/analysis/dominators.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {
namespace {

struct SlotWord {
    Slot slot;
    int64_t offset;
};

bool clears_slot(const Function& function, Value value) {
    return function[value].op == Op::Store && !(function[value].flags & kVolatile) &&
           function[function.operand(value, 0)].op == Op::SlotAddress &&
           function.constant_bits(function.operand(value, 1)) == 0;
}

std::optional<SlotWord> cleared_word(const Function& function, Value value) {
    if (!clears_slot(function, value) || size_of(function[value].access()) != kPointerSize) return std::nullopt;
    const Inst& address = function[function.operand(value, 0)];
    return SlotWord{address.slot(), address.slot_offset() + function[value].number};
}

// Up to the first loop or try, whatever runs before a block also comes before it in reverse post-order.
void drop_second_clearing(Function& function, llvm::ArrayRef<Block> order) {
    SideTable<Slot, bool> is_used(function.slots.size());
    SideTable<Block, bool> is_passed(function.block_limit());
    for (const Block block : order) {
        if (!llvm::all_of(function[block].predecessors, [&](Block from) { return is_passed[from]; })) return;
        for (const Value value : function[block].insts) {
            if (function[value].op == Op::EnterTry) return;
            if (const std::optional<SlotWord> word = cleared_word(function, value)) {
                const auto is_it = [&](GcWord cleared) { return cleared.offset == word->offset; };
                if (!is_used[word->slot] && llvm::any_of(function.slots[index_of(word->slot)].gc_words, is_it))
                    function.remove(value);
                continue;
            }
            for (const Value operand : function.operands(value))
                if (function[operand].op == Op::SlotAddress) is_used[function[operand].slot()] = true;
        }
        is_passed[block] = true;
    }
}

// A block on no cycle runs once at most, so the clearing may wait for the lowest such one above the slot's uses.
void delay_clearing(Function& function) {
    auto& first = function[Function::kEntry].insts;
    if (function[Function::kEntry].successors.empty() ||
        llvm::none_of(first, [&](Value value) { return clears_slot(function, value); }))
        return;
    const Dominators dominators(function);
    const llvm::ArrayRef<Block> order = dominators.reverse_post_order();
    SideTable<Slot, Block> homes(function.slots.size());
    SideTable<Block, bool> may_repeat(function.block_limit());
    uint32_t cycles_end = 0;
    for (const Block block : order) {
        for (const Block from : function[block].predecessors)
            if (dominators.position(from) >= dominators.position(block))
                cycles_end = std::max(cycles_end, dominators.position(from) + 1);
        may_repeat[block] = dominators.position(block) < cycles_end;
        for (const Value value : function[block].insts) {
            if (block == Function::kEntry && clears_slot(function, value)) continue;
            for (const Value operand : function.operands(value)) {
                if (function[operand].op != Op::SlotAddress) continue;
                Block& home = homes[function[operand].slot()];
                if (home == Block::None) home = block;
                while (!dominators.dominates(home, block)) home = dominators.parent(home);
            }
        }
    }
    for (const Value value : llvm::reverse(first)) {
        if (!clears_slot(function, value)) continue;
        Block home = homes[function[function.operand(value, 0)].slot()];
        if (home == Block::None) continue;
        while (may_repeat[home] || function[home].region != Region::None) home = dominators.parent(home);
        if (home == Function::kEntry) continue;
        function[value].block = home;
        function[home].insts.insert(function[home].insts.begin() + function.phis(home).size(), value);
    }
    llvm::erase_if(first, [&](Value value) { return function[value].block != Function::kEntry; });
}

void pair_clearings(Function& function, Block block) {
    const auto& insts = function[block].insts;
    for (size_t index = 0; index + 1 < insts.size(); ++index) {
        const std::optional<SlotWord> low = cleared_word(function, insts[index]);
        const std::optional<SlotWord> high = low ? cleared_word(function, insts[index + 1]) : std::nullopt;
        if (!high || high->slot != low->slot || high->offset != low->offset + kPointerSize) continue;
        function[insts[index]].detail = uint8_t(Access::V128);
        function[insts[index]].flags &= ~kNoBarrier;
        function.operands(insts[index])[1] = function.constant(Type::V128, 0);
        function.remove(insts[++index]);
    }
}

} // namespace

void trim_slot_clearing(Function& function) {
    if (function.slots.empty()) return;
    const std::vector<Block> order = function.reverse_post_order();
    drop_second_clearing(function, order);
    function.sweep();
    if (!function.is_debuggable) delay_clearing(function);
    for (const Block block : order) pair_clearings(function, block);
}

} // namespace aotc::mir
