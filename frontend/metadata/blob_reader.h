// A cursor over bytes of a mapped file. A read past the end throws an InputError that names the file and the item.
#pragma once

#include "frontend/metadata/tables.h"

#include <cstring>
#include <optional>

namespace aotc::metadata {

class BlobReader {
public:
    // `file` and `what` ("a signature") serve the error message and must outlive the reader.
    BlobReader(Bytes bytes, std::string_view file, const char* what) : bytes_(bytes), file_(file), what_(what) {}

    bool at_end() const { return position_ == bytes_.size(); }
    size_t position() const { return position_; }
    size_t remaining() const { return bytes_.size() - position_; }

    Bytes bytes(size_t count) {
        if (count > remaining()) fail("is cut short");
        position_ += count;
        return bytes_.subspan(position_ - count, count);
    }

    // A little-endian integer or floating-point number.
    template <class T> T read() {
        T value;
        std::memcpy(&value, bytes(sizeof(T)).data(), sizeof(T));
        return value;
    }

    uint8_t u8() { return read<uint8_t>(); }
    uint16_t u16() { return read<uint16_t>(); }
    uint32_t u32() { return read<uint32_t>(); }
    uint64_t u64() { return read<uint64_t>(); }
    uint8_t peek() const { return BlobReader(*this).u8(); }
    void skip(size_t count) { bytes(count); }
    void align(size_t alignment) { skip(-position_ & (alignment - 1)); }

    uint32_t compressed(); // II.23.2
    int32_t compressed_signed();
    Token type_token();                               // a TypeDef, TypeRef or TypeSpec, II.23.2.8
    uint32_t array_rank();                            // reads a whole ArrayShape, II.23.2.13
    std::optional<std::string_view> counted_string(); // UTF-8 or null, II.23.3

    // Throws "FILE: WHAT PROBLEM".
    [[noreturn]] void fail(std::string_view problem) const;

private:
    Bytes bytes_;
    size_t position_ = 0;
    std::string_view file_;
    const char* what_;
};

} // namespace aotc::metadata
