// Operands, moves, and the instructions that all targets have.
#include "backend/x64/encoder.h"

#include "frontend/errors.h"
#include "frontend/runtime/symbol.h"
#include "opt/ir/vectors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace aotc::x64 {

using mir::Opcode;
using mir::Operand;

uint32_t Encoder::encode(const mir::MachineBlock& block, const Instr& instr, bool flags_live) {
    const uint32_t before = as_.count;
    if (instr.opcode < Opcode::FirstOfTarget)
        encode_shared(block, instr, flags_live);
    else if (instr.opcode < opcode(Mnemonic::Count))
        as_.emit(Mnemonic(uint16_t(instr.opcode) - uint16_t(Opcode::FirstOfTarget)), instr.size, arguments(instr));
    else if (instr.opcode >= opcode(Macro::Count))
        as_.emit(NamedForm{uint32_t(instr.opcode) - uint32_t(opcode(Macro::Count))}, arguments(instr));
    else
        expand(Macro(uint16_t(instr.opcode) - uint16_t(opcode(Mnemonic::Count))), instr);
    return as_.count - before;
}

void Encoder::begin_block(const mir::MachineBlock& block) {
    as_.forget_flags();
    if (!block.is_entry()) assume_frame(block.has_frame);
}

uint32_t Encoder::branch(const Instr&, uint8_t condition, Label to) {
    const uint32_t before = as_.count;
    as_.jump_if(Cc(condition), to);
    return as_.count - before;
}

void Encoder::end_part() {
    for (const auto& path : std::exchange(rare_paths_, {})) path();
    in_funclet_ = true;
}

Memory Encoder::address_memory(const Instr& instr) {
    using Anchor = mir::Address::Anchor;

    const mir::Address& address = instr.address;
    if (address.anchor == Anchor::Constant) return {.label = code_.vector_constant(address.symbol)};
    Memory memory{.displacement = address.displacement, .symbol = address.symbol};
    if (address.anchor == Anchor::Slot) memory = slot_memory(address.slot, address.displacement);
    if (address.anchor == Anchor::ThreadSymbol) {
        memory.in_thread = true;
        memory.relocation = RelocationKind::ThreadOffset32;
    }
    memory.scale = address.scale;
    return with_registers(memory, instr);
}

Argument Encoder::argument(const Operand& operand) {
    if (mir::is_register(operand.location)) return Reg(operand.location);
    if (mir::is_spill(operand.location)) return spill_memory(operand.location);
    return pooled(function_.ir[function_[operand.vreg].constant].number);
}

Encoder::Arguments Encoder::arguments(const Instr& instr) {
    Arguments list;
    for (size_t index = 0; index <= instr.operands.size(); ++index) {
        if (int(index) == instr.memory_at) list.emplace_back(address_memory(instr));
        if (index == instr.operands.size()) break;
        const Operand& operand = instr.operands[index];
        const bool is_implied = operand.demand == Operand::Demand::Fixed || operand.demand == Operand::Demand::Tied;
        if (!is_implied && operand.role <= Operand::Role::Use) list.push_back(argument(operand));
    }
    if (instr.has(mir::kHasImmediate)) list.emplace_back(Immediate{instr.immediate});
    return list;
}

// With those that use them. Empty if none does.
std::vector<bool> Encoder::find_blocks_after_wide_vectors() const {
    if (std::ranges::count(function_.vregs, Type::V256, &mir::VRegData::type) == 0) return {};
    const auto is_wide = [&](const Instr& instr) {
        return llvm::any_of(instr.operands,
                            [&](const Operand& operand) { return function_[operand.vreg].type == Type::V256; });
    };
    std::vector<bool> follows(function_.blocks.size());
    llvm::SmallVector<mir::BlockId, 16> pending;
    for (const mir::BlockId id : function_.layout)
        if (llvm::any_of(function_.blocks[id].instrs, is_wide)) pending.push_back(id);
    while (!pending.empty()) {
        const mir::BlockId id = pending.pop_back_val();
        if (follows[id]) continue;
        follows[id] = true;
        for (const mir::Successor edge : function_.blocks[id].successors) pending.push_back(edge.to);
    }
    return follows;
}

// SSE code, which the runtime and other native code may be, is slow while any register has a used upper half. No V256
// is passed, returned or kept across a call.
void Encoder::leave_wide_registers(const mir::MachineBlock& block, const Instr& instr) {
    if (follows_wide_.empty() || !follows_wide_[&block - function_.blocks.data()]) return;
    const bool calls_native = instr.is_full_call() && !instr.has(mir::kNeverReturns) &&
                              (instr.has(mir::kEvictsReferences) ||
                               (instr.has(mir::kDirect) && instr.address.symbol->kind == SymbolKind::External));
    if (calls_native || instr.opcode == Opcode::Return) as_.emit(Mnemonic::ZeroUpper);
}

void Encoder::encode_shared(const mir::MachineBlock& block, const Instr& instr, bool flags_live) {
    leave_wide_registers(block, instr);
    switch (instr.opcode) {
    case Opcode::Enter:
        if (in_funclet_) return enter_funclet();
        return block.has_frame ? prologue() : void();
    case Opcode::BuildFrame: return prologue();
    case Opcode::Move: {
        const mir::VRegData& source = function_[instr.operands[1].vreg];
        const Argument to = argument(instr.operands[0]);
        if (instr.operands[1].location != mir::kNowhere) return move(source.type, to, argument(instr.operands[1]));
        const Inst& constant = function_.ir[source.constant];
        if (const Reg* reg = std::get_if<Reg>(&to)) return make_constant(*reg, constant, flags_live);
        return as_.emit(Mnemonic::Mov, kPointerSize, {to, Immediate{constant.number}});
    }
    case Opcode::StoreArgument:
        return move(function_[instr.operands[0].vreg].type, Memory{rsp, int32_t(instr.immediate)},
                    argument(instr.operands[0]));
    case Opcode::Call: return call(instr);
    case Opcode::Guard: return as_.jump_if(Cc(instr.condition), Label(instr.immediate));
    case Opcode::Switch: return dispatch(block, instr);
    case Opcode::LeaveCatch:
        as_.emit(Mnemonic::Lea, 8, {Reg(rax), Memory{.label = successor_label(block, 0)}});
        return leave_funclet();
    case Opcode::Return: return in_funclet_ ? leave_funclet() : has_frame_ ? epilogue(instr) : leave(instr);
    default:
        // Also keeps the return address of a call that never returns inside this part, and off the next block.
        as_.emit(Mnemonic::Int3);
        if (std::exchange(is_realigned_, false)) describe_cfa(rsp, depth_);
    }
}

