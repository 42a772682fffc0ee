// Operands, moves, and the instructions that all targets have.
#include "backend/arm64/encoder.h"

#include "backend/arm64/immediates.h"
#include "opt/ir/vectors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace aotc::arm64 {
namespace {

using mir::Opcode;
using mir::Operand;

uint64_t bits_of(const Inst& constant) {
    return size_of(constant.type) == 4 ? uint32_t(constant.number) : constant.number;
}

} // namespace

// Each user of a test makes it anew, so a run of selects has the same comparison between them.
bool Encoder::repeats_comparison(const Instr& instr) {
    constexpr Opcode kComparisons[] = {opcode(Mnemonic::Cmp), opcode(Mnemonic::CmpImmediate),
                                       opcode(Mnemonic::FloatCmp)};
    const Instr* last = std::exchange(comparison_, nullptr);
    const auto key = [](const Instr& test) {
        return std::tuple(test.opcode, test.size, test.immediate, registers(test));
    };
    if (llvm::is_contained(kComparisons, instr.opcode)) {
        comparison_ = &instr;
        return last && key(*last) == key(instr);
    }
    const auto changes_operand = [&](const Operand& operand) {
        return operand.is_def() && llvm::is_contained(registers(*last), operand.location);
    };
    if (last && instr.has(mir::kReadsFlags) && llvm::none_of(instr.operands, changes_operand)) comparison_ = last;
    return false;
}

uint32_t Encoder::encode(const mir::MachineBlock& block, const Instr& instr, bool) {
    if (repeats_comparison(instr)) return 0;
    const uint32_t before = as_.count;
    if (instr.opcode < Opcode::FirstOfTarget)
        encode_shared(block, instr);
    else if (instr.opcode < opcode(Mnemonic::Count))
        as_.emit(Mnemonic(uint16_t(instr.opcode) - uint16_t(Opcode::FirstOfTarget)), instr.size, registers(instr),
                 instr.immediate);
    else if (instr.opcode < opcode(Macro::Count))
        expand(Macro(uint16_t(instr.opcode) - uint16_t(opcode(Mnemonic::Count))), instr);
    else
        encode_named(instr);
    return as_.count - before;
}

void Encoder::begin_block(const mir::MachineBlock& block) {
    as_.end_pair();
    comparison_ = nullptr;
    if (!block.is_entry() && !in_funclet_ && has_frame_ != block.has_frame) describe_frame(block.has_frame);
}

uint32_t Encoder::branch(const Instr& instr, uint8_t condition, Label to) {
    jump_if(Cc(condition), to, instr.operands.empty() ? kNoReg : Reg(instr.operands[0].location), instr.size);
    return 1;
}

Memory Encoder::address_memory(const Instr& instr) const {
    const mir::Address& address = instr.address;
    if (address.anchor == mir::Address::Anchor::Slot) return slot_memory(address.slot, address.displacement);
    const Memory memory{.offset = address.displacement,
                        .symbol = address.symbol,
                        .extension = Extension(instr.condition),
                        .is_scaled = address.scale > 1};
    return with_registers(memory, instr);
}

Encoder::Registers Encoder::registers(const Instr& instr) {
    Registers list;
    for (const Operand& operand : instr.operands)
        if (operand.role <= Operand::Role::Use && operand.demand == Operand::Demand::Register)
            list.push_back(Reg(operand.location));
    return list;
}

void Encoder::encode_named(const Instr& instr) {
    Registers list;
    for (const Operand& operand : instr.operands)
        if (operand.demand != Operand::Demand::Tied) list.push_back(Reg(operand.location));
    as_.emit(Named(uint16_t(instr.opcode) - uint16_t(opcode(Macro::Count))), list, instr.immediate);
}

void Encoder::encode_shared(const mir::MachineBlock& block, const Instr& instr) {
    switch (instr.opcode) {
    case Opcode::Enter:
        if (in_funclet_) return enter_funclet();
        return block.has_frame ? prologue() : void();
    case Opcode::BuildFrame: return prologue();
    case Opcode::Move: return move(instr.operands[0], instr.operands[1]);
    case Opcode::StoreArgument:
        return spill(function_[instr.operands[0].vreg].type, Reg(instr.operands[0].location), {sp, instr.immediate});
    case Opcode::Call: return call(instr);
    case Opcode::Guard: branch(instr, instr.condition, Label(instr.immediate)); return;
    case Opcode::Switch: return dispatch(block, instr);
    case Opcode::LeaveCatch: as_.branch(address_form(x0), successor_label(block, 0)); return leave_funclet();
    case Opcode::Return: return in_funclet_ ? leave_funclet() : epilogue(instr);
    default:
        // Also keeps the return address of a call that never returns inside this part, and off the next block.
        as_.emit(Mnemonic::Break);
        if (std::exchange(has_pushed_, false)) code_.unwind(UnwindStep::Kind::RestoreState, 0, 0);
    }
}

