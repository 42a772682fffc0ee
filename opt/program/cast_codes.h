// Lets one comparison decide a cast to any class, interface or array type.
//
// The first slot of each vtable is a word of codes. A tested type has a byte in that word and a value, which the byte
// holds in just the types that are its instances; so tested types share a byte if they have no instance in common
// (the packed encoding of Vitek, Horspool and Krall). The last byte says whether the word tells all about the type. It
// is 0 in a type that casts dynamically, and the whole word is 0 in one that is made at run time.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>

#include <cstdint>
#include <optional>

namespace aotc {

class Hierarchy;
class TypeDesc;

class CastCodes {
public:
    static constexpr uint8_t kCompleteByte = 7;

    struct Code {
        uint8_t byte;
        uint8_t value;
    };

    // The first of `tested` are served first. Those that find no room get no code.
    CastCodes(const Hierarchy& hierarchy, llvm::ArrayRef<const TypeDesc*> tested);

    // Then vtables have no such word.
    [[nodiscard]] bool empty() const { return codes_.empty(); }
    [[nodiscard]] std::optional<Code> code_of(const TypeDesc* tested) const;
    [[nodiscard]] uint64_t word_of(const TypeDesc* constructed) const;

private:
    llvm::DenseMap<const TypeDesc*, Code> codes_;
    llvm::DenseMap<const TypeDesc*, uint64_t> words_;
};

} // namespace aotc