// An I32 is stored with its upper half, because it may share its home with its extension to an I64.
void Encoder::move(Type type, const Argument& to, const Argument& from) {
    if (!uses_float_register(type))
        as_.emit(Mnemonic::Mov, std::holds_alternative<Reg>(to) ? size_of(type) : kPointerSize, {to, from});
    else if (type == Type::V256)
        as_.emit(Mnemonic::Movups256, 0, {to, from});
    else if (std::holds_alternative<Reg>(to) && std::holds_alternative<Reg>(from))
        as_.emit(Mnemonic::Movaps, 0, {to, from});
    else
        as_.emit(type == Type::V128 ? Mnemonic::Movups : Mnemonic::MovScalar, size_of(type), {to, from});
}

void Encoder::make_constant(Reg reg, const Inst& constant, bool flags_live) {
    if (constant.op == Op::SlotAddress) {
        as_.emit(Mnemonic::Lea, 8, {reg, slot_memory(constant.slot(), constant.slot_offset())});
    } else if (constant.op == Op::Address) {
        const bool is_external = constant.symbol()->kind == SymbolKind::External && as_.abi.has_offset_table;
        const bool is_near = !is_external && llvm::isInt<28>(constant.number);
        as_.emit(is_external ? Mnemonic::Mov : Mnemonic::Lea, 8,
                 {reg, Memory{.displacement = is_near ? int32_t(constant.number) : 0,
                              .symbol = constant.symbol(),
                              .relocation = is_external ? RelocationKind::GotRelative32 : RelocationKind::Relative32}});
        if (is_near || constant.number == 0) return;
        require(llvm::isInt<32>(constant.number), "an address is too far from its symbol");
        as_.emit(Mnemonic::Lea, 8, {reg, Memory{reg, int32_t(constant.number)}});
    } else if (constant.op == Op::VectorConst) {
        if (!is_all_ones(constant))
            return move(constant.type, reg, Memory{.label = code_.vector_constant(constant.symbol())});
        as_.emit(constant.type == Type::V256 ? Mnemonic::AllOnes256 : Mnemonic::AllOnes, 0,
                 Arguments(as_.features.avx ? 3 : 2, reg));
    } else if (reg < xmm0) {
        make_integer(reg, constant.type == Type::I32 ? uint32_t(constant.number) : constant.number, flags_live);
    } else if (constant.number == 0) {
        clear_vector(reg);
    } else {
        move(constant.type, reg, pooled(constant.number));
    }
}

void Encoder::make_integer(Reg reg, int64_t bits, bool flags_live) {
    if (bits == 0 && !flags_live)
        as_.emit(Mnemonic::Xor, 4, {reg, reg});
    else if (llvm::isUInt<32>(bits))
        as_.emit(Mnemonic::Mov, 4, {reg, Immediate{int32_t(bits)}});
    else
        as_.emit(llvm::isInt<32>(bits) ? Mnemonic::Mov : Mnemonic::MovWide, 8, {reg, Immediate{bits}});
}

void Encoder::clear_vector(Reg reg) { as_.emit(Mnemonic::Xorps, 0, Arguments(as_.features.avx ? 3 : 2, reg)); }

void Encoder::call(const Instr& instr) {
    if (instr.is_full_call() && depth_ % kStackAlignment != 0) {
        as_.emit(Mnemonic::Push, 8, {Reg(rax)});
        describe_cfa(rsp, depth_ + kPointerSize);
        is_realigned_ = true;
    }
    if (instr.has(mir::kDirect))
        as_.call(instr.address.symbol);
    else
        as_.emit(Mnemonic::Call, 8, arguments(instr));
    code_.mark_return_address();
}

// The jump has no REX.W prefix, which the runtime would take for the end of an epilogue.
void Encoder::dispatch(const mir::MachineBlock& block, const Instr& instr) {
    const SwitchTable& table = function_.ir.switch_tables[instr.immediate];
    const Label otherwise = successor_label(block, table.otherwise);
    if (table.cases.empty()) return as_.jump(otherwise);

    const auto base = Reg(instr.operands[0].location);
    const auto target = Reg(instr.operands[1].location);
    const auto index = Reg(instr.operands[2].location);
    as_.emit(Mnemonic::Cmp, 4, {index, Immediate{int64_t(table.cases.size())}});
    as_.jump_if(Cc::Ae, otherwise);
    if (instr.size == 4) as_.emit(Mnemonic::Mov, 4, {target, index});
    as_.emit(Mnemonic::Lea, 8, {base, Memory{.label = jump_table(block, table)}});
    as_.emit(Mnemonic::SignExtend32, 8,
             {target, Memory{.base = base, .index = instr.size == 4 ? target : index, .scale = 4}});
    as_.emit(Mnemonic::Add, 8, {target, base});
    as_.emit(Mnemonic::JmpRegister, 8, {target});
}

} // namespace aotc::x64
