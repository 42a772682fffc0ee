#include "opt/ir/printer.h"

#include "frontend/runtime/symbol.h"
#include "frontend/types/type_system.h"
#include "opt/ir/notation.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

namespace aotc {
namespace {

using namespace notation;

static_assert(std::size(kSymbolKinds) == size_t(SymbolKind::ProfileTable) + 1);

template <typename Enum> std::string_view word(std::span<const std::string_view> words, Enum value) {
    return size_t(value) < words.size() ? words[size_t(value)] : "?";
}

// The shortest digits that read back as the same number, never those of an integer.
template <typename Float> std::string decimal(Float number) {
    std::array<char, 32> buffer{};
    const std::string text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), number).ptr);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

class Printer {
public:
    Printer(llvm::raw_ostream& out, const Function& function) : out_(out), function_(function) {}

    void print_function();
    void print_inst(Value value);

private:
    size_t print_header();
    void print_declarations();
    void print_block(Block block, size_t skipped);
    void print_mnemonic(const Inst& inst);
    void print_subject(const Inst& inst);
    void print_operands(Value value);
    void print_number(const Inst& inst);
    void print_successors(Block block);
    void print_value(Value value);
    void print_constant(const Inst& inst);
    void print_symbol(const Symbol& symbol);
    void print_quoted(std::string_view text);
    void print_offset(int64_t offset);

    llvm::raw_ostream& out_;
    const Function& function_;
};

void Printer::print_function() {
    const size_t parameters = print_header();
    print_declarations();
    std::vector<Block> order = function_.reverse_post_order();
    SideTable<Block, bool> is_reachable(function_.block_limit());
    for (const Block block : order) is_reachable[block] = true;
    for (const Block block : function_.all_blocks())
        if (!is_reachable[block] && !function_[block].insts.empty()) order.push_back(block);
    for (const Block block : order) print_block(block, block == Function::kEntry ? parameters : 0);
    out_ << "}\n";
}

// Returns how many Params of the entry block it has shown.
size_t Printer::print_header() {
    out_ << "func ";
    print_quoted(function_.method != nullptr ? function_.method->full_name() : "");
    out_ << '(';
    const auto& entry = function_[Function::kEntry].insts;
    size_t shown = 0;
    for (const auto [index, type] : llvm::enumerate(function_.parameters)) {
        if (index > 0) out_ << ", ";
        const bool has_param = shown == index && index < entry.size() && function_[entry[index]].op == Op::Param;
        if (has_param) out_ << 'v' << index_of(entry[shown++]) << ": ";
        out_ << word(kTypes, type);
        if (has_param && (function_[entry[index]].flags & kNotNull)) out_ << " not_null";
    }
    out_ << ')';
    for (const auto [index, type] : llvm::enumerate(function_.results))
        out_ << (index == 0 ? " -> " : ", ") << word(kTypes, type);
    out_ << " {\n";
    return shown;
}

void Printer::print_declarations() {
    for (const auto [index, slot] : llvm::enumerate(function_.slots)) {
        out_ << "  slot s" << index << " size " << slot.size << " align " << slot.alignment;
        for (const GcWord gc_word : slot.gc_words) out_ << ' ' << word(kTypes, gc_word.type) << ' ' << gc_word.offset;
        out_ << (slot.pins ? " pins\n" : "\n");
    }
    for (size_t index = 1; index < function_.regions.size(); ++index) {
        const RegionData& region = function_.regions[index];
        out_ << "  region r" << index << ' ' << word(kRegionKinds, region.kind);
        if (region.parent != Region::None) out_ << " in r" << index_of(region.parent);
        out_ << '\n';
    }
}

void Printer::print_block(Block block, size_t skipped) {
    const BlockData& data = function_[block];
    out_ << 'b' << index_of(block);
    if (data.region != Region::None) out_ << " in r" << index_of(data.region);
    out_ << ':';
    for (const auto [index, from] : llvm::enumerate(data.predecessors))
        out_ << (index == 0 ? "  ; from b" : ", b") << index_of(from);
    out_ << '\n';
    for (const Value value : llvm::drop_begin(data.insts, skipped)) {
        if (function_[value].is_gone()) continue;
        out_ << "  ";
        print_inst(value);
        out_ << '\n';
    }
}

void Printer::print_inst(Value value) {
    const Inst& inst = function_[value];
    if (inst.has(effect::Floats)) return print_value(value);
    if (inst.type != Type::Void) out_ << 'v' << index_of(value) << " = ";
    print_mnemonic(inst);
    if (!is_access(inst.op)) print_subject(inst);
    print_operands(value);
    if (is_access(inst.op))
        print_subject(inst);
    else
        print_number(inst);
    if (inst.has(effect::Terminates)) print_successors(inst.block);
}

void Printer::print_mnemonic(const Inst& inst) {
    out_ << info(inst.op).name;
    if (!details(inst.op).empty()) out_ << '.' << word(details(inst.op), inst.detail);
    if (inst.type != implied_type(inst.op, inst.detail)) out_ << '.' << word(kTypes, inst.type);
    if (inst.place != Place::Unknown) out_ << '.' << word(kPlaces, inst.place);
    for (const auto [bit, name] : llvm::enumerate(kFlags))
        if (inst.flags >> bit & 1U) out_ << '.' << name;
}

