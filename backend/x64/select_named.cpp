// Selects an instruction by its name. LLVM's description says whether it overwrites an operand, and whether its last
// source may be in memory.
#include "backend/x64/assembler.h"
#include "backend/x64/select_vectors.h"
#include "frontend/errors.h"
#include "frontend/runtime/symbol.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringMap.h>

namespace aotc::x64 {
namespace {

// A search tries dozens of spellings, and a program asks for few forms many times.
std::optional<NamedForm> known_form(const std::string& name, uint32_t size, Features features, std::string_view shape) {
    thread_local llvm::StringMap<std::optional<NamedForm>> forms;
    const llvm::SmallString<32> key{name, !features.avx ? " " : size == size_of(Type::V256) ? " Y" : " V", shape};
    const auto [entry, is_new] = forms.try_emplace(key);
    if (is_new) entry->second = find_named_form(name, size, features, shape);
    return entry->second;
}

NamedForm form_of(const std::string& name, uint32_t size, Features features, std::string_view shape) {
    const std::optional<NamedForm> form = known_form(name, size, features, shape);
    if (!form) bug("x64 has no " + name + " with the operands " + std::string(shape));
    return *form;
}

bool commutes(llvm::StringRef name) {
    constexpr llvm::StringLiteral kStarts[] = {"PADD", "PMUL", "PMIN", "PMAX", "PAVG", "PCMPEQ", "POR",
                                               "PXOR", "ADDP", "MULP", "ANDP", "ORP",  "XORP"};
    return name == "PAND" || llvm::any_of(kStarts, [&](llvm::StringRef start) { return name.starts_with(start); });
}

} // namespace

// Without AVX an operand in memory must be aligned. From memory, INSERTPS takes one float and not a vector.
bool Selection::Vectors::can_read(Value value, std::string_view name) const {
    if (name == "INSERTPS") return false;
    if (ir_[value].op == Op::VectorConst) return !s_.selector_.is_in_loop() && !is_all_ones(ir_[value]);
    if (is_integer(ir_[value].type) && name.starts_with("MOV"))
        return (inst_.op == Op::SetLane || inst_.op == Op::Broadcast) && s_.can_read_in_place(value);
    const bool is_whole = is_vector(ir_[value].type) || name.find("BROADCAST") != std::string_view::npos;
    return may_read_ && s_.features_.avx && is_whole && s_.can_read_in_place(value);
}

mir::VReg Selection::Vectors::instruction(const std::string& name, uint32_t size, Type result, Inputs inputs,
                                          Immediate immediate) {
    // Without AVX a blend finds its mask in xmm0.
    const bool has_implied_mask = !s_.features_.avx && name.find("BLENDV") != std::string::npos;
    const Inputs sources = inputs.drop_back(has_implied_mask);
    const auto find = [&](bool reads) -> std::optional<NamedForm> {
        const std::string shape = std::string(result != Type::Void, 'r') + std::string(sources.size() - 1, 'r') +
                                  (reads ? "m" : "r") + (immediate ? "i" : "");
        return reads ? known_form(name, size, s_.features_, shape) : form_of(name, size, s_.features_, shape);
    };
    const std::optional<NamedForm> reading = can_read(sources.back().value, name) ? find(true) : std::nullopt;
    const NamedForm form = reading ? *reading : *find(false);

    const VReg made = result == Type::Void ? VReg::None : s_.selector_.temporary(result);
    InstrBuilder instr = s_.selector_.emit(opcode(form));
    if (made != VReg::None) instr.def(made);
    for (const auto [index, source] : llvm::enumerate(sources.drop_back(reading.has_value())))
        index == 0 && form.is_tied ? instr.tied(in_register(source)) : instr.use(in_register(source));
    if (const Inst& last = ir_[sources.back().value]; reading && last.op == Op::VectorConst)
        instr.memory({{.anchor = mir::Address::Anchor::Constant, .symbol = last.symbol()}});
    else if (reading)
        instr.memory(s_.address_of(sources.back().value));
    if (form.is_tied && !reading && commutes(name)) instr.flag(mir::kCommutes);
    if (has_implied_mask) instr.fixed_use(in_register(inputs.back()), xmm0);
    if (immediate) instr.immediate(*immediate);
    last_ = &instr.instr;
    return made;
}

void Selection::Vectors::select_machine() {
    const llvm::ArrayRef<Value> operands = ir_.operands(value_);
    may_read_ = llvm::count(operands, operands.back()) == 1;
    instruction(inst_.symbol()->external_name, size_of(type_), inst_.type, llvm::to_vector_of<Input>(operands),
                inst_.detail ? Immediate(inst_.number) : std::nullopt);
}

// An instruction with a result has its memory operand last, and one without has it first.
void Selection::Vectors::select_access() {
    const std::string& name = inst_.symbol()->external_name;
    const llvm::ArrayRef<Value> operands = ir_.operands(value_);
    const auto emit = [&](const std::string& shape) {
        return s_.selector_.emit(opcode(form_of(name, size_of(type_), s_.features_, shape)));
    };
    if (inst_.detail) return select_gather(name, size_of(type_));
    if (operands.empty()) return void(emit(""));
    if (name.starts_with("DIV")) {
        emit("r")
            .fixed_def(s_.result(value_), rax)
            .fixed_use(s_.use(a_), rax)
            .fixed_use(s_.use(b_), rdx)
            .use(s_.use(operands[2]))
            .clobbers(bit(rdx));
    } else if (name.starts_with("MASKMOVDQU")) {
        emit("rr").fixed_use(s_.use(a_), rdi).use(s_.use(b_)).use(s_.use(operands[2]));
    } else if (inst_.type != Type::Void) {
        emit("rrm").def(s_.result(value_)).use(s_.use(b_)).memory({.base = s_.use(a_)});
    } else {
        InstrBuilder instr = emit("m" + std::string(operands.size() - 1, 'r')).memory({.base = s_.use(a_)});
        for (const Value operand : operands.drop_front()) instr.use(s_.use(operand));
    }
}

// The result, the mask and the indices need three different registers, of which the first two are overwritten.
void Selection::Vectors::select_gather(const std::string& name, uint32_t size) {
    const NamedForm form = form_of(name, size, s_.features_, "rrrmr");
    InstrBuilder instr = s_.emit(Macro::Gather, size_of(ir_[b_].type))
                             .fixed_def(s_.result(value_), xmm0)
                             .fixed_use(s_.use(ir_.operand(value_, 2)), xmm0)
                             .fixed_use(s_.use(ir_.operand(value_, 3)), xmm1)
                             .clobbers(bit(xmm1))
                             .memory({{.scale = uint8_t(inst_.number)}, s_.use(a_), s_.use(b_)});
    instr.instr.immediate = form.opcode;
}

} // namespace aotc::x64
