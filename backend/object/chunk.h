// A run of finished little-endian bytes, with the places in it that await an address.
#pragma once

#include "backend/codegen/machine_code.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/LEB128.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace aotc {

// An address in the object, or outside it. It may be used before it is known.
enum class Label : uint32_t { None };

struct Fixup {
    uint32_t offset;
    Label target;
    int32_t addend;
    RelocationKind kind;
};

struct Chunk {
    static constexpr size_t kLongestLeb128 = 10;

    std::vector<uint8_t> bytes;
    std::vector<Fixup> fixups;

    uint32_t size() const { return uint32_t(bytes.size()); }

    void integer(uint64_t value, unsigned width) {
        for (unsigned i = 0; i < width; ++i) bytes.push_back(uint8_t(value >> 8 * i));
    }
    void u8(uint8_t value) { bytes.push_back(value); }
    void u16(uint16_t value) { integer(value, 2); }
    void u32(uint32_t value) { integer(value, 4); }
    void u64(uint64_t value) { integer(value, 8); }
    void zeros(size_t count) { bytes.resize(bytes.size() + count); }
    void pad_to(size_t alignment) { zeros(-bytes.size() & (alignment - 1)); }
    void append(std::span<const uint8_t> more) { bytes.insert(bytes.end(), more.begin(), more.end()); }
    void append(const Chunk& more) {
        for (const Fixup& fixup : more.fixups) fixups.emplace_back(fixup).offset += size();
        append(more.bytes);
    }
    void text(std::string_view more) { bytes.insert(bytes.end(), more.begin(), more.end()); }
    void c_string(std::string_view more) {
        text(more);
        u8(0);
    }
    void uleb128(uint64_t value) {
        uint8_t buffer[kLongestLeb128];
        append({buffer, llvm::encodeULEB128(value, buffer)});
    }
    void sleb128(int64_t value) {
        uint8_t buffer[kLongestLeb128];
        append({buffer, llvm::encodeSLEB128(value, buffer)});
    }

    void patch32(uint32_t offset, uint32_t value) { llvm::support::endian::write32le(&bytes[offset], value); }
    // A 32-bit count of the bytes that follow it. `close_length` takes what `open_length` gave.
    uint32_t open_length() {
        u32(0);
        return size();
    }
    void close_length(uint32_t start) { patch32(start - sizeof(uint32_t), size() - start); }

    // An absolute address; Label::None gives null.
    void pointer(Label target, int32_t addend = 0) {
        if (target != Label::None) fixups.push_back({size(), target, addend, RelocationKind::Absolute64});
        zeros(8);
    }
    // A 32-bit distance from the field itself.
    void relative(Label target, int32_t addend = 0) { reference(RelocationKind::Relative32, target, addend); }
    // Any 32-bit field.
    void reference(RelocationKind kind, Label target, int32_t addend = 0) {
        fixups.push_back({size(), target, addend, kind});
        zeros(4);
    }
};

} // namespace aotc
