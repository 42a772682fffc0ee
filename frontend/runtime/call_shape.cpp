#include "frontend/runtime/call_shape.h"

#include "frontend/runtime/native_conventions.h"
#include "frontend/runtime/vectors.h"
#include "frontend/types/type_system.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <bit>

namespace aotc {
namespace {

using Role = CallShape::Argument::Role;

constexpr size_t kMostPieces = 4;
constexpr uint32_t kLargestInWords = 16; // bytes

// Covers every byte with integers and references, whatever the fields are.
bool add_words(const TypeDesc* type, uint32_t start, Pieces& pieces) {
    if (type->size() > kLargestInWords) return false;
    for (uint32_t offset = 0; offset < type->size();) {
        constexpr Access kBySize[] = {Access::U8, Access::U16, Access::I32};
        const uint32_t left = type->size() - offset;
        const Access access = left >= kPointerSize ? word_access(type, offset) : kBySize[std::bit_width(left) - 1];
        pieces.push_back({start + offset, access});
        offset += size_of(access);
    }
    return true;
}

// Not so for a union, a fixed buffer or an inline array.
bool is_just_its_fields(const TypeDesc* type) {
    if (type->flags() & metadata::type_flags::kExplicitLayout) return false;
    uint32_t end = 1;
    for (const FieldDesc* field : type->fields())
        if (!field->is_static()) end = std::max(end, field->offset() + field->type()->size());
    return type->size() <= llvm::alignTo(end, type->alignment()) && type->inline_array_length() <= 1;
}

bool add_fields(const TypeDesc* type, uint32_t start, Pieces& pieces) {
    if (const std::optional<Access> access = scalar_access(type)) {
        pieces.push_back({start, *access});
    } else if (const std::optional<Access> vector = vector_access(type)) {
        pieces.push_back({start, *vector});
    } else if (!is_just_its_fields(type)) {
        if (!add_words(type, start, pieces)) return false;
    } else {
        for (const FieldDesc* field : type->fields())
            if (!field->is_static() && !add_fields(field->type(), start + field->offset(), pieces)) return false;
    }
    return pieces.size() <= kMostPieces;
}

// A hijacked return loses the upper half of a V256, and each call would have to keep them apart from SSE code.
std::optional<Pieces> passed_pieces(const TypeDesc* type) {
    std::optional<Pieces> pieces = pieces_of(type);
    return pieces && !pieces->empty() && pieces->front().access == Access::V256 ? std::nullopt : pieces;
}

std::optional<Pieces> result_pieces(const TypeDesc* type, const TargetFacts& target) {
    if (type->is_void()) return Pieces();
    const auto fits = [&](const Pieces& pieces) {
        const size_t floats = count_floats(pieces);
        return floats <= target.float_results && pieces.size() - floats <= target.integer_results;
    };
    if (std::optional<Pieces> pieces = passed_pieces(type); pieces && fits(*pieces)) return pieces;
    if (Pieces words; add_words(type, 0, words) && fits(words)) return words;
    return std::nullopt;
}

} // namespace

std::optional<Access> scalar_access(const TypeDesc* type) {
    switch (type->underlying()->kind()) {
    case TypeKind::I1: return Access::I8;
    case TypeKind::Boolean:
    case TypeKind::U1: return Access::U8;
    case TypeKind::I2: return Access::I16;
    case TypeKind::Char:
    case TypeKind::U2: return Access::U16;
    case TypeKind::I4:
    case TypeKind::U4: return Access::I32;
    case TypeKind::R4: return Access::F32;
    case TypeKind::R8: return Access::F64;
    case TypeKind::ByRef: return Access::ByRef;
    case TypeKind::Struct: return std::nullopt;
    case TypeKind::Void:
    case TypeKind::TypeParameter:
    case TypeKind::MethodParameter: throw InputError("there can be no value of the type " + type->full_name());
    default: return type->is_reference_type() ? Access::Ref : Access::I64;
    }
}

std::optional<Pieces> pieces_of(const TypeDesc* type) {
    if (const std::optional<Access> access = scalar_access(type)) return Pieces{{0, *access}};
    if (type->size() > kMostPieces * kPointerSize) return std::nullopt;
    if (Pieces fields; add_fields(type, 0, fields)) return fields;
    if (Pieces words; add_words(type, 0, words)) return words;
    return std::nullopt;
}

CallShape managed_shape(const Signature& signature, const TypeDesc* this_type, const TargetFacts& target) {
    CallShape shape{.result = {signature.result, result_pieces(signature.result, target)}};
    const auto add = [&](const TypeDesc* type) {
        const auto index = uint32_t(shape.parameters.size());
        shape.parameters.push_back({type, passed_pieces(type)});
        const std::optional<Pieces>& pieces = shape.parameters.back().pieces;
        if (!pieces) return shape.arguments.push_back({Role::Address, Type::I64, index});
        for (const Piece piece : *pieces) shape.arguments.push_back({Role::Piece, type_of(piece.access), index});
    };
    if (this_type) add(this_type);
    for (const TypeDesc* type : signature.parameters) add(type);
    if (!shape.result.pieces) shape.arguments.push_back({Role::ResultBuffer, Type::I64});
    return shape;
}

CallShape managed_shape(const MethodDesc* method, const TargetFacts& target) {
    const Signature& signature = method->signature();
    const TypeDesc* owner = method->owner();
    const TypeDesc* this_type = nullptr;
    if (signature.has_this && !signature.explicit_this)
        this_type = owner->is_value_type() ? owner->byref_type() : owner;
    return managed_shape(signature, this_type, target);
}

} // namespace aotc