void Printer::print_subject(const Inst& inst) {
    if (inst.subject == nullptr || subject_of(inst.op) == Subject::None) return;
    out_ << ' ';
    switch (subject_of(inst.op)) {
    case Subject::Symbol: return print_symbol(*inst.symbol());
    case Subject::Method: return print_quoted(inst.method()->full_name());
    case Subject::Field: return print_quoted(inst.field()->full_name());
    default: return print_quoted(inst.type_desc()->full_name());
    }
}

void Printer::print_operands(Value value) {
    const Inst& inst = function_[value];
    const auto& predecessors = function_[inst.block].predecessors;
    for (const auto [index, operand] : llvm::enumerate(function_.operands(value))) {
        out_ << (index == 0 ? " " : ", ");
        if (inst.op == Op::Phi && index < predecessors.size()) out_ << 'b' << index_of(predecessors[index]) << ": ";
        const bool is_address = index == 0 && is_access(inst.op);
        if (is_address) out_ << '[';
        print_value(operand);
        if (is_address && inst.number != 0) out_ << " + " << inst.number;
        if (is_address) out_ << ']';
    }
}

void Printer::print_number(const Inst& inst) {
    if (inst.op == Op::EnterTry) {
        out_ << " r" << inst.number;
    } else if (inst.op == Op::Switch && size_t(inst.number) < function_.switch_tables.size()) {
        const SwitchTable& table = function_.switch_tables[inst.number];
        out_ << " [";
        llvm::interleaveComma(table.cases, out_);
        out_ << "] else " << table.otherwise;
    } else if (inst.number != 0) {
        out_ << " #" << inst.number;
    }
}

void Printer::print_successors(Block block) {
    const auto& successors = function_[block].successors;
    for (const auto [index, edge] : llvm::enumerate(successors)) {
        out_ << (index == 0 ? " -> b" : ", b") << index_of(edge.to);
        if (successors.size() > 1) out_ << llvm::format(" (%.4g)", edge.probability);
    }
}

void Printer::print_value(Value value) {
    if (index_of(value) < function_.value_limit()) value = function_.resolve(value);
    const Inst inst = index_of(value) < function_.value_limit() ? function_[value] : Inst{};
    switch (inst.op) {
    case Op::Const: return print_constant(inst);
    case Op::VectorConst:
        out_ << word(kTypes, inst.type) << '(';
        print_symbol(*inst.symbol());
        out_ << ')';
        return;
    case Op::Address: print_symbol(*inst.symbol()); return print_offset(inst.number);
    case Op::SlotAddress: out_ << "&s" << index_of(inst.slot()); return print_offset(inst.slot_offset());
    default: out_ << 'v' << index_of(value);
    }
}

void Printer::print_constant(const Inst& inst) {
    const auto single = std::bit_cast<float>(int32_t(inst.number));
    const auto twice = std::bit_cast<double>(inst.number);
    if (inst.type == Type::I32)
        out_ << inst.number;
    else if (inst.type == Type::I64)
        out_ << inst.number << 'L';
    else if (inst.type == Type::F32 && std::isfinite(single))
        out_ << decimal(single) << 'f';
    else if (inst.type == Type::F64 && std::isfinite(twice))
        out_ << decimal(twice);
    else if (inst.type == Type::Ref && inst.number == 0)
        out_ << "null";
    else
        out_ << word(kTypes, inst.type) << '(' << inst.number << ')';
}

void Printer::print_symbol(const Symbol& symbol) {
    out_ << '@' << word(kSymbolKinds, symbol.kind);
    if (symbol.kind == SymbolKind::StringLiteral) {
        out_ << '"';
        for (const char16_t unit : symbol.text) {
            if (unit < 0x80 && llvm::isPrint(char(unit)) && unit != '"' && unit != '\\')
                out_ << char(unit);
            else
                out_ << "\\u" << llvm::format_hex_no_prefix(unit, 4);
        }
        out_ << '"';
    } else if (symbol.field != nullptr) {
        print_quoted(symbol.field->full_name());
    } else if (symbol.method != nullptr) {
        print_quoted(symbol.method->full_name());
    } else {
        print_quoted(symbol.type != nullptr ? symbol.type->full_name() : symbol.external_name);
    }
}

void Printer::print_quoted(std::string_view text) { out_ << '"' << text << '"'; }

void Printer::print_offset(int64_t offset) {
    if (offset != 0) out_ << (offset > 0 ? "+" : "") << offset;
}

} // namespace

void print(llvm::raw_ostream& out, const Function& function) { Printer(out, function).print_function(); }

std::string to_string(const Function& function) {
    std::string text;
    llvm::raw_string_ostream out(text);
    print(out, function);
    return text;
}

std::string to_string(const Function& function, Value value) {
    std::string text;
    llvm::raw_string_ostream out(text);
    Printer(out, function).print_inst(value);
    return text;
}

} // namespace aotc
