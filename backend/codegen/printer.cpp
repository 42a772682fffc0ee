// Prints the machine IR, for the report of a failed check. A target's instructions appear as their numbers.
#include "backend/codegen/stages.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/raw_ostream.h>

namespace aotc::mir {
namespace {

constexpr std::string_view kOpcodes[] = {
    "enter", "build_frame", "move",      "retype", "keep_alive", "statement", "store_argument", "call",
    "guard", "jump",        "enter_try", "branch", "switch",     "return",    "leave_catch",    "unreachable"};
static_assert(std::size(kOpcodes) == size_t(Opcode::FirstOfTarget));

std::string place(const MachineFunction& function, Location location) {
    if (location == kNowhere) return "constant";
    if (is_register(location)) return llvm::formatv("r{0}", location);
    return llvm::formatv("s{0}[{1}]", location - kRegisterLimit, function.spill(location).offset);
}

void print(const MachineFunction& function, const Operand& operand, llvm::raw_ostream& out) {
    out << llvm::formatv(" v{0}{1}:{2}{3}", index_of(operand.vreg), is_gc(function[operand.vreg].type) ? "*" : "",
                         place(function, operand.location), operand.is_def() ? " =" : "");
}

void print_roots(const MachineFunction& function, uint32_t roots, llvm::raw_ostream& out) {
    if (roots == kNone) return;
    out << "  ; roots:";
    for (const Root root : function.root_sets[roots]) out << ' ' << place(function, root.location);
}

} // namespace

std::string to_string(const MachineFunction& function) {
    std::string text;
    llvm::raw_string_ostream out(text);
    for (const auto [id, block] : llvm::enumerate(function.blocks)) {
        out << llvm::formatv("b{0}: weight {1}, region {2}, from", id, block.weight.per_call(), index_of(block.region));
        for (const BlockId from : block.predecessors) out << " b" << from;
        for (const Phi& phi : block.phis) {
            print(function, phi.result, out << "\n     phi");
            for (const VReg input : phi.inputs) out << " v" << index_of(input);
        }
        for (const auto [position, instr] : llvm::enumerate(block.instrs)) {
            const auto opcode = size_t(instr.opcode);
            out << llvm::formatv("\n{0,4} ", position);
            opcode < std::size(kOpcodes) ? out << kOpcodes[opcode] : out << '#' << opcode - std::size(kOpcodes);
            for (const Operand& operand : instr.operands) print(function, operand, out);
            print_roots(function, instr.has(kSafepoint) ? instr.roots_after : instr.roots_before, out);
        }
        for (const Successor edge : block.successors) out << " b" << edge.to;
        out << '\n';
    }
    return text;
}

} // namespace aotc::mir
