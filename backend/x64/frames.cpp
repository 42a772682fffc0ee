// Prologues and epilogues, with unwind steps that are exact at every instruction that the runtime does not recognize,
// because a thread can be hijacked at any. From the top, a frame has the return address, the frame pointer if any, the
// saved integer and vector registers, the locals and the outgoing arguments. A funclet has only outgoing arguments, and
// finds all else through the frame pointer. Every epilogue has the form that Windows recognizes: at most one `add` or
// `lea`, then `pop`s, then `ret` or a jump.
#include "backend/x64/encoder.h"

#include "frontend/runtime/runtime.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace aotc::x64 {
namespace {

using enum Mnemonic;

constexpr int32_t kWord = kPointerSize;
constexpr size_t kMostClearingStores = 48; // more words take a loop

Reg clearing_vector(const Abi& abi) { return xmm0 + abi.float_arguments; }

// Windows can describe a frame pointer only once the pushes are over, and at an aligned distance from the stack
// pointer. It needs to know of one only if the stack pointer moves.
bool sets_frame_pointer_late(const Abi& abi, const mir::Frame& frame) {
    return abi.unwinds_by_prologue && frame.has_stack_alloc;
}

uint32_t pushed_size(const mir::Frame& frame) {
    return (1 + frame.has_frame_pointer + std::popcount(frame.saved & kIntegerRegisters)) * kWord;
}

} // namespace

uint32_t saved_area_size(const Abi& abi, const mir::Frame& frame) {
    const uint32_t vectors = std::popcount(frame.saved & kVectorRegisters);
    if (vectors == 0 && !sets_frame_pointer_late(abi, frame)) return pushed_size(frame);
    return llvm::alignTo(pushed_size(frame), kVectorSize) + vectors * kVectorSize;
}

// See grow_stack and clear_references.
RegSet prologue_scratch(const Abi& abi, const mir::Frame& frame) {
    const size_t words = frame.reference_words.size();
    const bool probes = saved_area_size(abi, frame) + frame.locals_size >= kPageSize;
    return (words > 1 ? bit(clearing_vector(abi)) : 0) | (probes || words > kMostClearingStores ? bit(r11) : 0);
}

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
    if (reg == rbp || !announces_saves()) code_.unwind(UnwindStep::Kind::Saved, kDwarfNumbers[reg], -int32_t(depth_));
}

// Inside a prologue the runtime looks only for the return address. So the places of the registers can be told ahead of
// it, in steps that like methods share; but not that of rbp, by which a debugger may find the callers.
bool Encoder::announces_saves() const {
    return function_.blocks[0].has_frame && !function_.ir.is_debuggable && !as_.abi.unwinds_by_prologue;
}

void Encoder::announce_saves() {
    int32_t offset = frame_.has_frame_pointer ? -2 * kWord : -kWord;
    for (const Reg reg : mir::Each(frame_.saved & kIntegerRegisters)) {
        offset -= kWord;
        if (reg != rbp) code_.unwind(UnwindStep::Kind::Saved, kDwarfNumbers[reg], offset);
    }
}

void Encoder::grow_stack(uint32_t bytes) {
    if (bytes >= kPageSize) {
        as_.emit(Lea, 8, {Reg(r11), Memory{rsp, -int32_t(bytes)}});
        as_.call(function_.ir.runtime->symbols.external("RhpStackProbe"));
    }
    move_stack_pointer(-int32_t(bytes));
}

// `base` points `base_depth` bytes below the canonical frame address.
void Encoder::move_saved_vectors(Reg base, uint32_t base_depth, bool saves) {
    int32_t offset = -int32_t(saved_area_size(as_.abi, frame_));
    for (const Reg reg : mir::Each(frame_.saved & kVectorRegisters)) {
        const Memory home{base, int32_t(base_depth) + offset};
        saves ? move(Type::V128, home, reg) : move(Type::V128, reg, home);
        if (saves) code_.unwind(UnwindStep::Kind::Saved, kDwarfNumbers[reg], offset);
        offset += kVectorSize;
    }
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
    if (announces_saves()) announce_saves();
    const bool is_late = sets_frame_pointer_late(as_.abi, frame_);
    if (frame_.has_frame_pointer) push_saved(rbp);
    if (frame_.has_frame_pointer && !is_late) {
        as_.emit(Mov, 8, {Reg(rbp), Reg(rsp)});
        if (!as_.abi.unwinds_by_prologue) describe_cfa(rbp, depth_);
    }
    for (const Reg reg : mir::Each(frame_.saved & kIntegerRegisters)) push_saved(reg);
    grow_stack(saved_area_size(as_.abi, frame_) - depth_ + (is_late ? 0 : frame_.locals_size));
    if (is_late) {
        as_.emit(Lea, 8, {Reg(rbp), Memory{rsp, int32_t(depth_) - 2 * kWord}});
        describe_cfa(rbp, 2 * kWord);
    }
    move_saved_vectors(rsp, depth_, true);
    if (is_late) grow_stack(frame_.locals_size);
    clear_references();
}

