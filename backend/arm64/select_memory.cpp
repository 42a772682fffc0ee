// Address modes, loads, stores, and the .NET memory model: a volatile load acquires, a volatile store releases, an
// atomic is a full fence, and the write barrier releases, so that an object is whole before another thread can see it.
#include "backend/arm64/select.h"

#include "backend/arm64/immediates.h"
#include "frontend/runtime/runtime.h"

namespace aotc::arm64 {
namespace {

using Anchor = mir::Address::Anchor;

// The linker can put the low bits of an address into an access only if they are a multiple of its size.
bool is_aligned(const Symbol* symbol, int64_t offset, uint32_t size) {
    const bool is_word = symbol->kind == SymbolKind::GcStatics || symbol->kind == SymbolKind::ClassInitFlag ||
                         symbol->kind == SymbolKind::PlainStatics || symbol->is_method_table();
    return is_word && size <= kPointerSize && offset % size == 0;
}

} // namespace

// Of a Load, a Store or an atomic. A `size` of 0 asks for the address itself.
mir::MemoryOperand Selection::base_and_offset(Value access, uint32_t size) {
    Value base = left(access);
    int64_t offset = ir_[access].number;
    if (!is_displacement(offset)) {
        const VReg sum = selector_.temporary(Type::ByRef);
        emit(Mnemonic::Add, 8, sum, {use(base), use(ir_.constant(Type::I64, offset))});
        return {.base = sum};
    }
    while (size != 0 && ir_[base].op == Op::Add && !selector_.feeds_phi(base)) {
        const auto more = constant(right(base));
        if (!more || !is_displacement(*more) || !is_offset(offset + *more, size)) break;
        offset += *more;
        base = left(base);
    }

    const Inst& anchor = ir_[base];
    if (anchor.op == Op::SlotAddress && is_displacement(anchor.slot_offset()))
        return {
            {.anchor = Anchor::Slot, .displacement = int32_t(offset + anchor.slot_offset()), .slot = anchor.slot()}};
    // A loop keeps the address in a register.
    if (anchor.op == Op::Address && is_displacement(anchor.number) && !selector_.is_in_loop() &&
        is_aligned(anchor.symbol(), offset + anchor.number, std::max(size, 1U)))
        return {{.anchor = Anchor::Symbol, .displacement = int32_t(offset + anchor.number), .symbol = anchor.symbol()}};
    return {{.displacement = int32_t(offset)}, use(base)};
}

// An address that is folded is formed and used by one instruction, so the collector sees only its base.
Selection::Addressing Selection::address_of(Value access, uint32_t size) {
    const Value sum = left(access);
    if (ir_[access].number == 0 && folds(sum, Op::Add) && !constant(right(sum))) {
        const bool is_reversed = is_better_second(left(sum), right(sum));
        const Source index = shifted_or_extended(is_reversed ? left(sum) : right(sum));
        if (index.shift == Shift::Lsl && (index.amount == 0 || uint64_t(1) << index.amount == size))
            return {
                {{.scale = uint8_t(1U << index.amount)}, use(is_reversed ? right(sum) : left(sum)), use(index.value)},
                index.extension};
    }
    return {base_and_offset(access, size)};
}

mir::VReg Selection::address_in_register(Value access) {
    const mir::MemoryOperand memory = base_and_offset(access, 0);
    if (memory.address.anchor == Anchor::None && memory.address.displacement == 0) return memory.base;
    const VReg address = selector_.temporary(Type::ByRef);
    emit(Macro::Address).def(address).memory(memory);
    return address;
}

// `data` is the result of a load, or what a store writes, where VReg::None is zero.
void Selection::emit_access(Value access, Transfer transfer, VReg data) {
    const auto [memory, extension] = address_of(access, bytes_of(transfer));
    const bool stores = ir_[access].op == Op::Store;
    InstrBuilder instr = emit(stores ? Macro::Store : Macro::Load);
    if (data != VReg::None) stores ? instr.use(data) : instr.def(data);
    instr.memory(memory).immediate(int64_t(transfer)).instr.condition = uint8_t(extension);
}

// The instructions that acquire and release take only integers, and fault unless those are aligned.
bool Selection::can_order_itself(Value access) const {
    const Access kind = ir_[access].access();
    return !uses_float_register(type_of(kind)) && ir_[access].number % size_of(kind) == 0;
}

void Selection::select_load(Value value) {
    const Access access = ir_[value].access();
    const bool is_volatile = ir_[value].flags & kVolatile;
    if (!is_volatile || !can_order_itself(value)) {
        emit_access(value, transfer_of(access), result(value));
        if (is_volatile) emit(Mnemonic::Barrier).immediate(kOrderLoads);
        return;
    }
    const VReg address = address_in_register(value);
    with_sign(value, [&](VReg into) { emit(Mnemonic::LoadAcquire, size_of(access), into, address); });
}

// For an instruction that gives a small integer without its sign.
void Selection::with_sign(Value value, llvm::function_ref<void(VReg)> emit_unsigned) {
    const Access access = ir_[value].access();
    if (access != Access::I8 && access != Access::I16) return emit_unsigned(result(value));
    const VReg bits = selector_.temporary(Type::I32);
    emit_unsigned(bits);
    emit(Mnemonic::SignedField, 4, result(value), bits, fields(0, size_of(access) * 8 - 1));
}

void Selection::select_store(Value store) {
    if (selector_.needs_barrier(store)) return select_barrier(store);
    const Access access = ir_[store].access();
    const uint32_t bytes = size_of(access);
    Value stored = right(store);
    if (ir_[stored].op == Op::Extend && size_of(ir_[stored].access()) >= bytes) stored = left(stored);
    if (ir_[store].flags & kVolatile) {
        if (can_order_itself(store)) {
            const VReg address = address_in_register(store);
            return void(emit(Mnemonic::StoreRelease, bytes, VReg::None, {use(stored), address}));
        }
        emit(Mnemonic::Barrier).immediate(kOrderAll);
    }
    if (constant(stored) == 0 && access != Access::V128)
        emit_access(store, integer_transfer(bytes), VReg::None);
    else if (bytes >= 4 && is_lowest_lane(stored))
        emit_access(store, bytes == 4 ? Transfer::Single : Transfer::Double, use(left(stored)));
    else
        emit_access(store, is_small(access) ? integer_transfer(bytes) : transfer_of(access), use(stored));
}

// The barrier releases only into the heap.
void Selection::select_barrier(Value store) {
    const bool may_be_elsewhere = !selector_.stores_into_heap(store);
    if (may_be_elsewhere && (ir_[store].flags & kVolatile)) emit(Mnemonic::Barrier).immediate(kOrderAll);
    const VReg address = address_in_register(store);
    selector_.emit(mir::Opcode::Call)
        .direct(selector_.external(may_be_elsewhere ? "RhpCheckedAssignRefArm64" : "RhpAssignRefArm64"))
        .flag(mir::kLeaf)
        .fixed_use(address, x14)
        .fixed_use(use(right(store)), x15)
        .clobbers(bit(x12) | bit(x14));
}

void Selection::select_atomic(Value value) {
    const Op op = ir_[value].op;
    const uint32_t bytes = size_of(ir_[value].access());
    const VReg address = address_in_register(value);
    const VReg operand = use(right(value));
    const VReg expected = op == Op::CompareExchange ? use(ir_.operand(value, 2)) : VReg::None;
    with_sign(value, [&](VReg old) {
        if (!features_.lse) {
            const Macro macro = op == Op::Exchange      ? Macro::Exchange
                                : op == Op::ExchangeAdd ? Macro::ExchangeAdd
                                                        : Macro::CompareExchange;
            InstrBuilder instr = emit(macro, bytes).early_def(old).use(operand).use(address);
            if (expected != VReg::None) instr.use(expected);
        } else if (expected != VReg::None) {
            emit(Mnemonic::CompareAndSwap, bytes).def(old).tied(expected).use(operand).use(address);
        } else {
            emit(op == Op::Exchange ? Mnemonic::Swap : Mnemonic::FetchAdd, bytes, old, {operand, address});
        }
    });
}

// Only a program's thread variables lie at a known distance from the thread pointer.
void Selection::emit_thread_address(VReg into, const Symbol* variable) {
    InstrBuilder instr = ir_.runtime->product == Product::Program
                             ? emit(Macro::ThreadAddress).def(into)
                             : selector_.emit(mir::Opcode::Call).flag(mir::kLeaf).fixed_def(into, x0);
    instr.instr.address = {.anchor = Anchor::ThreadSymbol, .symbol = variable};
}

void Selection::select_allocation(Value value) {
    const VReg thread = selector_.temporary(Type::I64);
    emit_thread_address(thread, selector_.external("tls_CurrentThread"));
    InstrBuilder instr = emit(Macro::TryAllocate).early_def(result(value)).use(thread);
    const auto bytes = constant(left(value));
    instr.instr.address = {.displacement = int32_t(bytes.value_or(0)), .symbol = ir_[value].symbol()};
    instr.instr.immediate = ir_[value].number;
    for (const Value operand : ir_.operands(value).drop_front(bytes ? 1 : 0)) instr.use(use(operand));
}

} // namespace aotc::arm64
