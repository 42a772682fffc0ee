// Prologues and epilogues, with unwind steps that are right at every instruction, because a thread can be hijacked at
// any. From the top, a frame has the saved registers, the locals and the outgoing arguments. A frame pointer stays
// where the prologue left the stack pointer, because loads and stores reach far only upwards. The return address is
// saved by the first instruction and restored by the last, so it is never in two places.
#include "backend/arm64/encoder.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace aotc::arm64 {
namespace {

using enum Mnemonic;
using Step = UnwindStep::Kind;

constexpr int32_t kWord = kPointerSize;

uint8_t dwarf_number(Reg reg) { return is_vector(reg) ? reg - v0 + 64 : reg; }

// From the lowest address up.
llvm::SmallVector<Reg, 20> saved_registers(const mir::Frame& frame) {
    const RegSet first = (frame.has_frame_pointer ? bit(fp) : 0) | (frame.saved & bit(lr));
    llvm::SmallVector<Reg, 20> registers;
    for (const RegSet set : {first, frame.saved & ~first})
        for (const Reg reg : mir::Each(set)) registers.push_back(reg);
    return registers;
}

} // namespace

uint32_t saved_area_size(const mir::Frame& frame) {
    return llvm::alignTo((frame.has_frame_pointer + std::popcount(frame.saved)) * kPointerSize, kStackAlignment);
}

void Encoder::describe_cfa(Reg reg, uint32_t offset) { code_.unwind(Step::Cfa, reg, int32_t(offset)); }

void Encoder::describe_saved(bool are_saved) {
    int32_t offset = -int32_t(saved_area_size(frame_));
    for (const Reg reg : saved_registers(frame_)) {
        code_.unwind(are_saved ? Step::Saved : Step::Restored, dwarf_number(reg), offset);
        offset += kWord;
    }
}

// Tells the unwinder whether the code that follows runs with the frame built.
void Encoder::describe_frame(bool has_frame) {
    has_frame_ = has_frame;
    describe_saved(has_frame);
    describe_cfa(has_frame ? frame_.base : Reg(sp), has_frame ? saved_area_size(frame_) + frame_.locals_size : 0);
}

// The lowest one or two registers move the stack pointer over the whole area.
void Encoder::transfer_saved(bool stores) {
    const auto saved = saved_registers(frame_);
    const auto area = int32_t(saved_area_size(frame_));
    const bool starts_with_pair = saved.size() > 1 && !is_vector(saved[1]);
    const auto transfer_lowest = [&](int32_t step) {
        if (starts_with_pair)
            as_.emit(PopPair + stores, 8, {sp, saved[0], saved[1]}, step / kWord);
        else
            as_.emit(Pop + stores, 8, {sp, saved[0]}, step);
        describe_cfa(sp, stores ? area : 0);
    };

    if (stores) transfer_lowest(-area);
    as_.end_pair();
    for (size_t place = 1 + starts_with_pair; place < saved.size(); ++place) {
        const Transfer transfer = is_vector(saved[place]) ? Transfer::Double : Transfer::Long;
        const Memory memory{sp, int64_t(place * kWord)};
        stores ? as_.store(transfer, saved[place], memory) : as_.load(transfer, saved[place], memory);
    }
    if (!stores) transfer_lowest(area);
    as_.end_pair();
    describe_saved(stores);
}

// Touches each page on the way, so that the guard below the stack is not skipped.
void Encoder::lower_stack_pointer_to(Reg bottom) {
    const Label again = code_.new_label();
    as_.add(x17, sp, 0);
    as_.bind(again);
    as_.load(Transfer::Word, zr, {x17});
    as_.add(x17, x17, -kPageSize);
    as_.emit(Cmp, 8, {x17, bottom});
    jump_if(Cc::Hs, again);
    as_.load(Transfer::Word, zr, {bottom});
    as_.add(sp, bottom, 0);
}

void Encoder::prologue() {
    has_frame_ = true;
    if (frame_.saved == 0) return;
    transfer_saved(true);
    if (frame_.locals_size < kPageSize) {
        as_.add(sp, sp, -int64_t(frame_.locals_size));
    } else {
        as_.add(x16, sp, -int64_t(frame_.locals_size));
        lower_stack_pointer_to(x16);
    }
    describe_cfa(sp, saved_area_size(frame_) + frame_.locals_size);
    if (frame_.has_frame_pointer) {
        as_.add(fp, sp, 0);
        describe_cfa(fp, saved_area_size(frame_) + frame_.locals_size);
    }
    clear_references();
    as_.end_pair();
}

// The collector sees these words from the first safepoint on.
void Encoder::clear_references() {
    constexpr size_t kMostStores = 16;

    const llvm::ArrayRef<int32_t> words = frame_.reference_words;
    if (words.size() <= kMostStores) {
        for (const int32_t word : words) as_.store(Transfer::Long, zr, {frame_.base, word});
        return;
    }
    // The slots with references lie together, and nothing else in them has a value yet.
    const int32_t pairs = (words.back() + kWord - words.front()) / (2 * kWord);
    const Label again = code_.new_label();
    as_.store(Transfer::Long, zr, {frame_.base, words.front()});
    as_.add(x16, frame_.base, words.back() + kWord);
    as_.make_integer(x17, pairs);
    as_.bind(again);
    as_.emit(PushPair, 8, {x16, zr, zr}, -2);
    as_.add(x17, x17, -1);
    jump_if(Cc::NotZero, again, x17);
}

void Encoder::leave(const mir::Instr& exit) {
    if (!exit.has(mir::kTailCall)) return as_.emit(Ret, 8, Reg(lr));
    if (!exit.has(mir::kDirect)) return as_.emit(JumpRegister, 8, Reg(exit.operands.back().location));
    as_.relocate(RelocationKind::Branch26, exit.address.symbol);
    as_.emit(Jump);
}

void Encoder::epilogue(const mir::Instr& exit) {
    if (!has_frame_ || frame_.saved == 0) return leave(exit);
    code_.unwind(Step::RememberState, 0, 0);
    as_.add(sp, frame_.has_stack_alloc ? fp : sp, frame_.locals_size);
    describe_cfa(sp, saved_area_size(frame_));
    transfer_saved(false);
    leave(exit);
    code_.unwind(Step::RestoreState, 0, 0);
}

void Encoder::push_return_address() {
    as_.emit(Push, 8, {sp, lr}, -kStackAlignment);
    describe_cfa(sp, kStackAlignment);
    code_.unwind(Step::Saved, lr, -kStackAlignment);
}

// A funclet has only its return address and outgoing arguments, and finds all else through the frame pointer.
void Encoder::enter_funclet() {
    const uint32_t outgoing = llvm::alignTo(frame_.outgoing, kStackAlignment);
    push_return_address();
    as_.add(sp, sp, -int64_t(outgoing));
    describe_cfa(sp, kStackAlignment + outgoing);
}

void Encoder::leave_funclet() {
    code_.unwind(Step::RememberState, 0, 0);
    as_.add(sp, sp, int64_t(llvm::alignTo(frame_.outgoing, kStackAlignment)));
    describe_cfa(sp, kStackAlignment);
    as_.emit(Pop, 8, {sp, lr}, kStackAlignment);
    describe_cfa(sp, 0);
    code_.unwind(Step::Restored, lr, 0);
    as_.emit(Ret, 8, Reg(lr));
    code_.unwind(Step::RestoreState, 0, 0);
}

} // namespace aotc::arm64
