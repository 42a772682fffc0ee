// The variable-length numbers and the hashtables of the pack's Internal.NativeFormat readers. The low bits of a
// number's first byte give its length: 0, 01, 011 and 0111 for one to four bytes, then 0x0F or 0x1F before a raw word.
#pragma once

#include "backend/object/chunk.h"

#include <llvm/ADT/ArrayRef.h>

namespace aotc::native_format {

unsigned unsigned_size(uint64_t value);
void put_unsigned(Chunk& out, uint64_t value);
void put_signed(Chunk& out, int64_t value);

// Maps a 32-bit hash to runs of unsigned numbers. The reader compares the keys itself, from those numbers. Of entries
// with one hash, it meets the first one first.
class Hashtable {
public:
    void add(uint32_t hash, llvm::ArrayRef<uint32_t> values);
    void add_encoded(uint32_t hash, const Chunk& entry);
    [[nodiscard]] Chunk encode() const;

private:
    struct Entry {
        uint32_t hash;
        uint32_t offset; // in values_
    };

    std::vector<Entry> entries_;
    Chunk values_;
};

} // namespace aotc::native_format
