// Runs the files of testsuite/ir, whose form docs/ir.md describes.
#include "backend/codegen/codegen.h"
#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/runtime.h"
#include "opt/analysis/loops.h"
#include "opt/ir/parser.h"
#include "opt/ir/printer.h"
#include "opt/ir/verifier.h"
#include "opt/options.h"
#include "opt/phases/phases.h"
#include "testsuite/unit/interpreter.h"
#include "testsuite/unit/pack.h"

#include <doctest/doctest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <bit>
#include <filesystem>
#include <map>
#include <set>

using namespace aotc;
using namespace aotc::testing;
using llvm::StringRef;

namespace {

const std::map<StringRef, Changes (*)(Function&)> kPhases = {
    {"promote_slots", promote_slots},
    {"simplify", simplify},
    {"remove_dead_code", remove_dead_code},
    {"number_values", number_values},
    {"remove_checks", remove_checks},
    {"thread_jumps", thread_jumps},
    {"invert_loops", invert_loops},
    {"hoist_invariants", hoist_invariants},
    {"form_selects", form_selects},
    {"estimate_probabilities", estimate_probabilities},
    {"peel_loops", peel_loops},
    {"unroll_loops", unroll_loops},
    {"version_loops", version_loops},
    {"split_paths", split_paths},
    {"shape_switches", shape_switches},
    {"sink_values", sink_values},
    {"share_slots", share_slots},
    {"carry_elements", carry_elements},
    {"invert_divisors", invert_divisors},
    {"carry_loads", carry_loads},
    {"merge_tests", merge_tests},
    {"delay_allocations", delay_allocations},
};

// The items of a list, up to the bracket that closes it, after which `text` is left.
std::vector<StringRef> take_list(StringRef& text) {
    std::vector<StringRef> items;
    size_t start = 0;
    size_t at = 0;
    for (int depth = 1; depth > 0; ++at) {
        const char c = at < text.size() ? text[at] : ')';
        depth += (c == '[' || c == '(') - (c == ']' || c == ')');
        if (depth > 1 || (depth == 1 && c != ',')) continue;
        if (const StringRef item = text.slice(start, at).trim(); !item.empty()) items.push_back(item);
        start = at + 1;
    }
    text = text.substr(at).trim();
    return items;
}

int64_t parse_literal(StringRef text, Type type, Heap& heap) {
    if (text == "null") return 0;
    if (text.consume_front("new ")) return heap.allocate(type_named(text), 128);
    if (text.consume_front("[")) {
        const std::vector<StringRef> items = take_list(text);
        const int64_t array = heap.allocate_array(type_named("System.Int32[]"), items.size());
        for (const auto [index, item] : llvm::enumerate(items))
            heap.store(array + layout::kArrayElements + 4 * int64_t(index), Access::I32,
                       parse_literal(item, Type::I32, heap));
        return array;
    }
    if (type == Type::F32) return std::bit_cast<int32_t>(std::stof(text.str()));
    if (type == Type::F64) return std::bit_cast<int64_t>(std::stod(text.str()));
    const auto bits = int64_t(std::stoull(text.str(), nullptr, 0));
    return type == Type::I32 ? int32_t(bits) : bits;
}

// `name(arguments)`, then `== results`, `throws Type`, or nothing if it only has to return.
void check_run(StringRef text, const Function& before, const Function& after) {
    text = text.split('(').second;
    Heap heap;
    const auto parse_all = [&](llvm::ArrayRef<Type> types) {
        const std::vector<StringRef> items = take_list(text);
        REQUIRE(items.size() == types.size());
        std::vector<int64_t> values;
        for (const auto [item, type] : llvm::zip(items, types)) values.push_back(parse_literal(item, type, heap));
        return values;
    };
    const std::vector<int64_t> arguments = parse_all(before.parameters);
    const Execution original = interpret(before, arguments, heap);
    const Execution optimized = interpret(after, arguments, heap);
    INFO("before, it ", original.to_string(), "; after, it ", optimized.to_string());
    CHECK(original == optimized);
    if (text.consume_front("throws "))
        CHECK(original.exception == text.str());
    else if (text.consume_front("=="))
        CHECK(original.results == parse_all(before.results));
    else
        CHECK((text.empty() && original.exception.empty()));
}

uint32_t loop_depth(const Function& function, Block block) {
    const Loops loops(function, Dominators(function));
    return loops.innermost(block) != nullptr ? loops.innermost(block)->depth : 0;
}

void check_instruction(StringRef fate, Value value, const Function& before, const Function& after) {
    const bool is_kept = after[value].op == before[value].op;
    if (fate == "kept")
        CHECK(is_kept);
    else if (fate == "removed")
        CHECK((after[value].op == Op::Removed || after[value].op == Op::Forward));
    else if (fate == "hoisted")
        CHECK((is_kept && loop_depth(after, after[value].block) < loop_depth(before, before[value].block)));
    else if (fate == "moved")
        CHECK((is_kept && after[value].block != before[value].block));
    else if (fate == "stays")
        CHECK((is_kept && after[value].block == before[value].block));
    else
        FAIL("an instruction is kept, removed, hoisted or moved, or stays");
}

bool starts_with_op(StringRef text) {
    const StringRef name = text.take_until([](char c) { return c == ' ' || c == '.'; });
    return llvm::any_of(effect::kOps, [&](const effect::OpInfo& op) { return name == StringRef(op.name); });
}

// `2 blocks`, `0 gc_words`, or a number of instructions that start with some text: `1 load.i32`, `1 return 7`.
void check_count(StringRef claim, const Function& function) {
    INFO(claim.str());
    const auto [number, subject] = claim.split(' ');
    size_t count = 0;
    if (subject == "blocks")
        count = function.reverse_post_order().size();
    else if (subject == "slots")
        count = function.clone().slots.size();
    else if (subject == "gc_words")
        for (const SlotData& slot : function.slots) count += slot.gc_words.size();
    else
        REQUIRE(starts_with_op(subject)); // a misspelt one would always count 0
    for (const Block block : function.reverse_post_order()) {
        for (const Value value : function[block].insts) {
            const std::string line = to_string(function, value);
            StringRef rest = function[value].type == Type::Void ? StringRef(line) : StringRef(line).split("= ").second;
            count += rest.consume_front(subject) && (rest.empty() || StringRef(" .,").contains(rest.front()));
        }
    }
    CHECK(count == std::stoul(number.str()));
}

void check_comment(const ParsedFunction::Comment& comment, const Function& before, const Function& after) {
    auto [word, text] = StringRef(comment.text).split(' ');
    if (word == "run:")
        check_run(text, before, after);
    else if (word == "expect:" && comment.value != Value::None)
        check_instruction(text, comment.value, before, after);
    else if (word == "expect:")
        for (const StringRef claim : take_list(text)) check_count(claim, after);
    else if (word.contains(':') && word != "phases:")
        FAIL("a comment can ask for phases, a run or an expectation");
}

void run_phases(StringRef names, Function& function) {
    for (const StringRef name : llvm::split(names, ',')) {
        INFO("in ", name.str());
        REQUIRE(kPhases.contains(name.trim()));
        const std::string before = to_string(function.clone());
        const bool changed(kPhases.at(name.trim())(function));
        INFO(to_string(function));
        verify(function);
        CHECK((changed || to_string(function.clone()) == before));
    }
}

// The code that the function comes to, if it can stand alone, after each edge's probability has been moved `steps`
// floats up or down.
std::vector<uint8_t> code_after_nudge(const Function& original, StringRef phases, int steps) {
    Function function = original.clone();
    for (const Block block : function.reverse_post_order())
        for (Edge& edge : function[block].successors)
            if (edge.probability > 0 && edge.probability < 1)
                edge.probability = std::bit_cast<float>(std::bit_cast<int32_t>(edge.probability) + (steps = -steps));
    run_phases(phases, function);
    if (function.results.size() > pack_runtime().target.integer_results) return {};
    const auto needs_program = [&](Value value) {
        return function[value].has(effect::Abstract) || function[value].op == Op::Call;
    };
    for (const Block block : function.reverse_post_order())
        if (llvm::any_of(function[block].insts, needs_program)) return {};
    return generate_code(function, pack_runtime().target, {}, nullptr).bytes;
}

void check_file(const std::string& path) {
    const auto file = llvm::MemoryBuffer::getFile(path);
    REQUIRE(bool(file));
    const std::deque<ParsedFunction> originals = parse_functions((*file)->getBuffer(), pack_runtime());
    std::deque<ParsedFunction> copies = parse_functions((*file)->getBuffer(), pack_runtime());
    std::string phases; // they hold until the next such line
    for (const auto [original, copy] : llvm::zip(originals, copies)) {
        INFO("function ", original.name);
        for (const auto& comment : original.comments)
            if (StringRef text = comment.text; text.consume_front("phases:")) phases = text;
        if (llvm::any_of(original.comments,
                         [](const auto& comment) { return StringRef(comment.text).trim() == "profiled"; }))
            copy.function.profiled_calls = 1;
        verify(original.function);
        // Rounding in the probabilities must not change the code.
        const std::vector<uint8_t> code = code_after_nudge(original.function, phases, 0);
        CHECK(code_after_nudge(original.function, phases, 1) == code);
        CHECK(code_after_nudge(original.function, phases, -1) == code);
        run_phases(phases, copy.function);
        INFO(to_string(copy.function));
        for (const auto& comment : original.comments) {
            INFO("line ", comment.line, ": ", comment.text);
            check_comment(comment, original.function, copy.function);
        }
    }
}

} // namespace

TEST_CASE("the IR test files") {
    const auto folder = std::filesystem::path(IR_TEST_FOLDER);
    const std::set<std::filesystem::path> paths(std::filesystem::directory_iterator(folder), {});
    REQUIRE(!paths.empty());
    for (const std::filesystem::path& path : paths) SUBCASE(path.filename().c_str()) {
            check_file(path);
        }
}
