// One line holds one declaration, label or instruction. Values and blocks may be used before their lines.
#include "opt/ir/parser.h"

#include "frontend/runtime/runtime.h"
#include "frontend/types/type_name.h"
#include "opt/ir/notation.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

namespace aotc {
namespace {

using namespace notation;
using llvm::StringRef;

[[noreturn]] void fail(const llvm::Twine& message) { throw InputError(message.str()); }

template <typename Enum> std::optional<Enum> find_word(std::span<const std::string_view> words, StringRef word) {
    const auto found = llvm::find(words, std::string_view(word));
    return found != words.end() ? std::optional(Enum(found - words.begin())) : std::nullopt;
}

template <typename Enum> Enum get_word(std::span<const std::string_view> words, StringRef word) {
    if (const std::optional<Enum> found = find_word<Enum>(words, word)) return *found;
    fail("`" + word + "` is not one of " + llvm::join(words, ", "));
}

double to_double(StringRef text) {
    double number = 0;
    if (text.getAsDouble(number)) fail("`" + text + "` is not a number");
    return number;
}

int64_t to_integer(StringRef text) {
    int64_t number = 0;
    uint64_t bits = 0;
    if (!text.getAsInteger(0, number)) return number;
    if (text.getAsInteger(0, bits)) fail("`" + text + "` is not an integer");
    return int64_t(bits);
}

// The rest of a line.
class Line {
public:
    explicit Line(StringRef text = {}) : rest_(text) {}

    char peek() {
        rest_ = rest_.ltrim();
        return rest_.empty() ? ';' : rest_.front();
    }
    bool at_end() { return peek() == ';'; }
    bool at(StringRef text) { return !at_end() && rest_.starts_with(text); }
    bool accept(StringRef text) { return at(text) && rest_.consume_front(text); }
    void expect(StringRef text) {
        if (!accept(text)) fail("expected `" + text + "` before `" + rest_ + "`");
    }
    StringRef name() { return take("_."); }
    StringRef numeral() { return take("+-."); }
    int64_t integer() { return to_integer(numeral()); }
    // Directly after a symbol or a slot.
    int64_t offset() { return rest_.consume_front("+") || rest_.starts_with("-") ? integer() : 0; }
    StringRef quoted() {
        expect("\"");
        const StringRef text = rest_.take_until([](char c) { return c == '"'; });
        rest_ = rest_.drop_front(text.size());
        expect("\"");
        return text;
    }
    StringRef comment() {
        if (!at_end()) fail("unexpected `" + rest_ + "`");
        return rest_.substr(1).trim();
    }

private:
    StringRef take(StringRef punctuation) {
        peek();
        const StringRef word = rest_.take_while([&](char c) { return llvm::isAlnum(c) || punctuation.contains(c); });
        if (word.empty()) fail("expected a name or a number before `" + rest_ + "`");
        rest_ = rest_.drop_front(word.size());
        return word;
    }

    StringRef rest_;
};

std::u16string unescape(StringRef text) {
    std::u16string units;
    while (!text.empty()) {
        const bool is_escape = text.consume_front("\\u");
        units += char16_t(is_escape ? to_integer(("0x" + text.take_front(4)).str()) : text.front());
        text = text.substr(is_escape ? 4 : 1);
    }
    return units;
}

class FunctionParser {
public:
    FunctionParser(Runtime& runtime, Line& line) : runtime_(runtime), line_(line), function_(&runtime, nullptr) {}

    // Returns the function's name.
    std::string parse_header();
    // Returns the instruction, if the line holds one.
    Value parse_statement();
    Function finish();

private:
    void parse_slot();
    void parse_region();
    void parse_label(StringRef name);
    Value parse_instruction(Value value, StringRef mnemonic);
    void parse_subject(Inst& inst);
    void parse_operands(Value value);
    void parse_switch_table(Inst& inst);
    void parse_successors();
    Value parse_value();
    Value parse_number();
    const Symbol* parse_symbol();
    const TypeDesc* type_named(StringRef name) { return parse_type_name(name, runtime_.types.core_library()); }
    const MethodDesc* method_named(StringRef name);
    const FieldDesc* field_named(StringRef name) {
        return type_named(name.split("::").first)->get_field(name.split("::").second);
    }

