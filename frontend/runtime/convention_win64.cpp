// The C convention of win-x64. Every argument takes one place of eight bytes, so a shape needs no padding: the code
// generator gives the first four places their registers by position.
#include "frontend/runtime/native_conventions.h"
#include "frontend/types/type_system.h"

#include <llvm/ADT/STLExtras.h>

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

bool is_member_function(const Signature& signature) {
    return signature.convention == CallingConvention::Thiscall || signature.has_convention_modifier("Thiscall") ||
           signature.has_convention_modifier("MemberFunction");
}

// Not so for those that stand for C's numbers.
bool is_struct_in_c(const TypeDesc* type) {
    if (type->is_void() || scalar_access(type)) return false;
    return type->assembly() != type->system().core_library() ||
           !llvm::is_contained({"CLong", "CULong", "NFloat"}, type->name());
}

} // namespace

// The buffer for a result comes first. A C++ member function has one for any struct, and after `this`.
CallShape win64_shape(const Signature& signature) {
    const bool is_member = is_member_function(signature) && !signature.parameters.empty();
    CallShape shape{.result = {signature.result}, .is_native = true};
    if (!is_member || !is_struct_in_c(signature.result)) shape.result.pieces = native_pieces(signature.result);
    for (const TypeDesc* type : signature.parameters) {
        const auto index = uint32_t(shape.parameters.size());
        const std::optional<Pieces> pieces = native_pieces(type);
        shape.arguments.push_back(pieces ? CallShape::Argument{Role::Piece, type_of(pieces->front().access), index}
                                         : CallShape::Argument{Role::Address, Type::I64, index});
        shape.parameters.push_back({type, pieces});
    }
    shape.returns_buffer = !shape.result.pieces;
    if (shape.returns_buffer)
        shape.arguments.insert(shape.arguments.begin() + is_member, {Role::ResultBuffer, Type::I64});
    return shape;
}

} // namespace aotc
