// Import and call shapes, on the real class library.
#include "frontend/runtime/call_shape.h"
#include "frontend/runtime/runtime.h"
#include "opt/import/import.h"
#include "opt/ir/verifier.h"
#include "opt/phases/phases.h"
#include "testsuite/unit/pack.h"

#include <doctest/doctest.h>

using namespace aotc;
using testing::pack_types;
using testing::type_named;

namespace {

size_t count_ops(const Function& function, Op op) {
    size_t count = 0;
    for (const Block block : function.reverse_post_order())
        count += llvm::count_if(function[block].insts, [&](Value value) { return function[value].op == op; });
    return count;
}

std::vector<Type> argument_types(const CallShape& shape) {
    std::vector<Type> types;
    for (const CallShape::Argument argument : shape.arguments) types.push_back(argument.type);
    return types;
}

} // namespace

TEST_CASE("the methods of the class library import to sound IR") {
    Runtime runtime(pack_types(), TargetFacts(), {});
    size_t imported = 0;
    for (const char* name :
         {"System.Private.CoreLib", "System.Text.Json", "System.Net.Http", "Microsoft.VisualBasic.Core"}) {
        for (const TypeDesc* type : pack_types().get_assembly(name)->types()) {
            if (type->is_generic_definition() || type->name_space().starts_with("System.Runtime.Intrinsics")) continue;
            for (const MethodDesc* method : type->methods()) {
                if (!method->has_il() || method->is_generic() ||
                    method->signature().convention == CallingConvention::VarArg)
                    continue;
                try {
                    Function function = import_method(runtime, method);
                    verify(function);
                    promote_slots(function);
                    verify(function);
                    ++imported;
                } catch (const std::exception& error) {
                    FAIL_CHECK(method->full_name() << ": " << std::string(error.what()));
                }
            }
        }
    }
    CHECK(imported > 25'000);
}

TEST_CASE("a test of a generic argument folds, and its dead branches are not imported") {
    Runtime runtime(pack_types(), TargetFacts(), {});
    const MethodDesc* count =
        type_named("System.Runtime.Intrinsics.Vector128`1[System.Int16]")->get_method("get_IsSupported");
    const Function function = import_method(runtime, count);
    CHECK(count_ops(function, Op::Call) == 0);
    CHECK(count_ops(function, Op::Branch) == 0);
}

TEST_CASE("small structs travel as their fields, and large ones by address") {
    CHECK(pieces_of(type_named("System.Span`1[System.Byte]")) == Pieces{{0, Access::ByRef}, {8, Access::I32}});
    CHECK(pieces_of(type_named("System.Guid")) == Pieces{{0, Access::I64}, {8, Access::I64}});
    CHECK(pieces_of(type_named("System.ValueTuple")) == Pieces{});
    CHECK(!pieces_of(type_named("System.Numerics.Matrix4x4")));

    const Signature signature{
        .result = type_named("System.Numerics.Matrix4x4"),
        .parameters = {type_named("System.Numerics.Vector2"), type_named("System.Numerics.Matrix4x4")}};
    CHECK(argument_types(managed_shape(signature, type_named("System.Object"), TargetFacts())) ==
          std::vector{Type::Ref, Type::F32, Type::F32, Type::I64, Type::I64});
}

TEST_CASE("System V passes a struct on the stack although registers are left") {
    const Signature signature{.result = type_named("System.Numerics.Vector3"),
                              .parameters = {type_named("System.Numerics.Matrix3x2"), type_named("System.Int32"),
                                             type_named("System.Numerics.Vector2")}};
    const CallShape shape = system_v_shape(signature);
    CHECK(shape.result.pieces == Pieces{{0, Access::F64}, {8, Access::F64}});
    std::vector expected{Type::I32, Type::F64};
    expected.insert(expected.end(), 5 + 3, Type::I64); // padding, then the matrix
    CHECK(argument_types(shape) == expected);
}