    Value value_named(StringRef name);
    Value define(StringRef name);
    Block block_named(StringRef name);
    void append(Value value, const Inst& inst);
    template <typename Id> Id declared(const llvm::StringMap<Id>& names) {
        const StringRef name = line_.name();
        if (!names.contains(name)) fail("`" + name + "` is not declared");
        return names.lookup(name);
    }

    Runtime& runtime_;
    Line& line_;
    Function function_;
    Block block_ = Function::kEntry;
    bool has_started_ = false; // a label before the first instruction names the entry
    llvm::StringMap<Value> values_;
    llvm::StringMap<Block> blocks_;
    llvm::StringMap<Slot> slots_;
    llvm::StringMap<Region> regions_;
    std::vector<std::pair<Value, llvm::SmallVector<Block, 2>>> phi_sources_;
};

std::string FunctionParser::parse_header() {
    line_.expect("func");
    const StringRef name = line_.at("\"") ? line_.quoted() : line_.name();
    line_.expect("(");
    while (!line_.accept(")")) {
        if (!function_.parameters.empty()) line_.expect(",");
        const Value parameter = define(line_.name());
        line_.expect(":");
        const Type type = get_word<Type>(kTypes, line_.name());
        const uint8_t flags = line_.accept("not_null") ? kNotNull : 0;
        append(parameter,
               {.op = Op::Param, .type = type, .flags = flags, .number = int64_t(function_.parameters.size())});
        function_.parameters.push_back(type);
    }
    for (bool more = line_.accept("->"); more; more = line_.accept(","))
        function_.results.push_back(get_word<Type>(kTypes, line_.name()));
    line_.expect("{");
    return name.str();
}

Value FunctionParser::parse_statement() {
    const StringRef first = line_.name();
    if (line_.accept("=")) return parse_instruction(define(first), line_.name());
    if (first == "slot")
        parse_slot();
    else if (first == "region")
        parse_region();
    else if (line_.at(":") || line_.at("in "))
        parse_label(first);
    else
        return parse_instruction(function_.create({}), first);
    return Value::None;
}

void FunctionParser::parse_slot() {
    const StringRef name = line_.name();
    line_.expect("size");
    SlotData slot{.size = uint32_t(line_.integer())};
    slot.alignment = line_.accept("align") ? line_.integer() : kPointerSize;
    while (line_.at("ref") || line_.at("byref")) {
        const Type type = get_word<Type>(kTypes, line_.name());
        slot.gc_words.push_back({uint32_t(line_.integer()), type});
    }
    slot.pins = line_.accept("pins");
    slots_[name] = function_.add_slot(std::move(slot));
}

// A parent may be declared after its child, so regions too get their ids when they are first named.
void FunctionParser::parse_region() {
    const auto next_region = [&] {
        Region& region = regions_[line_.name()];
        if (region == Region::None) region = function_.add_region(RegionKind::Try, Region::None);
        return region;
    };
    const Region region = next_region();
    const auto kind = get_word<RegionKind>(kRegionKinds, line_.name());
    const Region parent = line_.accept("in") ? next_region() : Region::None;
    if (function_.is_within(parent, region)) fail("a region is inside itself");
    function_.regions[index_of(region)] = {kind, parent};
}

void FunctionParser::parse_label(StringRef name) {
    if (!std::exchange(has_started_, true)) blocks_[name] = Function::kEntry;
    block_ = block_named(name);
    if (line_.accept("in")) function_[block_].region = declared(regions_);
    line_.expect(":");
}

Inst parse_mnemonic(StringRef mnemonic) {
    auto [name, suffixes] = mnemonic.split('.');
    const auto* found =
        llvm::find_if(effect::kOps, [&](const effect::OpInfo& op) { return StringRef(op.name) == name; });
    Inst inst{.op = Op(found - effect::kOps)};
    if (found == std::end(effect::kOps) || inst.op <= Op::Param) fail("`" + name + "` is not an instruction");
    const auto next = [&] {
        const StringRef suffix = suffixes.split('.').first;
        suffixes = suffixes.split('.').second;
        return suffix;
    };
    if (!details(inst.op).empty()) inst.detail = get_word<uint8_t>(details(inst.op), next());
    inst.type = implied_type(inst.op, inst.detail);
    while (!suffixes.empty()) {
        const StringRef suffix = next();
        if (const std::optional<Type> type = find_word<Type>(kTypes, suffix))
            inst.type = *type;
        else if (const std::optional<Place> place = find_word<Place>(kPlaces, suffix))
            inst.place = *place;
        else
            inst.flags |= 1U << get_word<uint8_t>(kFlags, suffix);
    }
    return inst;
}

Value FunctionParser::parse_instruction(Value value, StringRef mnemonic) {
    has_started_ = true;
    append(value, parse_mnemonic(mnemonic));
    Inst& inst = function_[value];
    if (!is_access(inst.op)) parse_subject(inst);
    if (inst.op == Op::EnterTry)
        inst.number = index_of(declared(regions_));
    else if (!line_.at_end() && !line_.at("->") && !line_.at("#"))
        parse_operands(value);
    if (is_access(inst.op)) parse_subject(inst);
    if (inst.op == Op::Switch) parse_switch_table(inst);
    if (line_.accept("#")) inst.number = line_.integer();
    if (line_.accept("->")) parse_successors();
    return value;
}

void FunctionParser::parse_subject(Inst& inst) {
    const Subject subject = subject_of(inst.op);
    if (subject == Subject::Symbol) inst.subject = parse_symbol();
    if (!line_.at("\"")) return;
    if (subject == Subject::Method) inst.subject = method_named(line_.quoted());
    if (subject == Subject::Type) inst.subject = type_named(line_.quoted());
    if (subject == Subject::Field) inst.subject = field_named(line_.quoted());
}

void FunctionParser::parse_operands(Value value) {
    Inst& inst = function_[value];
    if (inst.op == Op::Phi) phi_sources_.emplace_back().first = value;
    if (is_access(inst.op)) {
        line_.expect("[");
        function_.add_operand(value, parse_value());
        if (line_.accept("+")) inst.number = line_.integer();
        line_.expect("]");
        if (!line_.accept(",")) return;
    }
    do {
        if (inst.op == Op::Phi) {
            phi_sources_.back().second.push_back(block_named(line_.name()));
            line_.expect(":");
        }
        function_.add_operand(value, parse_value());
    } while (line_.accept(","));
}

void FunctionParser::parse_switch_table(Inst& inst) {
    inst.number = int64_t(function_.switch_tables.size());
    SwitchTable& table = function_.switch_tables.emplace_back();
    line_.expect("[");
    while (!line_.accept("]")) {
        if (!table.cases.empty()) line_.expect(",");
        table.cases.push_back(line_.integer());
    }
    line_.expect("else");
    table.otherwise = line_.integer();
}

// Edges without a probability share what the others leave.
void FunctionParser::parse_successors() {
    constexpr float kUnstated = -1;
    float left = 1;
    float unstated = 0;
    do {
        const Block to = block_named(line_.name());
        float probability = kUnstated;
        if (line_.accept("(")) {
            left -= probability = float(to_double(line_.numeral()));
            line_.expect(")");
        } else {
            ++unstated;
        }
        function_.add_edge(block_, to, probability);
    } while (line_.accept(","));
    for (Edge& edge : function_[block_].successors)
        if (edge.probability == kUnstated) edge.probability = left / unstated;
}

Value FunctionParser::parse_value() {
    if (line_.at("@")) {
        const Symbol* symbol = parse_symbol();
        return function_.address(symbol, line_.offset());
    }
    if (line_.accept("&")) {
        const Slot slot = declared(slots_);
        return function_.slot_address(slot, int32_t(line_.offset()));
    }
    if (line_.at("-") || llvm::isDigit(line_.peek())) return parse_number();
    const StringRef name = line_.name();
    if (name == "null") return function_.constant(Type::Ref, 0);
    if (!line_.accept("(")) return value_named(name);
    const auto type = get_word<Type>(kTypes, name);
    const Value constant = line_.at("@")
                               ? function_.floating({.op = Op::VectorConst, .type = type, .subject = parse_symbol()})
                               : function_.constant(type, line_.integer());
    line_.expect(")");
    return constant;
}

Value FunctionParser::parse_number() {
    StringRef text = line_.numeral();
    if (text.contains('x') || text.find_first_of(".e") == StringRef::npos) {
        const Type type = text.consume_back("L") ? Type::I64 : Type::I32;
        return function_.constant(type, to_integer(text));
    }
    const Type type = text.consume_back("f") ? Type::F32 : Type::F64;
    return function_.float_constant(type, to_double(text));
}

const Symbol* FunctionParser::parse_symbol() {
    using enum SymbolKind;
    line_.expect("@");
    const auto kind = get_word<SymbolKind>(kSymbolKinds, line_.name());
    const StringRef name = line_.quoted();
    SymbolTable& symbols = runtime_.symbols;
    switch (kind) {
    case External: return symbols.external(name);
    case StringLiteral: return symbols.string_literal(unescape(name));
    case Method:
    case UnboxingStub:
    case MethodHandle:
    case PInvokeCell:
    case Counters: return symbols.get(kind, method_named(name));
    case FieldData:
    case FieldHandle: return symbols.get(kind, field_named(name));
    default: return name.empty() ? symbols.get(kind) : symbols.get(kind, type_named(name));
    }
}

// Without its parameters, the name means the first method that has it.
const MethodDesc* FunctionParser::method_named(StringRef name) {
    const auto [owner, member] = name.split("::");
    for (const MethodDesc* method : type_named(owner)->methods())
        if (member == StringRef(method->name()) || name == method->full_name()) return method;
    fail("there is no method " + name);
}

Value FunctionParser::value_named(StringRef name) {
    Value& value = values_[name];
    if (value == Value::None) value = function_.create({});
    return value;
}

Value FunctionParser::define(StringRef name) {
    const Value value = value_named(name);
    if (function_[value].op != Op::Removed) fail("`" + name + "` is defined twice");
    return value;
}

Block FunctionParser::block_named(StringRef name) {
    Block& block = blocks_[name];
    if (block == Block::None) block = function_.add_block(Region::None);
    return block;
}

void FunctionParser::append(Value value, const Inst& inst) {
    function_[value] = inst;
    function_[value].block = block_;
    function_[block_].insts.push_back(value);
}

Function FunctionParser::finish() {
    for (const auto& [name, value] : values_)
        if (function_[value].op == Op::Removed) fail("`" + name + "` is not defined");
    for (const auto& [name, block] : blocks_)
        if (function_[block].insts.empty()) fail("the block `" + name + "` is missing or empty");
    for (const auto& [phi, sources] : phi_sources_) {
        const auto& predecessors = function_[function_[phi].block].predecessors;
        if (!std::ranges::is_permutation(sources, predecessors)) fail("a phi must name each predecessor once");
        llvm::SmallVector<Value, 4> ordered;
        for (const Block from : predecessors)
            ordered.push_back(function_.operand(phi, llvm::find(sources, from) - sources.begin()));
        function_.set_operands(phi, ordered);
    }
    return std::move(function_);
}

} // namespace

std::deque<ParsedFunction> parse_functions(StringRef text, Runtime& runtime) {
    std::deque<ParsedFunction> functions;
    std::vector<ParsedFunction::Comment> comments;
    std::optional<FunctionParser> parser;
    std::string name;
    Line line;
    uint32_t number = 0;
    try {
        for (const StringRef row : llvm::split(text, '\n')) {
            ++number;
            line = Line(row);
            Value value = Value::None;
            if (parser && line.accept("}")) {
                functions.push_back({name, parser->finish(), std::exchange(comments, {})});
                parser.reset();
            } else if (!line.at_end() && parser) {
                value = parser->parse_statement();
            } else if (!line.at_end()) {
                name = parser.emplace(runtime, line).parse_header();
            }
            if (const StringRef comment = line.comment(); !comment.empty())
                comments.push_back({number, comment.str(), value});
        }
        if (parser) fail("expected `}`");
    } catch (const InputError& error) {
        fail("line " + llvm::Twine(number) + ": " + error.what());
    }
    return functions;
}

} // namespace aotc
