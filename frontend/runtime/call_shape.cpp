#include "frontend/runtime/call_shape.h"

#include "frontend/types/type_system.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <bit>

namespace aotc {
namespace {

using Role = CallShape::Argument::Role;

constexpr size_t kMostPieces = 4;
constexpr uint32_t kLargestInWords = 16; // bytes

Access word_access(const TypeDesc* type, uint32_t offset) {
    for (const GcSlot slot : type->gc_slots())
        if (slot.offset == offset) return slot.kind == GcKind::Object ? Access::Ref : Access::ByRef;
    return Access::I64;
}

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
    } else if (!is_just_its_fields(type)) {
        if (!add_words(type, start, pieces)) return false;
    } else {
        for (const FieldDesc* field : type->fields())
            if (!field->is_static() && !add_fields(field->type(), start + field->offset(), pieces)) return false;
    }
    return pieces.size() <= kMostPieces;
}

size_t count_floats(const Pieces& pieces) {
    return llvm::count_if(pieces, [](Piece piece) { return is_float(type_of(piece.access)); });
}

std::optional<Pieces> result_pieces(const TypeDesc* type, const TargetFacts& target) {
    if (type->is_void()) return Pieces();
    const auto fits = [&](const Pieces& pieces) {
        const size_t floats = count_floats(pieces);
        return floats <= target.float_results && pieces.size() - floats <= target.integer_results;
    };
    if (std::optional<Pieces> pieces = pieces_of(type); pieces && fits(*pieces)) return pieces;
    if (Pieces words; add_words(type, 0, words) && fits(words)) return words;
    return std::nullopt;
}

// System V's classes for the eight-byte words of a small struct.
struct WordClasses {
    bool has_float[2] = {};
    bool has_integer[2] = {};
    bool misaligned = false;

    void add(const TypeDesc* type, uint32_t offset) {
        if (const std::optional<Access> access = scalar_access(type)) {
            misaligned |= offset % size_of(*access) != 0;
            (is_float(type_of(*access)) ? has_float : has_integer)[offset / kPointerSize] = true;
            return;
        }
        const auto fields = llvm::to_vector(
            llvm::make_filter_range(type->fields(), [](const FieldDesc* field) { return !field->is_static(); }));
        for (const FieldDesc* field : fields) {
            // A fixed buffer or an inline array declares only its first element.
            const uint32_t size = field->type()->size();
            const uint32_t count = fields.size() == 1 ? (type->size() - field->offset()) / size : 1;
            for (uint32_t i = 0; i < count; ++i) add(field->type(), offset + field->offset() + i * size);
        }
    }
};

// Nothing if the type's class is MEMORY.
std::optional<Pieces> native_pieces(const TypeDesc* type) {
    if (type->is_void()) return Pieces();
    if (const std::optional<Access> access = scalar_access(type)) return Pieces{{0, *access}};
    if (type->size() > kLargestInWords) return std::nullopt;
    WordClasses classes;
    classes.add(type, 0);
    if (classes.misaligned) return std::nullopt;
    Pieces pieces;
    for (uint32_t word = 0; word * kPointerSize < type->size(); ++word) {
        const bool is_sse = classes.has_float[word] && !classes.has_integer[word];
        pieces.push_back({word * kPointerSize, is_sse ? Access::F64 : word_access(type, word * kPointerSize)});
    }
    return pieces;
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
        shape.parameters.push_back({type, pieces_of(type)});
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

// System V puts a struct on the stack although registers are left. So the arguments in registers come first, then
// padding that uses up the remaining registers, then the words of the stack.
CallShape native_shape(const Signature& signature) {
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
            pieces.emplace();
            for (uint32_t offset = 0; offset < type->size(); offset += kPointerSize)
                pieces->push_back({offset, word_access(type, offset)});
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
