// IL clears its locals word by word. The prologue has already cleared the words that hold references, and neighbouring
// words can be cleared two at a time.
#include "backend/codegen/stages.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {
namespace {

struct SlotWord {
    Slot slot;
    int64_t offset;
};

std::optional<SlotWord> cleared_word(const Function& function, Value value) {
    const Inst& inst = function[value];
    if (inst.op != Op::Store || size_of(inst.access()) != kPointerSize || (inst.flags & kVolatile)) return std::nullopt;
    const Inst& address = function[function.operand(value, 0)];
    if (address.op != Op::SlotAddress || function.constant_bits(function.operand(value, 1)) != 0) return std::nullopt;
    return SlotWord{address.slot(), address.slot_offset() + inst.number};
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
    for (const Block block : order) pair_clearings(function, block);
}

} // namespace aotc::mir
