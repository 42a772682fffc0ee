// How values of managed types become the scalars that the IR moves, passes and returns.
//
// aotc compiles every managed caller and callee, so the managed convention is its own: a small struct travels as its
// fields, and a large one as the address of a copy that the callee may change. The buffer for a large result comes
// last, so an instance method and a static one that takes the object first have the same shape, as CoreLib's `calli`s
// assume. Copies and buffers are always on the stack. The shape depends on the signature alone.
#pragma once

#include "frontend/runtime/scalar.h"
#include "frontend/runtime/target_facts.h"
#include "frontend/types/signature.h"

#include <optional>

namespace aotc {

struct Piece {
    uint32_t offset;
    Access access;

    bool operator==(const Piece&) const = default;
};

using Pieces = llvm::SmallVector<Piece, 4>;

// Nothing for a struct that is not an enum.
std::optional<Access> scalar_access(const TypeDesc* type);

// The scalars that stand for a value of the type. Nothing if it is too large for that, and stays in memory.
std::optional<Pieces> pieces_of(const TypeDesc* type);

struct CallShape {
    struct Passing {
        const TypeDesc* type;
        // Absent if an address is passed. Native pieces may reach past the value's end, up to a multiple of 8.
        std::optional<Pieces> pieces;
    };

    // One scalar of the call.
    struct Argument {
        enum class Role : uint8_t { Piece, Address, ResultBuffer, Padding };

        Role role;
        Type type;
        uint32_t parameter = 0;
    };

    llvm::SmallVector<Passing, 4> parameters; // `this` first
    Passing result;
    llvm::SmallVector<Argument, 8> arguments; // a parameter's pieces are in order
    bool is_native = false;                   // small integers come with garbage above them
    bool returns_buffer = false;              // the callee hands the result buffer's address back
};

// `this_type` is null unless the signature has an implicit `this`.
CallShape managed_shape(const Signature& signature, const TypeDesc* this_type, const TargetFacts& target);
CallShape managed_shape(const MethodDesc* method, const TargetFacts& target);

} // namespace aotc
