// Address modes, loads, stores and atomics. An address that is folded is formed and used by one instruction, so the
// collector sees only its base, which stays live until then.
#include "backend/x64/select.h"

#include "backend/x64/thread_storage.h"
#include "frontend/runtime/symbol.h"

#include <llvm/Support/MathExtras.h>

namespace aotc::x64 {
namespace {

Mnemonic move_for(Access access) {
    return access == Access::V256      ? Mnemonic::Movups256
           : access == Access::V128    ? Mnemonic::Movups
           : is_float(type_of(access)) ? Mnemonic::MovScalar
                                       : Mnemonic::Mov;
}

} // namespace

// Moves the constant of `value` = x + constant into the displacement, and leaves x.
bool Selection::take_constant(Value& value, int64_t factor, Terms& terms, bool for_access) const {
    if (ir_[value].op != Op::Add || !(for_access ? !selector_.feeds_phi(value) : is_private(value, Op::Add)))
        return false;
    const auto constant = immediate(right(value));
    if (!constant || !is_displacement(terms.displacement + *constant * factor)) return false;
    terms.displacement += *constant * factor;
    value = left(value);
    return true;
}

// An access folds whatever it can. A sum, which is `value` itself, folds only what nothing else needs.
Selection::Terms Selection::match_terms(Value value, int64_t displacement, bool for_access) const {
    const auto folds = [&](Value term, Op op) {
        if (ir_[term].op != op) return false;
        // The other users of an element's address are mostly accesses, which fold it too.
        if (!for_access)
            return term == value || is_private(term, op) ||
                   (ir_[value].type == Type::ByRef && selector_.is_in_current_block(term) &&
                    !selector_.is_needed(term));
        // A sum from outside the loop takes one register, where its terms would take two.
        return !selector_.feeds_phi(term) && (op != Op::Add || selector_.is_in_current_loop(term));
    };
    const auto scale_of = [&](Value term) -> uint8_t {
        const bool is_shift = folds(term, Op::Shl);
        const int64_t constant = is_shift || folds(term, Op::Mul) ? immediate(right(term)).value_or(0) : 0;
        if (is_shift) return constant >= 1 && constant <= 3 ? 1 << constant : 1;
        return constant == 2 || constant == 4 || constant == 8 ? constant : 1;
    };

    Terms terms{.base = value, .displacement = displacement};
    if (!for_access && is_displacement(immediate(right(value)).value_or(INT32_MAX))) {
        terms = {.base = left(value), .displacement = *immediate(right(value))};
    }
    while (take_constant(terms.base, 1, terms, for_access)) {
    }
    if (folds(terms.base, Op::Add) && (terms.base == value || !immediate(right(terms.base)))) {
        terms.index = right(terms.base);
        terms.base = left(terms.base);
        if (scale_of(terms.base) > scale_of(terms.index)) std::swap(terms.base, terms.index);
        while (take_constant(terms.base, 1, terms, for_access) || take_constant(terms.index, 1, terms, for_access)) {
        }
    } else if (!for_access && scale_of(terms.base) > 1) {
        terms.index = std::exchange(terms.base, Value::None);
    } else {
        return terms;
    }
    terms.scale = scale_of(terms.index);
    if (terms.scale > 1) terms.index = left(terms.index);
    while (take_constant(terms.index, terms.scale, terms, for_access)) {
    }
    return terms;
}

mir::MemoryOperand Selection::operand_for(Terms terms) {
    using Anchor = mir::Address::Anchor;

    mir::MemoryOperand memory{{.scale = terms.scale, .displacement = int32_t(terms.displacement)}};
    mir::Address& address = memory.address;
    const Inst& base = ir_[terms.base];
    const bool has_index = terms.index != Value::None;
    if (base.op == Op::SlotAddress && is_displacement(base.slot_offset())) {
        address.anchor = Anchor::Slot;
        address.slot = base.slot();
        address.displacement += base.slot_offset();
    } else if (base.op == Op::Address && !has_index && base.symbol()->kind != SymbolKind::External &&
               is_displacement(base.number)) {
        address.anchor = Anchor::Symbol;
        address.symbol = base.symbol();
        address.displacement += int32_t(base.number);
    } else if (terms.base != Value::None) {
        memory.base = use(terms.base);
    }
    if (has_index) memory.index = use(terms.index);
    return memory;
}

// Of a Load, a Store or an atomic.
mir::MemoryOperand Selection::address_of(Value access) {
    const int64_t offset = ir_[access].number;
    if (!is_displacement(offset)) return operand_for({left(access), ir_.constant(Type::I64, offset)});
    const Terms terms = match_terms(left(access), offset, true);
    const bool has_barrier = ir_[access].op == Op::Store && selector_.needs_barrier(access);
    if (ir_[terms.base].op != Op::ThreadLocal || terms.index != Value::None || has_barrier ||
        !has_fixed_thread_offsets(abi_, ir_))
        return operand_for(terms);
    return {{.anchor = mir::Address::Anchor::ThreadSymbol,
             .displacement = int32_t(terms.displacement),
             .symbol = ir_[terms.base].symbol()}};
}

// Whether the value is a load of its full width that can be a memory operand.
bool Selection::can_read_in_place(Value value) const {
    return selector_.can_fold_load(value) && !is_small(ir_[value].access());
}

void Selection::select_callee(InstrBuilder call, Value code) {
    can_read_in_place(code) ? call.memory(address_of(code)) : call.use(selector_.use_once(code));
}

void Selection::select_load(Value value) {
    const Access access = ir_[value].access();
    emit(is_small(access) ? extension_from(access) : move_for(access), size(value))
        .def(result(value))
        .memory(address_of(value));
}

void Selection::select_store(Value store) {
    if (selector_.needs_barrier(store)) return select_barrier(store);
    const Access access = ir_[store].access();
    const uint32_t bytes = size_of(access);
    Value stored = right(store);
    const bool may_update = selector_.has_one_use(stored);
    if (ir_[stored].op == Op::Extend && size_of(ir_[stored].access()) >= bytes) stored = left(stored);
    if (may_update && select_update(store, stored)) return;

    const auto bits = ir_.constant_bits(stored);
    if (bits && llvm::isInt<32>(*bits) && !is_vector(type_of(access)))
        emit(Mnemonic::Mov, bytes).memory(address_of(store)).immediate(llvm::SignExtend64(*bits, bytes * 8));
    else if (bytes >= 4 && is_lowest_lane(stored))
        emit(is_vector(type_of(access)) ? move_for(access) : Mnemonic::MovScalar, bytes)
            .memory(address_of(store))
            .use(use(left(stored)));
    else
        emit(move_for(access), bytes).memory(address_of(store)).use(use(stored));
}

// Read, modify and write in one instruction.
bool Selection::select_update(Value store, Value stored) {
    constexpr std::pair<Op, Mnemonic> kUpdates[] = {{Op::Add, Mnemonic::Add},
                                                    {Op::Sub, Mnemonic::Sub},
                                                    {Op::And, Mnemonic::And},
                                                    {Op::Or, Mnemonic::Or},
                                                    {Op::Xor, Mnemonic::Xor}};
    const Op op = ir_[stored].op;
    const auto* update = std::ranges::find(kUpdates, op, &std::pair<Op, Mnemonic>::first);
    if (update == std::end(kUpdates) || !is_private(stored, op) || is_float(ir_[stored].type)) return false;

    const uint32_t bytes = size_of(ir_[store].access());
    const auto is_old_value = [&](Value load) {
        return selector_.can_fold_load(load) && left(load) == left(store) && ir_[load].number == ir_[store].number &&
               size_of(ir_[load].access()) == bytes;
    };
    Value change = right(stored);
    if (!is_old_value(left(stored))) {
        if (op == Op::Sub || !is_old_value(change)) return false;
        change = left(stored);
    }
    InstrBuilder instr = emit(update->second, bytes).memory(address_of(store));
    const auto constant = immediate(change);
    constant ? instr.immediate(llvm::SignExtend64(*constant, bytes * 8)) : instr.use(use(change));
    return true;
}

void Selection::select_barrier(Value store) {
    const mir::MemoryOperand field = address_of(store);
    const bool is_in_heap = selector_.stores_into_heap(store);
    const RegSet clobbered = bit(abi_.integer_arguments[0]) | bit(r10) | bit(r11);
    if (selector_.is_in_frequent_block()) {
        const Destination destination = !is_in_heap                    ? Destination::Anywhere
                                        : selector_.checks_null(store) ? Destination::HeapOrNull
                                                                       : Destination::Heap;
        InstrBuilder instr = emit(Macro::StoreReference).memory(field).clobbers(clobbered);
        instr.fixed_use(use(right(store)), abi_.integer_arguments[1]).instr.condition = uint8_t(destination);
        return;
    }
    VReg address = field.base;
    if (field.address.anchor != mir::Address::Anchor::None || field.address.displacement != 0 ||
        field.index != VReg::None) {
        address = selector_.temporary(Type::ByRef);
        emit(Mnemonic::Lea).def(address).memory(field);
    }
    selector_.emit(mir::Opcode::Call)
        .direct(selector_.external(is_in_heap ? "RhpAssignRef" : "RhpCheckedAssignRef"))
        .flag(mir::kLeaf)
        .fixed_use(address, abi_.integer_arguments[0])
        .fixed_use(use(right(store)), abi_.integer_arguments[1])
        .clobbers(clobbered);
}

void Selection::select_thread_address(Value value) {
    InstrBuilder instr = emit(Macro::ThreadAddress);
    has_fixed_thread_offsets(abi_, ir_) ? instr.def(result(value)) : instr.fixed_def(result(value), rax);
    instr.instr.address.symbol = ir_[value].symbol();
}

void Selection::select_allocation(Value value) {
    InstrBuilder instr = emit(Macro::TryAllocate).early_def(result(value));
    has_fixed_thread_offsets(abi_, ir_) ? instr.early_def(selector_.temporary(Type::I64)) : instr.clobbers(bit(rax));
    const std::optional<int32_t> bytes = immediate(left(value));
    instr.instr.address = {.displacement = bytes.value_or(0), .symbol = ir_[value].symbol()};
    instr.instr.immediate = ir_[value].number;
    for (const Value operand : ir_.operands(value).drop_front(bytes ? 1 : 0)) instr.use(use(operand));
}

void Selection::select_atomic(Value value) {
    const Access access = ir_[value].access();
    const uint32_t bytes = size_of(access);
    const VReg old = is_small(access) ? selector_.temporary(Type::I32) : result(value);
    if (ir_[value].op == Op::CompareExchange)
        emit(Mnemonic::LockCmpxchg, bytes)
            .fixed_def(old, rax)
            .fixed_use(use(ir_.operand(value, 2)), rax)
            .memory(address_of(value))
            .use(use(right(value)));
    else
        emit(ir_[value].op == Op::Exchange ? Mnemonic::Xchg : Mnemonic::LockXadd, bytes)
            .def(old)
            .tied(use(right(value)))
            .memory(address_of(value));
    if (is_small(access)) emit(extension_from(access), 4).def(result(value)).use(old);
}

} // namespace aotc::x64
