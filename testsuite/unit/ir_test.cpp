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

Runtime& runtime() {
    static Runtime shared(pack_types(), TargetFacts(), {});
    return shared;
}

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
    if (function.results.size() > runtime().target.integer_results) return {};
    const auto needs_program = [&](Value value) {
        return function[value].has(effect::Abstract) || function[value].op == Op::Call;
    };
    for (const Block block : function.reverse_post_order())
        if (llvm::any_of(function[block].insts, needs_program)) return {};
    return generate_code(function, runtime().target, {}, nullptr).bytes;
}

void check_file(const std::string& path) {
    const auto file = llvm::MemoryBuffer::getFile(path);
    REQUIRE(bool(file));
    const std::deque<ParsedFunction> originals = parse_functions((*file)->getBuffer(), runtime());
    std::deque<ParsedFunction> copies = parse_functions((*file)->getBuffer(), runtime());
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

std::string complaint(StringRef text) {
    try {
        verify(parse_functions(text, runtime()).at(0).function);
    } catch (const std::exception& error) {
        return error.what();
    }
    return "";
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

TEST_CASE("printed IR parses back") {
    const std::string text = R"ir(func ""(v1: ref not_null, v2: i32) -> f64, i64 {
  slot s0 size 16 align 8 ref 0 byref 8 pins
  region r1 try
  region r2 catch
b1:
  store.ref.stack.no_barrier [&s0+8 + -8], @string"a\u0022\u00e9"
  v6 = load.u16.field.volatile [v1 + 12] "System.String::_firstChar"
  enter_try r1 -> b2 (1), b3 (0)
b2 in r1:  ; from b1
  v8 = call.f64 "System.Math::Max(System.Double,System.Double)" -0.0, f64(9218868437227405312)
  v11 = result.f32 v8 #1
  switch v2 [0, 1, 0] else 1 -> b4 (0.25), b5 (0.75)
b4:  ; from b2
  return 1e+100, @method_table"System.Int32[]"+8
b3 in r2:  ; from b1
  v16 = handler_entry.ref "System.Exception"
  leave_catch -> b5
b5:  ; from b2, b3
  v18 = phi.f32 b2: v11, b3: 0.1f
  v20 = float_resize.f64 v18
  return v20, -5L
}
)ir";
    const std::deque<ParsedFunction> parsed = parse_functions(text, runtime());
    verify(parsed.at(0).function);
    CHECK(to_string(parsed.at(0).function) == text);
}

TEST_CASE("the parser and the verifier name what is wrong") {
    const std::pair<const char*, const char*> cases[] = {
        {"x = frob.i32 a\nreturn", "line 2: `frob` is not an instruction"},
        {"check_null q\nreturn", "`q` is not defined"},
        {"jump -> nowhere", "`nowhere` is missing"},
        {"x = add.i64 r, 8L\nreturn", "wrong operand type"},
        {"store.i64 [r + 8], r\nreturn", "wrong operand type"},
        {"p = add.byref r, 8L\nstore.ref [r + 8], p\nreturn", "wrong operand type"},
        {"return a", "the results are not the function's"},
        {"check_null r", "one terminator"},
        {"x = neg.i32 y\ny = neg.i32 a\nreturn", "does not dominate"},
        {"branch a -> p, q\np:\nx = neg.i32 a\njump -> q\nq:\ny = neg.i32 x\nreturn", "does not dominate"},
        {"branch a -> p (0.5), q (0.6)\np:\nreturn\nq:\nreturn", "sum to 1"},
        {"region t try\njump -> p\np in t:\nreturn", "enters a region"},
        {"region t try\nregion c catch\nenter_try t -> p, h\np in t:\nreturn\nh in c:\ne = handler_entry.ref\nreturn",
         "a handler cannot return"},
    };
    for (const auto& [body, wanted] : cases) {
        const std::string message = complaint(std::string("func f(a: i32, r: ref) {\n") + body + "\n}");
        CHECK_MESSAGE(message.find(wanted) != std::string::npos, std::string(body), " gave: ", message);
    }
}