void Encoder::move(const Operand& to, const Operand& from) {
    const mir::VRegData& source = function_[from.vreg];
    const auto into = Reg(to.location);
    if (from.location == mir::kNowhere)
        return mir::is_register(to.location) ? make_constant(into, source.constant)
                                             : store_constant(source.constant, spill_memory(to.location));
    const auto reg = Reg(from.location);
    if (mir::is_spill(from.location))
        as_.load(transfer_of(access_of(source.type)), into, spill_memory(from.location));
    else if (mir::is_spill(to.location))
        spill(source.type, reg, spill_memory(to.location));
    else if (is_vector(reg))
        as_.emit(Mnemonic::VectorOr, 8, {into, reg, reg});
    else
        as_.emit(Mnemonic::Mov, size_of(source.type), {into, reg});
}

// An I32 is stored with its upper half, because it may share its home with its extension to an I64.
void Encoder::spill(Type type, Reg from, const Memory& into) {
    as_.store(type == Type::I32 ? Transfer::Long : transfer_of(access_of(type)), from, into);
}

void Encoder::store_constant(Value value, Memory into) {
    const std::optional<VectorBytes> bytes = constant_bytes(function_.ir, value);
    for (size_t word = 0; word < (bytes ? bytes->size() / kPointerSize : 1); ++word, into.offset += kPointerSize) {
        const uint64_t bits = bytes ? lane_bits(*bytes, Lane::U64, word) : bits_of(function_.ir[value]);
        if (bits != 0) as_.make_integer(x17, bits);
        as_.store(Transfer::Long, bits != 0 ? x17 : zr, into);
    }
}

void Encoder::make_constant(Reg reg, Value value) {
    const Inst& constant = function_.ir[value];
    if (constant.op == Op::SlotAddress)
        as_.add(reg, frame_.base, slot_memory(constant.slot(), constant.slot_offset()).offset);
    else if (constant.op == Op::Address)
        as_.make_address(reg, constant.symbol(), constant.number);
    else if (constant.op == Op::VectorConst)
        make_vector(reg, value);
    else if (is_vector(reg))
        make_float(reg, bits_of(constant), size_of(constant.type));
    else
        as_.make_integer(reg, bits_of(constant));
}

void Encoder::make_float(Reg reg, uint64_t bits, uint32_t size) {
    if (bits == 0) return as_.emit(Mnemonic::VectorZero, 8, reg);
    if (const auto immediate = float_immediate(bits, size))
        return as_.emit(Mnemonic::FloatMovImmediate, size, reg, *immediate);
    if (size == 8 && as_.make_pattern(reg, bits)) return;
    if (std::countr_zero(bits) < int(size * 8 - 16)) return as_.branch(literal_form(reg, size), code_.constant(bits));
    as_.make_integer(x16, bits);
    as_.emit(Mnemonic::BitsToFloat, size, {reg, x16});
}

void Encoder::make_vector(Reg reg, Value constant) {
    const VectorBytes bytes = *constant_bytes(function_.ir, constant);
    const uint64_t lower = lane_bits(bytes, Lane::U64, 0);
    if (lower != lane_bits(bytes, Lane::U64, 1) || !as_.make_pattern(reg, lower))
        as_.branch(literal_form(reg, bytes.size()), code_.vector_constant(function_.ir[constant].symbol()));
}

void Encoder::call(const Instr& instr) {
    if (instr.address.anchor == mir::Address::Anchor::ThreadSymbol) return call_thread_descriptor(instr.address.symbol);
    if (!in_funclet_ && !(has_frame_ && (frame_.saved & bit(lr)))) {
        code_.unwind(UnwindStep::Kind::RememberState, 0, 0);
        push_return_address();
        has_pushed_ = true;
    }
    if (instr.has(mir::kDirect)) {
        as_.relocate(RelocationKind::Branch26, instr.address.symbol);
        as_.emit(Mnemonic::Call);
    } else {
        as_.emit(Mnemonic::CallRegister, 8, registers(instr));
    }
    code_.mark_return_address();
}

void Encoder::dispatch(const mir::MachineBlock& block, const Instr& instr) {
    const SwitchTable& table = function_.ir.switch_tables[instr.immediate];
    const Label otherwise = successor_label(block, table.otherwise);
    if (table.cases.empty()) return jump(otherwise);

    const auto index = Reg(instr.operands[0].location);
    if (const auto count = arithmetic_immediate(table.cases.size())) {
        as_.emit(Mnemonic::CmpImmediate, 4, index, *count);
    } else {
        as_.make_integer(x16, table.cases.size());
        as_.emit(Mnemonic::Cmp, 4, {index, x16});
    }
    jump_if(Cc::Hs, otherwise);
    as_.branch(address_form(x16), jump_table(block, table));
    as_.load(Transfer::SignedWord, x17, {.base = x16, .index = index, .extension = Extension::Uxtw, .is_scaled = true});
    as_.emit(Mnemonic::Add, 8, {x16, x16, x17});
    as_.emit(Mnemonic::JumpRegister, 8, Reg(x16));
}

} // namespace aotc::arm64
