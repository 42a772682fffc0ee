// Prologues and epilogues, with unwind steps that are exact at every instruction, because a thread can be hijacked at
// any. From the top, a frame has the return address, the frame pointer if any, the saved registers, the locals and the
// outgoing arguments. A funclet has only outgoing arguments, and finds all else through the frame pointer.
#include "backend/x64/encoder.h"

#include "frontend/runtime/runtime.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace aotc::x64 {
namespace {

using enum Mnemonic;

constexpr uint8_t kDwarfNumbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
constexpr int32_t kWord = kPointerSize;
constexpr int32_t kVector = 16;

} // namespace

void Encoder::describe_cfa(Reg reg, uint32_t offset) {
    cfa_register_ = reg;
    code_.unwind(UnwindStep::Kind::Cfa, kDwarfNumbers[reg], int32_t(offset));
}

void Encoder::move_stack_pointer(int32_t by) {
    if (by == 0) return;
    if (by == -kWord)
        as_.emit(Push, 8, {Reg(rax)});
    else
        as_.emit(by < 0 ? Sub : Add, 8, {Reg(rsp), Immediate{std::abs(by)}});
    depth_ -= by;
    if (cfa_register_ == rsp) describe_cfa(rsp, depth_);
}

void Encoder::push_saved(Reg reg) {
    as_.emit(Push, 8, {reg});
    depth_ += kWord;
    if (cfa_register_ == rsp) describe_cfa(rsp, depth_);
    code_.unwind(UnwindStep::Kind::Saved, kDwarfNumbers[reg], -int32_t(depth_));
}

// Tells the unwinder whether the code that follows runs with the frame built.
void Encoder::assume_frame(bool has_frame) {
    if (std::exchange(has_frame_, has_frame) == has_frame) return;
    depth_ = kWord;
    for (const Reg reg : mir::Each(frame_.saved)) {
        if (has_frame) depth_ += kWord;
        code_.unwind(has_frame ? UnwindStep::Kind::Saved : UnwindStep::Kind::Restored, kDwarfNumbers[reg],
                     -int32_t(depth_));
    }
    if (has_frame) depth_ += frame_.locals_size;
    describe_cfa(rsp, depth_);
}

void Encoder::prologue() {
    has_frame_ = true;
    if (frame_.has_frame_pointer) {
        push_saved(rbp);
        as_.emit(Mov, 8, {Reg(rbp), Reg(rsp)});
        describe_cfa(rbp, depth_);
    }
    for (const Reg reg : mir::Each(frame_.saved)) push_saved(reg);
    if (frame_.locals_size >= kPageSize) {
        as_.emit(Lea, 8, {Reg(r11), Memory{rsp, -int32_t(frame_.locals_size)}});
        as_.call(function_.ir.runtime->symbols.external("RhpStackProbe"));
    }
    move_stack_pointer(-int32_t(frame_.locals_size));
    clear_references();
}

// The collector sees these words from the first safepoint on. Neither r11 nor xmm15 carries an argument.
void Encoder::clear_references() {
    constexpr size_t kMostStores = 48;

    llvm::ArrayRef<int32_t> words = frame_.reference_words;
    if (words.empty()) return;
    if (words.size() == 1) return as_.emit(Mov, 8, {Memory{frame_.base, words[0]}, Immediate{0}});

    const Reg zero = xmm15;
    clear_vector(zero);
    if (words.size() > kMostStores) {
        // The slots with references lie together, and nothing else in them has a value yet.
        const int32_t end = words.back() + kWord;
        const Label again = code_.new_label();
        make_integer(r11, -int64_t(llvm::alignDown(end - words[0], kVector)), false);
        code_.bind(again);
        as_.emit(Movups, 0, {Memory{frame_.base, end, r11}, zero});
        as_.emit(Add, 8, {Reg(r11), Immediate{kVector}});
        as_.jump_if(Cc::Ne, again);
        words = words.take_front();
    }
    for (size_t index = 0; index < words.size(); ++index) {
        const bool is_pair = index + 1 < words.size() && words[index + 1] == words[index] + kWord;
        as_.emit(is_pair ? Movups : MovScalar, 8, {Memory{frame_.base, words[index]}, zero});
        index += is_pair;
    }
}

void Encoder::epilogue() {
    const uint32_t full_depth = depth_;
    const int32_t saved_size = std::popcount(frame_.saved) * kWord;
    if (frame_.has_stack_alloc)
        as_.emit(Lea, 8, {Reg(rsp), Memory{rbp, -saved_size}});
    else
        move_stack_pointer(int32_t(frame_.locals_size));
    for (Reg reg = r15 + 1; reg-- > 0;) {
        if (!(frame_.saved & bit(reg))) continue;
        as_.emit(Pop, 8, {reg});
        depth_ -= kWord;
        if (cfa_register_ == rsp) describe_cfa(rsp, depth_);
    }
    if (frame_.has_frame_pointer) {
        as_.emit(Pop, 8, {Reg(rbp)});
        describe_cfa(rsp, kWord);
    }
    as_.emit(Ret);

    depth_ = full_depth;
    if (frame_.has_frame_pointer)
        describe_cfa(rbp, 2 * kWord);
    else if (depth_ != kWord)
        describe_cfa(rsp, depth_);
}

uint32_t Encoder::funclet_size() const { return llvm::alignTo(frame_.outgoing, kVector) + kWord; }

void Encoder::enter_funclet() {
    cfa_register_ = rsp;
    depth_ = kWord;
    move_stack_pointer(-int32_t(funclet_size()));
}

void Encoder::leave_funclet() {
    move_stack_pointer(int32_t(funclet_size()));
    as_.emit(Ret);
    depth_ += funclet_size();
    describe_cfa(rsp, depth_);
}

} // namespace aotc::x64