// The collector sees these words from the first safepoint on.
void Encoder::clear_references() {
    llvm::ArrayRef<int32_t> words = frame_.reference_words;
    if (words.empty()) return;
    if (words.size() == 1) return as_.emit(Mov, 8, {Memory{frame_.base, words[0]}, Immediate{0}});

    const Reg zero = clearing_vector(as_.abi);
    clear_vector(zero);
    if (words.size() > kMostClearingStores) {
        // The slots with references lie together, and nothing else in them has a value yet.
        const int32_t end = words.back() + kWord;
        const Label again = code_.new_label();
        make_integer(r11, -int64_t(llvm::alignDown(end - words[0], kVectorSize)), false);
        code_.bind(again);
        as_.emit(Movups, 0, {Memory{frame_.base, end, r11}, zero});
        as_.emit(Add, 8, {Reg(r11), Immediate{kVectorSize}});
        as_.jump_if(Cc::Ne, again);
        words = words.take_front();
    }
    for (size_t index = 0; index < words.size(); ++index) {
        const bool is_pair = index + 1 < words.size() && words[index + 1] == words[index] + kWord;
        as_.emit(is_pair ? Movups : MovScalar, 8, {Memory{frame_.base, words[index]}, zero});
        index += is_pair;
    }
}

// Windows would take a frame whose call returns into an epilogue for one that is being left.
void Encoder::begin_epilogue() {
    if (as_.abi.unwinds_by_prologue && code_.last_return_address() == code_.here()) nop();
}

void Encoder::leave(const mir::Instr& exit) {
    if (!exit.has(mir::kTailCall)) return as_.emit(Ret);
    if (exit.has(mir::kDirect)) return as_.jump(exit.address.symbol);
    as_.emit(JmpOut, 8, {Reg(exit.operands.back().location)});
}

// The runtime knows pops that end in a `ret` by their bytes, so only code for debugging has steps for them.
void Encoder::epilogue(const mir::Instr& exit) {
    const bool is_jump = exit.has(mir::kTailCall);
    const bool is_described = is_jump || function_.ir.is_debuggable;
    uint32_t depth = pushed_size(frame_);
    const auto describe = [&] {
        if (is_described && cfa_register_ == rsp) describe_cfa(rsp, depth);
    };
    frame_.has_frame_pointer ? move_saved_vectors(rbp, 2 * kWord, false) : move_saved_vectors(rsp, depth_, false);
    begin_epilogue();
    if (frame_.has_stack_alloc)
        as_.emit(Lea, 8, {Reg(rsp), Memory{rbp, 2 * kWord - int32_t(depth)}});
    else if (depth_ - depth == kWord && !is_jump && !as_.abi.unwinds_by_prologue)
        as_.emit(Pop, 8, {Reg(rcx)});
    else if (depth_ != depth)
        as_.emit(Add, 8, {Reg(rsp), Immediate{depth_ - depth}});
    if (depth_ != depth) describe();
    for (Reg reg = r15 + 1; reg-- > 0;) {
        if (!(frame_.saved & bit(reg))) continue;
        as_.emit(Pop, 8, {reg});
        depth -= kWord;
        describe();
    }
    if (frame_.has_frame_pointer) as_.emit(Pop, 8, {Reg(rbp)});
    if (frame_.has_frame_pointer && is_described) describe_cfa(rsp, kWord);
    leave(exit);

    if (!is_described) return;
    if (frame_.has_frame_pointer)
        describe_cfa(rbp, 2 * kWord);
    else if (depth_ != kWord)
        describe_cfa(rsp, depth_);
}

uint32_t Encoder::funclet_size() const { return llvm::alignTo(frame_.outgoing, kVectorSize) + kWord; }

void Encoder::enter_funclet() {
    cfa_register_ = rsp;
    depth_ = kWord;
    grow_stack(funclet_size());
}

void Encoder::leave_funclet() {
    begin_epilogue();
    move_stack_pointer(int32_t(funclet_size()));
    as_.emit(Ret);
    depth_ += funclet_size();
    describe_cfa(rsp, depth_);
}

} // namespace aotc::x64
