// The variable-length encodings of ECMA-335 II.23.2.
#include "frontend/metadata/blob_reader.h"

#include "frontend/errors.h"

#include <llvm/Support/FormatVariadic.h>

namespace aotc::metadata {

uint32_t BlobReader::compressed() {
    uint32_t first = u8();
    if (first < 0x80) return first;
    if (first < 0xC0) return (first & 0x3F) << 8 | u8();
    if (first >= 0xE0) fail("holds a malformed number");
    Bytes rest = bytes(3);
    return (first & 0x1F) << 24 | rest[0] << 16 | rest[1] << 8 | rest[2];
}

// The sign is rotated into the lowest of the 7, 14 or 29 bits.
int32_t BlobReader::compressed_signed() {
    size_t start = position_;
    uint32_t rotated = compressed();
    size_t length = position_ - start;
    int32_t lowest = length == 1 ? -(1 << 6) : length == 2 ? -(1 << 13) : -(1 << 28);
    return int32_t(rotated >> 1) + (rotated & 1 ? lowest : 0);
}

Token BlobReader::type_token() {
    constexpr Table kTables[] = {Table::TypeDef, Table::TypeRef, Table::TypeSpec};
    uint32_t coded = compressed();
    if ((coded & 3) == 3 || coded >> 26) fail("holds a malformed type token");
    return {kTables[coded & 3], coded >> 2};
}

// Sizes and lower bounds are no part of a type's identity.
uint32_t BlobReader::array_rank() {
    uint32_t rank = compressed();
    if (rank == 0 || rank > kMaxRank) fail("has an array of impossible rank");
    for (uint32_t sizes = compressed(); sizes > 0; --sizes) compressed();
    for (uint32_t bounds = compressed(); bounds > 0; --bounds) compressed_signed();
    return rank;
}

std::optional<std::string_view> BlobReader::counted_string() {
    if (peek() == 0xFF) {
        skip(1);
        return std::nullopt;
    }
    return as_text(bytes(compressed()));
}

void BlobReader::fail(std::string_view problem) const {
    throw InputError(llvm::formatv("{0}: {1} {2}", file_, what_, problem));
}

} // namespace aotc::metadata
