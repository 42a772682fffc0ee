// The IR as text: the printer, the parser, and what the verifier says of text that is no sound IR.
#include "opt/ir/parser.h"
#include "opt/ir/printer.h"
#include "opt/ir/verifier.h"
#include "testsuite/unit/pack.h"

#include <doctest/doctest.h>

using namespace aotc;
using llvm::StringRef;
using testing::pack_runtime;

namespace {

std::string complaint(StringRef text) {
    try {
        verify(parse_functions(text, pack_runtime()).at(0).function);
    } catch (const std::exception& error) {
        return error.what();
    }
    return "";
}

} // namespace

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
    const std::deque<ParsedFunction> parsed = parse_functions(text, pack_runtime());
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
