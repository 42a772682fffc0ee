// The C convention of win-x64. Every argument takes one place of eight bytes, so a shape needs no padding: the code
// generator gives the first four places their registers by position.
#include "frontend/runtime/native_conventions.h"
#include "frontend/types/type_system.h"

#include <bit>

namespace aotc {
namespace {

using Role = CallShape::Argument::Role;

// A struct of the size of an integer travels as that integer, even if its fields are floats. Nothing for any other:
// its address is passed.
std::optional<Pieces> native_pieces(const TypeDesc* type) {
    if (type->is_void()) return Pieces();
    if (const std::optional<Access> access = scalar_access(type)) return Pieces{{0, *access}};
    if (type->size() > kPointerSize || !std::has_single_bit(type->size())) return std::nullopt;
    return words_of(type);
}

} // namespace

CallShape win64_shape(const Signature& signature) {
    CallShape shape{.result = {signature.result, native_pieces(signature.result)}, .is_native = true};
    shape.returns_buffer = !shape.result.pieces;
    if (shape.returns_buffer) shape.arguments.push_back({Role::ResultBuffer, Type::I64});
    for (const TypeDesc* type : signature.parameters) {
        const auto index = uint32_t(shape.parameters.size());
        const std::optional<Pieces> pieces = native_pieces(type);
        shape.arguments.push_back(pieces ? CallShape::Argument{Role::Piece, type_of(pieces->front().access), index}
                                         : CallShape::Argument{Role::Address, Type::I64, index});
        shape.parameters.push_back({type, pieces});
    }
    return shape;
}

} // namespace aotc
