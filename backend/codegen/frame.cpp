// Lays out the stack frame. From the base register outwards come the spill slots, the IR's slots with references, and
// the others, small ones first: the busiest get the shortest displacements, and the words to clear lie together.
#include "backend/codegen/code_map.h"
#include "backend/codegen/stages.h"
#include "backend/codegen/target.h"
#include "frontend/errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace aotc::mir {
namespace {

constexpr uint64_t kLargestFrame = 1U << 30;

struct Usage {
    llvm::SmallVector<uint32_t, 8> slots;
    RegSet written = 0;
    bool has_returning_calls = false;
};

Usage find_usage(const MachineFunction& function) {
    Usage usage;
    for (const auto& [number, slot] : variable_slots(function.ir)) usage.slots.push_back(index_of(slot));
    for (const MachineBlock& block : function.blocks) {
        for (const Instr& instr : block.instrs) {
            usage.has_returning_calls |= function.target.registers.needs_frame_for(instr);
            for (const Slot slot : function.slots_of(instr)) usage.slots.push_back(index_of(slot));
            for (const Operand& operand : instr.operands)
                if (operand.is_def() && is_register(operand.location)) usage.written |= bit(operand.location);
        }
    }
    const auto key = [&](uint32_t slot) {
        return std::tuple(function.ir.slots[slot].gc_words.empty(), function.ir.slots[slot].size, slot);
    };
    llvm::sort(usage.slots, [&](uint32_t a, uint32_t b) { return key(a) < key(b); });
    usage.slots.erase(llvm::unique(usage.slots), usage.slots.end());
    return usage;
}

// Hands out offsets from the base register, which is aligned: down from the top of the frame, or up from its bottom.
class Cursor {
public:
    Cursor(bool descends, uint32_t start) : descends_(descends), extent_(start) {}

    [[nodiscard]] uint32_t extent() const { return uint32_t(extent_); }

    int32_t take(uint32_t size, uint32_t alignment) {
        const uint64_t start = llvm::alignTo(extent_, alignment);
        extent_ = descends_ ? llvm::alignTo(extent_ + size, alignment) : start + size;
        if (extent_ > kLargestFrame) throw InputError("a method's locals take more than 1 GiB of stack");
        return descends_ ? -int32_t(extent_) : int32_t(start);
    }

private:
    bool descends_;
    uint64_t extent_;
};

} // namespace

void lay_out_frame(MachineFunction& function) {
    Frame& frame = function.frame;
    const Target& target = function.target;
    const Usage usage = find_usage(function);
    frame.base = frame.has_frame_pointer ? target.registers.frame_pointer : target.registers.stack_pointer;
    frame.outgoing = llvm::alignTo(frame.outgoing, frame.has_stack_alloc ? kStackAlignment : kPointerSize);
    if (!frame.has_transitions) frame.saved &= usage.written;
    const bool is_bare = !frame.has_frame_pointer && !usage.has_returning_calls && frame.outgoing == 0 &&
                         frame.spill_size == 0 && usage.slots.empty();
    if (!is_bare || frame.saved != 0) frame.saved |= bit(target.registers.link);

    const uint32_t saved_size = target.saved_area_size(frame);
    const bool descends = frame.has_frame_pointer && target.frame_pointer_depth() != 0;
    Cursor cursor(descends, descends ? saved_size - target.frame_pointer_depth() : frame.outgoing);
    const int32_t spill_area = cursor.take(frame.spill_size, kPointerSize);
    frame.slot_offsets.resize(function.ir.slots.size());
    for (const uint32_t index : usage.slots) {
        const SlotData& slot = function.ir.slots[index];
        frame.slot_offsets[index] =
            cursor.take(std::max(slot.size, 1U), std::clamp<uint32_t>(slot.alignment, kPointerSize, kStackAlignment));
        for (const GcWord word : slot.gc_words)
            frame.reference_words.push_back(*frame.slot_offsets[index] + int32_t(word.offset));
    }
    llvm::sort(frame.reference_words);

    const uint32_t depth = cursor.extent() + (descends ? target.frame_pointer_depth() + frame.outgoing : saved_size);
    frame.locals_size = is_bare ? 0 : llvm::alignTo(depth, kStackAlignment) - saved_size;

    const uint32_t to_caller = descends ? target.frame_pointer_depth() : saved_size + frame.locals_size;
    for (SpillSlot& slot : function.spills)
        slot.offset = slot.incoming == kNone ? spill_area + slot.offset : int32_t(to_caller + slot.incoming);
}

} // namespace aotc::mir
