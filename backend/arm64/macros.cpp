// Expands the instructions that take a choice or a sequence of machine instructions.
#include "backend/arm64/encoder.h"

#include "backend/arm64/immediates.h"
#include "frontend/runtime/object_layout.h"

namespace aotc::arm64 {
namespace {

using enum Mnemonic;

constexpr int64_t kThreadPointer = 0xDE82; // the system register TPIDR_EL0

} // namespace

void Encoder::expand(Macro macro, const Instr& instr) {
    const Registers operands = registers(instr);
    switch (macro) {
    case Macro::Load:
        return as_.load(Transfer(instr.immediate), operands.empty() ? Reg(zr) : operands[0], address_memory(instr));
    case Macro::Store:
        return as_.store(Transfer(instr.immediate), operands.empty() ? Reg(zr) : operands[0], address_memory(instr));
    case Macro::Address: {
        const Memory memory = address_memory(instr);
        return memory.symbol ? as_.make_address(operands[0], memory.symbol, memory.offset)
                             : as_.add(operands[0], memory.base, memory.offset);
    }
    case Macro::Exchange:
    case Macro::ExchangeAdd:
    case Macro::CompareExchange: return update_exclusively(macro, instr.size, operands);
    case Macro::ThreadAddress: return thread_address(operands[0], instr.address.symbol);
    case Macro::StackAlloc: return stack_alloc(operands[0], operands[1], instr.condition != 0);
    case Macro::TryAllocate: return try_allocate(instr, operands);
    case Macro::Count: return;
    }
}

// The operands are the old value, the new one or the addend, the address, and what a CompareExchange expects. Acquiring
// and releasing do not keep a later load behind the store, so a barrier follows.
void Encoder::update_exclusively(Macro macro, uint32_t size, const Registers& operands) {
    const Reg old = operands[0];
    const Reg address = operands[2];
    const Label again = code_.new_label();
    const Label done = code_.new_label();
    as_.bind(again);
    as_.emit(LoadExclusive, size, {old, address});
    if (macro == Macro::ExchangeAdd) as_.emit(Add, size, {x17, old, operands[1]});
    if (macro == Macro::CompareExchange) {
        const int64_t small = extended_by(size == 1 ? Extension::Uxtb : Extension::Uxth, 0);
        as_.emit(size < 4 ? CmpExtended : Cmp, size, {old, operands[3]}, size < 4 ? small : 0);
        jump_if(Cc::Ne, done);
    }
    as_.emit(StoreExclusive, size, {x16, macro == Macro::ExchangeAdd ? Reg(x17) : operands[1], address});
    jump_if(Cc::NotZero, again, x16, 4);
    as_.bind(done);
    as_.emit(Barrier, 8, {}, kOrderAll);
}

void Encoder::thread_address(Reg into, const Symbol* variable) {
    as_.emit(ReadSystemRegister, 8, into, kThreadPointer);
    as_.relocate(RelocationKind::ThreadOffsetHigh12, variable);
    as_.emit(AddImmediate, 8, {into, into}, fields(0, 12));
    as_.relocate(RelocationKind::ThreadOffsetLow12, variable);
    as_.emit(AddImmediate, 8, {into, into});
}

// A descriptor's function changes only x0 and the flags. The linker rewrites these four steps if it knows the answer.
void Encoder::call_thread_descriptor(const Symbol* variable) {
    as_.relocate(RelocationKind::DescriptorPage21, variable);
    as_.emit(Adrp, 8, Reg(x0));
    as_.relocate(RelocationKind::DescriptorLoad12, variable);
    as_.emit(Load, 8, {x16, x0});
    as_.relocate(RelocationKind::DescriptorAdd12, variable);
    as_.emit(AddImmediate, 8, {x0, x0});
    as_.relocate(RelocationKind::DescriptorCall, variable);
    as_.emit(CallRegister, 8, Reg(x16));
    as_.emit(ReadSystemRegister, 8, Reg(x16), kThreadPointer);
    as_.emit(Add, 8, {x0, x0, x16});
}

// The outgoing area stays at the stack pointer, below the new memory.
void Encoder::stack_alloc(Reg into, Reg bytes, bool clears) {
    if (clears) {
        const Label again = code_.new_label();
        const Label done = code_.new_label();
        as_.add(sp, sp, frame_.outgoing);
        as_.emit(AddsImmediate, 8, {x16, bytes});
        jump_if(Cc::Eq, done);
        as_.bind(again);
        as_.emit(PushPair, 8, {sp, zr, zr}, -2);
        as_.emit(SubsImmediate, 8, {x16, x16}, fields(kStackAlignment, 0));
        jump_if(Cc::Hi, again);
        as_.bind(done);
        as_.add(sp, sp, -int64_t(frame_.outgoing));
    } else {
        // A size that wraps round becomes a stack overflow, as any other that is too large does.
        as_.add(x16, sp, 0);
        as_.emit(Subs, 8, {x16, x16, bytes});
        as_.emit(SelectOrZero, 8, {x16, x16}, int64_t(Cc::Hs));
        as_.emit(AndImmediate, 8, {x16, x16}, *logical_immediate(-kStackAlignment, 8));
        lower_stack_pointer_to(x16);
    }
    as_.add(into, sp, frame_.outgoing);
}

// No thread stops inside a sequence, so the collector never sees the object half made. Other threads see it only
// through a write barrier, which releases.
void Encoder::try_allocate(const Instr& instr, const Registers& operands) {
    const Reg* next = operands.begin();
    const Reg object = *next++;
    const Reg thread = *next++;
    const Label done = code_.new_label();
    as_.load(Transfer::Long, x16, {thread, layout::kAllocationLimit});
    as_.load(Transfer::Long, object, {thread, layout::kAllocationPointer});
    if (const int32_t bytes = instr.address.displacement)
        as_.add(x17, object, bytes);
    else
        as_.emit(Add, 8, {x17, object, *next++});
    as_.emit(Cmp, 8, {x17, x16});
    as_.emit(SelectOrZero, 8, {object, object}, int64_t(Cc::Ls));
    jump_if(Cc::Hi, done);
    as_.store(Transfer::Long, x17, {thread, layout::kAllocationPointer});
    as_.make_address(x16, instr.address.symbol);
    as_.store(Transfer::Long, x16, {object, layout::kMethodTable});
    for (const uint8_t word : mir::Each(instr.immediate))
        as_.store(Transfer::Long, *next++, {object, int64_t(word) * kPointerSize});
    as_.bind(done);
}

} // namespace aotc::arm64
