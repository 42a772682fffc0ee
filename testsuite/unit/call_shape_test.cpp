// How structs are passed and returned.
#include "frontend/runtime/call_shape.h"
#include "testsuite/unit/pack.h"

#include <doctest/doctest.h>

using namespace aotc;
using testing::type_named;

namespace {

std::vector<Type> argument_types(const CallShape& shape) {
    std::vector<Type> types;
    for (const CallShape::Argument argument : shape.arguments) types.push_back(argument.type);
    return types;
}

} // namespace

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
