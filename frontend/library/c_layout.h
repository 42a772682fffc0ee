// Arranges a struct's fields so that a C compiler gives each the offset that .NET did. Fields that overlap become a
// union, gaps that alignment would not leave become padding, and what is misaligned is packed.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <optional>
#include <string>

namespace aotc {

class FieldDesc;
class TypeDesc;

struct CLayout {
    struct Member {
        const FieldDesc* field; // null for padding
        const TypeDesc* type;   // of an array's elements
        uint32_t length;        // 0 unless it is an array
    };
    // Members that follow each other.
    using Run = llvm::SmallVector<Member, 1>;
    // The alternatives of a union, or a single member.
    using Part = llvm::SmallVector<Run, 1>;

    llvm::SmallVector<Part, 8> parts;
    uint32_t alignment = 1;
    bool is_packed = false; // to `alignment`
};

// Why C cannot have a value of the type, if it cannot.
std::optional<std::string> holding_problem(const TypeDesc* type);
// Why C cannot take or return one: that, or the two sides might choose different registers.
std::optional<std::string> passing_problem(const TypeDesc* type);

// Of a struct that C can hold.
CLayout c_layout(const TypeDesc* type);

} // namespace aotc
