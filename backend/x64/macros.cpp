// Expands the instructions that take a choice or a sequence of machine instructions.
#include "backend/x64/encoder.h"

#include "backend/x64/thread_storage.h"
#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/runtime.h"

#include <llvm/Support/MathExtras.h>

namespace aotc::x64 {
namespace {

using enum Mnemonic;

Reg reg_of(const Argument& argument) { return std::get<Reg>(argument); }

bool is(const Argument& argument, Reg reg) { return std::holds_alternative<Reg>(argument) && reg_of(argument) == reg; }

uint64_t float_bits(double value, uint32_t size) {
    return size == 4 ? std::bit_cast<uint32_t>(float(value)) : std::bit_cast<uint64_t>(value);
}

} // namespace

void Encoder::expand(Macro macro, const Instr& instr) {
    const Arguments operands = arguments(instr);
    const uint32_t size = instr.size;
    switch (macro) {
    case Macro::Sum: return sum(size, operands);
    case Macro::Compare:
        if (!instr.has(mir::kHasImmediate) || instr.immediate != 0 || !std::holds_alternative<Reg>(operands[0]))
            return as_.emit(Cmp, size, operands);
        if (instr.condition != 0 && as_.has_tested(reg_of(operands[0]), size)) return;
        return as_.emit(Test, size, {operands[0], operands[0]});
    case Macro::SetCondition: return set_condition(reg_of(operands[0]), Cc(instr.condition));
    case Macro::MoveIf: return move_if(instr, operands);
    case Macro::Divide: as_.emit(size == 4 ? Cdq : Cqo); return as_.emit(Idiv, size, operands);
    case Macro::DivideUnsigned: make_integer(rdx, 0, false); return as_.emit(Div, size, operands);
    case Macro::CountBits:
        // Some CPUs wait for the old value of the destination.
        if (!is(operands[1], reg_of(operands[0]))) make_integer(reg_of(operands[0]), 0, false);
        return as_.emit(Mnemonic(instr.condition), size, operands);
    case Macro::LeadingZeros:
        as_.emit(Bsr, size, operands);
        as_.emit(Cmov, 4, {operands[0], pooled(size * 16 - 1), Immediate{int64_t(Cc::E)}});
        return as_.emit(Xor, 4, {operands[0], Immediate{size * 8 - 1}});
    case Macro::TrailingZeros:
        as_.emit(Bsf, size, operands);
        return as_.emit(Cmov, 4, {operands[0], pooled(size * 8), Immediate{int64_t(Cc::E)}});
    case Macro::FloatUnary: return float_unary(Mnemonic(instr.condition), size, operands);
    case Macro::IntToFloat: return int_to_float(size, instr.condition, reg_of(operands[0]), operands[1]);
    case Macro::UIntToFloat: return uint_to_float(instr, reg_of(operands[0]), reg_of(operands[1]), reg_of(operands[2]));
    case Macro::FloatToInt: return float_to_int(instr, reg_of(operands[0]), reg_of(operands[1]));
    case Macro::FloatToUInt: return float_to_uint(instr, reg_of(operands[0]), reg_of(operands[1]));
    case Macro::ThreadAddress:
        return load_thread_address(as_, function_.ir, Reg(instr.operands[0].location), instr.address.symbol);
    case Macro::StackAlloc: return stack_alloc(reg_of(operands[0]), instr.condition != 0);
    case Macro::TryAllocate: return try_allocate(instr, operands);
    case Macro::StoreReference: return store_reference(address_memory(instr), Destination(instr.condition));
    case Macro::Gather: {
        Memory elements = address_memory(instr);
        elements.has_wide_index = size == size_of(Type::V256);
        return as_.emit(NamedForm{uint32_t(instr.immediate)}, {Reg(xmm0), Reg(xmm1), elements});
    }
    case Macro::FullFence: return as_.emit(LockOr, 4, {Memory{rsp}, Immediate{0}});
    case Macro::Count: return;
    }
}

void Encoder::rarely(Cc cc, std::function<void(Label)> path, std::optional<Label> resume) {
    const Label start = code_.new_label();
    const Label back = resume ? *resume : code_.new_label();
    as_.jump_if(cc, start);
    if (!resume) code_.bind(back);
    rare_paths_.emplace_back([=, this, has_frame = has_frame_] {
        if (!in_funclet_) assume_frame(has_frame);
        code_.bind(start);
        path(back);
        as_.jump(back);
    });
}

void Encoder::sum(uint32_t size, const Arguments& operands) {
    const Reg to = reg_of(operands[0]);
    const Reg left = reg_of(operands[1]);
    const Argument& right = operands[2];
    const auto* constant = std::get_if<Immediate>(&right);
    const Mnemonic lea = size == 4 ? Lea32 : Lea;
    if (to == left && constant && (constant->value == 1 || constant->value == -1)) {
        as_.emit(constant->value == 1 ? Inc : Dec, size, {to});
    } else if (to == left || is(right, to)) {
        as_.emit(Add, size, {to, to == left ? right : left});
    } else if (std::holds_alternative<Memory>(right)) {
        as_.emit(Mov, size, {to, right});
        as_.emit(Add, size, {to, left});
    } else {
        as_.emit(
            lea, size,
            {to, constant ? Memory{left, int32_t(constant->value)} : Memory{.base = left, .index = reg_of(right)}});
    }
}

void Encoder::set_condition(Reg reg, Cc cc) {
    const bool is_float = cc >= Cc::FloatEqual;
    as_.emit(Set, 1, {reg, Immediate{int64_t(!is_float ? cc : cc == Cc::FloatEqual ? Cc::E : Cc::Ne)}});
    as_.emit(ZeroExtend8, 4, {reg, reg});
    if (is_float) as_.emit(Cmov, 4, {reg, pooled(cc == Cc::FloatUnequal), Immediate{int64_t(Cc::P)}});
}

void Encoder::move_if(const Instr& instr, const Arguments& operands) {
    const auto cc = Cc(instr.condition);
    if (reg_of(operands[0]) >= xmm0) {
        const Label done = code_.new_label();
        as_.jump_if(negated(cc), done);
        move(function_[instr.operands[0].vreg].type, operands[0], operands[1]);
        return code_.bind(done);
    }
    as_.emit(Cmov, instr.size, {operands[0], operands[1], Immediate{int64_t(cc == Cc::FloatUnequal ? Cc::Ne : cc)}});
    if (cc == Cc::FloatUnequal) as_.emit(Cmov, instr.size, {operands[0], operands[1], Immediate{int64_t(Cc::P)}});
}

// These keep the rest of a register, so they would wait for its old value.
void Encoder::float_unary(Mnemonic mnemonic, uint32_t size, Arguments operands) {
    if (as_.features.avx)
        operands.insert(operands.begin() + 1, operands[1]);
    else if (reg_of(operands[0]) != reg_of(operands[1]))
        clear_vector(reg_of(operands[0]));
    as_.emit(mnemonic, size, operands);
}

void Encoder::int_to_float(uint32_t float_size, uint32_t integer_size, Reg to, const Argument& from) {
    clear_vector(to);
    Arguments operands(as_.features.avx ? 2 : 1, to);
    operands.push_back(from);
    as_.emit(integer_size == 4 ? Int32ToFloat : Int64ToFloat, float_size, operands);
}

void Encoder::uint_to_float(const Instr& instr, Reg to, Reg from, Reg temporary) {
    const uint32_t size = instr.size;
    if (instr.condition == 4) {
        as_.emit(Mov, 4, {temporary, from});
        return int_to_float(size, 8, to, temporary);
    }
    int_to_float(size, 8, to, from);
    as_.emit(Test, 8, {from, from});
    // Halves the number, keeping a lost 1 in the lowest bit so that it still rounds right.
    rarely(Cc::S, [=, this](Label) {
        const Label even = code_.new_label();
        as_.emit(Mov, 8, {temporary, from});
        as_.emit(Shr, 8, {temporary, Immediate{1}});
        as_.jump_if(Cc::Ae, even);
        as_.emit(Or, 8, {temporary, Immediate{1}});
        code_.bind(even);
        int_to_float(size, 8, to, temporary);
        as_.emit(FloatAdd, size, Arguments(as_.features.avx ? 3 : 2, to));
    });
}

// The hardware gives the least integer for all that is out of range, and only that overflows when 1 is taken from it.
void Encoder::float_to_int(const Instr& instr, Reg to, Reg from) {
    const uint32_t float_size = instr.size;
    const uint32_t size = instr.condition;
    as_.emit(size == 4 ? FloatToInt32 : FloatToInt64, float_size, {to, from});
    as_.emit(Cmp, size, {to, Immediate{1}});
    rarely(Cc::O, [=, this](Label done) {
        as_.emit(Ucomi, float_size, {from, pooled(0)});
        as_.emit(Cmov, size, {to, pooled(0), Immediate{int64_t(Cc::P)}});
        as_.jump_if(Cc::Be, done);
        as_.emit(Not, size, {to});
    });
}

void Encoder::float_to_uint(const Instr& instr, Reg to, Reg from) {
    const uint32_t float_size = instr.size;
    const bool is_wide = instr.condition == 8;
    as_.emit(FloatToInt64, float_size, {to, from});
    is_wide ? as_.emit(Test, 8, {to, to}) : as_.emit(Cmp, 8, {to, pooled(UINT32_MAX)});
    rarely(is_wide ? Cc::S : Cc::A, [=, this](Label done) {
        make_integer(to, 0, false);
        as_.emit(Ucomi, float_size, {from, pooled(0)});
        as_.jump_if(Cc::Be, done);
        make_integer(to, is_wide ? -1 : int64_t(UINT32_MAX), false);
        if (!is_wide) return;
        as_.emit(Ucomi, float_size, {from, pooled(float_bits(0x1p64, float_size))});
        as_.jump_if(Cc::Ae, done);
        // Between 2^63 and 2^64, the number is its significand at the top of the word.
        as_.emit(float_size == 4 ? BitsToInt32 : BitsToInt64, 0, {to, from});
        as_.emit(Shl, 8, {to, Immediate{float_size == 4 ? 40 : 11}});
        as_.emit(Or, 8, {to, pooled(uint64_t(1) << 63)});
    });
}

// No thread stops inside a sequence, so the collector never sees the object half made.
void Encoder::try_allocate(const Instr& instr, llvm::ArrayRef<Argument> operands) {
    const Argument* next = operands.begin();
    const Reg object = reg_of(*next++);
    const Memory thread =
        find_thread_variable(as_, function_.ir, function_.ir.runtime->symbols.external("tls_CurrentThread"));
    // A register that holds the thread is the only temporary, so the object's own register visits its end.
    const bool has_spare = thread.base == kNoReg;
    const Reg temporary = has_spare ? reg_of(*next++) : thread.base;
    const Reg end = has_spare ? temporary : object;
    const auto of_thread = [&](int32_t offset) {
        Memory field = thread;
        field.displacement += offset;
        return field;
    };
    const int32_t bytes = instr.address.displacement;
    const Reg size = bytes ? kNoReg : reg_of(*next++);
    as_.emit(Mov, 8, {object, of_thread(layout::kAllocationPointer)});
    as_.emit(Lea, 8, {end, Memory{object, bytes, size}});
    as_.emit(Cmp, 8, {end, of_thread(layout::kAllocationLimit)});
    const Label done = code_.new_label();
    rarely(Cc::A, [=, this](Label) { make_integer(object, 0, false); }, done);
    as_.emit(Mov, 8, {of_thread(layout::kAllocationPointer), end});
    if (!has_spare) as_.emit(Sub, 8, {object, bytes ? Argument(Immediate{bytes}) : Argument(size)});
    as_.emit(Lea, 8, {temporary, Memory{.symbol = instr.address.symbol}});
    as_.emit(Mov, 8, {Memory{object, layout::kMethodTable}, temporary});
    for (const uint8_t word : mir::Each(instr.immediate))
        as_.emit(Mov, 8, {Memory{object, int32_t(word * kPointerSize)}, *next++});
    code_.bind(done);
    as_.forget_flags();
}

// The barrier has nothing to do if the field's card is marked already and no background collection watches writes.
// Either changes only while the thread is stopped. The test comes first, as the runtime's routine stores too, and a
// second store could undo another thread's.
void Encoder::store_reference(const Memory& field, Destination destination) {
    constexpr int64_t kCardShift = 11;
    const auto variable = [&](std::string_view name) { return function_.ir.runtime->symbols.external(name); };
    const Reg scratch = as_.abi.integer_arguments[0];
    const Label store = code_.new_label();
    const Label done = code_.new_label();
    if (destination == Destination::HeapOrNull) as_.emit(Test, 4, {field, scratch});
    as_.emit(Lea, 8, {scratch, field});
    if (destination == Destination::Anywhere) {
        as_.emit(Cmp, 8, {scratch, Memory{.symbol = variable("g_highest_address")}});
        as_.jump_if(Cc::Ae, store);
        as_.emit(Cmp, 8, {scratch, Memory{.symbol = variable("g_lowest_address")}});
        as_.jump_if(Cc::B, store);
    }
    as_.emit(Shr, 8, {scratch, Immediate{kCardShift}});
    as_.emit(Add, 8, {scratch, Memory{.symbol = variable("g_card_table")}});
    as_.emit(ZeroExtend8, 4, {scratch, Memory{scratch}});
    as_.emit(Inc, 1, {scratch}); // a marked card is 0xFF
    as_.emit(Or, 8, {scratch, Memory{.symbol = variable("g_write_watch_table")}});
    const auto call_barrier = [=, this, barrier = variable("RhpAssignRef")](Label) {
        as_.emit(Lea, 8, {scratch, field});
        as_.call(barrier);
    };
    rarely(Cc::Ne, call_barrier, done);
    code_.bind(store);
    as_.emit(Mov, 8, {field, as_.abi.integer_arguments[1]});
    code_.bind(done);
    as_.forget_flags();
}

// The outgoing area stays at the stack pointer, below the new memory. Every page is touched in order.
void Encoder::stack_alloc(Reg reg, bool clears) {
    const Reg stack = rsp;
    const Immediate outgoing{frame_.outgoing};
    const Label again = code_.new_label();
    const Label done = code_.new_label();
    if (clears) {
        if (outgoing.value) as_.emit(Add, 8, {stack, outgoing});
        as_.emit(Test, 8, {reg, reg});
        as_.jump_if(Cc::E, done);
        code_.bind(again);
        as_.emit(Push, 8, {Immediate{0}});
        as_.emit(Push, 8, {Immediate{0}});
        as_.emit(Sub, 8, {reg, Immediate{kStackAlignment}});
        as_.jump_if(Cc::A, again);
        code_.bind(done);
        if (outgoing.value) as_.emit(Sub, 8, {stack, outgoing});
    } else {
        code_.bind(again);
        as_.emit(Test, 4, {Memory{rsp}, reg});
        as_.emit(Cmp, 8, {reg, Immediate{kPageSize}});
        as_.jump_if(Cc::B, done);
        as_.emit(Sub, 8, {stack, Immediate{kPageSize}});
        as_.emit(Sub, 8, {reg, Immediate{kPageSize}});
        as_.jump(again);
        code_.bind(done);
        as_.emit(Sub, 8, {stack, reg});
        as_.emit(And, 8, {stack, Immediate{-kStackAlignment}});
        as_.emit(Test, 4, {Memory{rsp}, reg});
    }
    as_.emit(Lea, 8, {reg, Memory{rsp, int32_t(frame_.outgoing)}});
}

} // namespace aotc::x64
