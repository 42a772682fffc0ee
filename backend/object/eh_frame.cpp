#include "backend/object/eh_frame.h"

#include "frontend/errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>

#include <map>

namespace aotc {

namespace {

using namespace llvm::dwarf;

constexpr int32_t kSlotSize = 8;
constexpr uint8_t kPointerEncoding = DW_EH_PE_pcrel | DW_EH_PE_sdata4;
constexpr uint32_t kInlineOperandLimit = 64; // some opcodes carry six bits of operand

void close_record(Chunk& out, uint32_t start) {
    static_assert(DW_CFA_nop == 0);
    out.pad_to(4);
    out.close_length(start);
}

// The rule for the canonical frame address, kept so that a step can say only what changes.
struct CfaRule {
    uint8_t reg;
    int32_t offset;
};

void write_cie(Chunk& out, FrameBasis basis, llvm::ArrayRef<uint8_t> first_steps) {
    uint32_t start = out.open_length();
    out.u32(0); // marks a CIE
    out.u8(1);  // version
    out.c_string("zLR");
    out.u8(basis.code_unit);
    out.sleb128(-kSlotSize); // data alignment
    out.u8(basis.return_address);
    out.append(std::array<uint8_t, 3>{2, kPointerEncoding, kPointerEncoding});
    out.append(std::array<uint8_t, 3>{DW_CFA_def_cfa, basis.stack_pointer, basis.pushed_by_call});
    if (basis.pushed_by_call != 0) out.append(std::array{uint8_t(DW_CFA_offset | basis.return_address), uint8_t(1)});
    out.append(first_steps);
    close_record(out, start);
}

void advance(Chunk& out, uint32_t distance) {
    if (distance == 0) return;
    if (distance < kInlineOperandLimit) return out.u8(uint8_t(DW_CFA_advance_loc | distance));
    unsigned width = distance <= UINT8_MAX ? 1 : distance <= UINT16_MAX ? 2 : 4;
    out.u8(width == 1 ? DW_CFA_advance_loc1 : width == 2 ? DW_CFA_advance_loc2 : DW_CFA_advance_loc4);
    out.integer(distance, width);
}

void change_cfa(Chunk& out, CfaRule from, CfaRule to) {
    require(to.offset >= 0, "the frame address lies below its register");
    bool new_register = to.reg != from.reg;
    bool new_offset = to.offset != from.offset;
    if (!new_register && !new_offset) return;
    out.u8(!new_register ? DW_CFA_def_cfa_offset : !new_offset ? DW_CFA_def_cfa_register : DW_CFA_def_cfa);
    if (new_register) out.uleb128(to.reg);
    if (new_offset) out.uleb128(uint32_t(to.offset));
}

void name_register(Chunk& out, uint8_t opcode, uint8_t extended_opcode, uint8_t reg) {
    if (reg < kInlineOperandLimit) return out.u8(opcode | reg);
    out.u8(extended_opcode);
    out.uleb128(reg);
}

void write_steps(Chunk& out, FrameBasis basis, uint32_t position, llvm::ArrayRef<UnwindStep> steps) {
    // The remembered ones, then the current one.
    std::vector<CfaRule> rules{{basis.stack_pointer, basis.pushed_by_call}};
    for (const UnwindStep& step : steps) {
        require(step.offset >= position, "unwind steps are out of order");
        advance(out, (step.offset - position) / basis.code_unit);
        position = step.offset;
        switch (step.kind) {
        case UnwindStep::Kind::Cfa:
            change_cfa(out, rules.back(), {step.reg, step.value});
            rules.back() = {step.reg, step.value};
            break;
        case UnwindStep::Kind::Saved:
            require(step.value < 0 && step.value % kSlotSize == 0, "a register is saved outside the frame's slots");
            name_register(out, DW_CFA_offset, DW_CFA_offset_extended, step.reg);
            out.uleb128(uint32_t(step.value / -kSlotSize));
            break;
        case UnwindStep::Kind::Restored: name_register(out, DW_CFA_restore, DW_CFA_restore_extended, step.reg); break;
        case UnwindStep::Kind::RememberState:
            out.u8(DW_CFA_remember_state);
            rules.push_back(rules.back());
            break;
        case UnwindStep::Kind::RestoreState:
            require(rules.size() > 1, "an unwind state is restored that was not remembered");
            out.u8(DW_CFA_restore_state);
            rules.pop_back();
            break;
        }
    }
}

} // namespace

Chunk encode_eh_frame(FrameBasis basis, ObjectFile& object) {
    Chunk out;
    std::map<std::vector<uint8_t>, uint32_t> cies; // by their steps
    for (const ObjectFile::Frame& frame : object.frames()) {
        // Registers that count as saved from the first instruction on are described once for all such frames.
        const llvm::ArrayRef<UnwindStep> steps = frame.part->unwind;
        const auto shared = steps.take_while([&](const UnwindStep& step) {
            return step.offset == frame.part->start && step.kind == UnwindStep::Kind::Saved;
        });
        Chunk first;
        write_steps(first, basis, frame.part->start, shared);
        const auto [cie, is_new] = cies.try_emplace({first.bytes.begin(), first.bytes.end()}, out.size());
        if (is_new) write_cie(out, basis, cie->first);

        uint32_t start = out.open_length();
        out.u32(start - cie->second); // the distance back to the CIE
        out.relative(object.label_at(frame.method + frame.part->start));
        out.u32(frame.part->end - frame.part->start);
        out.u8(4); // the size of the LSDA pointer
        out.relative(object.label_at(frame.info));
        write_steps(out, basis, frame.part->start, steps.drop_front(shared.size()));
        close_record(out, start);
    }
    return out;
}

} // namespace aotc
