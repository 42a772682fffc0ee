// The C convention of linux-x64: the System V AMD64 ABI, section 3.2.3.
#include "frontend/runtime/native_conventions.h"
#include "frontend/types/type_system.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

using Role = CallShape::Argument::Role;

// Nothing if the type's class is MEMORY.
std::optional<Pieces> native_pieces(const TypeDesc* type) {
    if (type->is_void()) return Pieces();
    if (const std::optional<Access> access = scalar_access(type)) return Pieces{{0, *access}};
    if (type->size() > 2 * kPointerSize) return std::nullopt;
    const Pieces leaves = scalars_of(type);
    if (llvm::any_of(leaves, [](Piece leaf) { return leaf.offset % size_of(leaf.access) != 0; })) return std::nullopt;
    Pieces words = words_of(type);
    for (Piece& word : words) {
        const Pieces inside(llvm::make_filter_range(
            leaves, [&](Piece leaf) { return leaf.offset / kPointerSize == word.offset / kPointerSize; }));
        if (!inside.empty() && count_floats(inside) == inside.size()) word.access = Access::F64;
    }
    return words;
}

} // namespace

// System V puts a struct on the stack although registers are left. So the arguments in registers come first, then
// padding that uses up the remaining registers, then the words of the stack.
CallShape system_v_shape(const Signature& signature) {
    constexpr size_t kIntegerRegisters = 6;
    constexpr size_t kFloatRegisters = 8;

    CallShape shape{.result = {signature.result, native_pieces(signature.result)}, .is_native = true};
    size_t integers = 0;
    size_t floats = 0;
    if (!shape.result.pieces) {
        shape.arguments.push_back({Role::ResultBuffer, Type::I64});
        shape.returns_buffer = true;
        ++integers;
    }

    llvm::SmallVector<CallShape::Argument, 4> stack;
    for (const TypeDesc* type : signature.parameters) {
        std::optional<Pieces> pieces = native_pieces(type);
        const size_t more_floats = pieces ? count_floats(*pieces) : 0;
        const size_t more_integers = pieces ? pieces->size() - more_floats : 0;
        const bool in_registers =
            pieces && integers + more_integers <= kIntegerRegisters && floats + more_floats <= kFloatRegisters;
        if (in_registers) {
            integers += more_integers;
            floats += more_floats;
        } else if (!scalar_access(type)) {
            if (type->alignment() > kPointerSize && stack.size() % 2 != 0) stack.push_back({Role::Padding, Type::I64});
            pieces = words_of(type);
        }
        for (const Piece piece : *pieces) {
            const CallShape::Argument argument{Role::Piece, type_of(piece.access), uint32_t(shape.parameters.size())};
            in_registers ? shape.arguments.push_back(argument) : stack.push_back(argument);
        }
        shape.parameters.push_back({type, std::move(pieces)});
    }
    // A float goes on the stack only once its registers are full.
    if (!stack.empty()) shape.arguments.append(kIntegerRegisters - integers, {Role::Padding, Type::I64});
    shape.arguments.append(stack);
    return shape;
}

} // namespace aotc
