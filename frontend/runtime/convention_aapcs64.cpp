// The C convention of linux-arm64: AAPCS64, section 6.8.2. The code generator hands out x8 as a ninth integer register,
// so a shape reaches the register of the result buffer by padding.
#include "frontend/runtime/native_conventions.h"
#include "frontend/types/type_system.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

using Argument = CallShape::Argument;
using Role = Argument::Role;

constexpr size_t kRegisters = 8; // of each class
constexpr size_t kMostMembers = 4;

// One to four floats of one type, with nothing between them.
std::optional<Pieces> float_aggregate(const TypeDesc* type) {
    if (type->size() > kMostMembers * sizeof(double)) return std::nullopt;
    const Pieces leaves = scalars_of(type);
    if (leaves.empty() || !is_float(type_of(leaves[0].access))) return std::nullopt;
    const Access member = leaves[0].access;
    Pieces members;
    for (uint32_t offset = 0; offset < type->size(); offset += size_of(member)) members.push_back({offset, member});
    const auto includes = [](const Pieces& all, const Pieces& some) {
        return llvm::all_of(some, [&](Piece piece) { return llvm::is_contained(all, piece); });
    };
    if (members.size() <= kMostMembers && includes(members, leaves) && includes(leaves, members)) return members;
    return std::nullopt;
}

// Nothing if the value stays in memory, and its address is passed.
std::optional<Pieces> native_pieces(const TypeDesc* type) {
    if (type->is_void()) return Pieces();
    if (const std::optional<Access> access = scalar_access(type)) return Pieces{{0, *access}};
    if (std::optional<Pieces> members = float_aggregate(type)) return members;
    if (type->size() > 2 * kPointerSize) return std::nullopt;
    return words_of(type);
}

} // namespace

CallShape aapcs64_shape(const Signature& signature) {
    CallShape shape{.result = {signature.result, native_pieces(signature.result)}, .is_native = true};
    llvm::SmallVector<Argument, kRegisters> integers;
    llvm::SmallVector<Argument, kRegisters> floats;
    llvm::SmallVector<Argument, kRegisters> stack;
    const Argument integer_padding{Role::Padding, Type::I64};

    for (const TypeDesc* type : signature.parameters) {
        const auto index = uint32_t(shape.parameters.size());
        std::optional<Pieces> pieces = native_pieces(type);
        const bool in_floats = pieces && count_floats(*pieces) != 0;
        const bool is_wide = pieces && type->is_value_type() && type->alignment() > kPointerSize;
        auto* place = in_floats ? &floats : &integers;
        if (is_wide && !in_floats && integers.size() % 2 != 0) integers.push_back(integer_padding);
        if (place->size() + (pieces ? pieces->size() : 1) > kRegisters) {
            // Once a value does not fit, no later one gets a register of its class.
            place->resize(kRegisters, {Role::Padding, in_floats ? Type::F64 : Type::I64});
            place = &stack;
            if (is_wide && stack.size() % 2 != 0) stack.push_back(integer_padding);
            if (pieces && !scalar_access(type)) pieces = words_of(type);
        }
        if (!pieces) place->push_back({Role::Address, Type::I64, index});
        for (const Piece piece : pieces.value_or(Pieces()))
            place->push_back({Role::Piece, type_of(piece.access), index});
        shape.parameters.push_back({type, std::move(pieces)});
    }

    if (!shape.result.pieces || !stack.empty()) {
        integers.resize(kRegisters, integer_padding);
        integers.push_back(shape.result.pieces ? integer_padding : Argument{Role::ResultBuffer, Type::I64});
    }
    for (const auto& part : {llvm::ArrayRef(integers), llvm::ArrayRef(floats), llvm::ArrayRef(stack)})
        llvm::append_range(shape.arguments, part);
    return shape;
}

} // namespace aotc
