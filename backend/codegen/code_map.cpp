// An instruction of unknown origin goes with its neighbours: a move with the instruction that it serves, the start of a
// block with the first known one in it, and anything else with what comes before.
#include "backend/codegen/code_map.h"

#include "backend/codegen/mir.h"

namespace aotc::mir {

using Kind = CodeMap::Mark::Kind;

void CodeMapper::begin_block(const MachineBlock& block) {
    if (marks_.empty()) return mark(Kind::Prologue, nullptr);
    for (const Instr& instr : block.instrs) {
        if (const Inst* origin = origin_of(instr)) return mark(Kind::Target, origin);
        if (instr.has(kNeverReturns) && instr.origin == Value::None) return mark(Kind::Shared, nullptr);
    }
    mark(Kind::Target, nullptr);
}

void CodeMapper::begin_instr(const Instr& instr, const Instr& reader) {
    const Inst* origin = origin_of(reader);
    if (instr.opcode == Opcode::Statement) return mark(origin ? Kind::Statement : Kind::Body, origin);
    if (!origin || reader.opcode == Opcode::Statement) return;
    const CodeMap::Mark& last = marks_.back().second;
    if (last.kind == Kind::Prologue || last.frame != origin->frame || last.il_offset != origin->il_offset)
        mark(Kind::Plain, origin);
}

CodeMap CodeMapper::finish(uint32_t end) const {
    const Function& ir = function_.ir;
    CodeMap map{.is_debuggable = ir.is_debuggable, .frames = {ir.frames.begin(), ir.frames.end()}};
    for (auto [position, mark] : marks_) {
        mark.start = buffer_.offset(position);
        if (mark.start == end) break;
        if (!map.marks.empty() && map.marks.back().start == mark.start) {
            if (mark.kind == Kind::Plain && map.marks.back().kind == Kind::Target) mark.kind = Kind::Target;
            map.marks.pop_back();
        }
        map.marks.push_back(mark);
    }
    for (const auto& [number, slot] : variable_slots(ir))
        map.variables.push_back({number, function_.frame.offset_of(slot)});
    return map;
}

void CodeMapper::mark(Kind kind, const Inst* origin) {
    CodeMap::Mark made = marks_.empty() ? CodeMap::Mark{} : marks_.back().second;
    made.kind = kind;
    if (origin) {
        made.frame = origin->frame;
        made.il_offset = origin->il_offset;
    }
    marks_.emplace_back(buffer_.here(), made);
}

const Inst* CodeMapper::origin_of(const Instr& instr) const {
    const Inst& origin = function_.ir[instr.origin];
    return origin.il_offset == kNoIlOffset ? nullptr : &origin;
}

std::vector<std::pair<uint32_t, Slot>> variable_slots(const Function& ir) {
    std::vector<std::pair<uint32_t, Slot>> slots;
    if (!ir.is_debuggable) return slots;
    for (const Value value : ir[Function::kEntry].insts)
        if (ir[value].op == Op::Variable) slots.emplace_back(ir[value].number, ir[ir.operand(value, 0)].slot());
    return slots;
}

} // namespace aotc::mir
