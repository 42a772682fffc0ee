#include "backend/image/native_format.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <bit>

namespace aotc::native_format {

namespace {

constexpr unsigned kLongestPacked = 4; // bytes, of seven bits each
constexpr unsigned kEntriesPerBucket = 8;

unsigned size_for_bits(unsigned bits) {
    if (bits <= 7 * kLongestPacked) return std::max(1u, (bits + 6) / 7);
    return bits <= 32 ? 5 : 9;
}

unsigned signed_size(int64_t value) { return size_for_bits(std::bit_width(uint64_t(value < 0 ? ~value : value)) + 1); }

// `size` may be more than the value needs.
void put(Chunk& out, uint64_t value, unsigned size) {
    if (size <= kLongestPacked) return out.integer(value << size | ((1u << (size - 1)) - 1), size);
    out.u8(size == 5 ? 0x0F : 0x1F);
    out.integer(value, size - 1);
}

} // namespace

unsigned unsigned_size(uint64_t value) { return size_for_bits(std::bit_width(value)); }
void put_unsigned(Chunk& out, uint64_t value) { put(out, value, unsigned_size(value)); }
void put_signed(Chunk& out, int64_t value) { put(out, uint64_t(value), signed_size(value)); }

void Hashtable::add(uint32_t hash, llvm::ArrayRef<uint32_t> values) {
    entries_.push_back({hash, values_.size()});
    for (uint32_t value : values) put_unsigned(values_, value);
}

void Hashtable::add_encoded(uint32_t hash, const Chunk& entry) {
    entries_.push_back({hash, values_.size()});
    values_.append(entry.bytes);
}

// A header byte; where each bucket starts, and where the last ends; the buckets; the values. A bucket holds pairs of
// a hash's low byte, by which they are sorted, and the distance to the values. All distances get the width that the
// longest could need, so that the layout is known at once.
Chunk Hashtable::encode() const {
    auto count = uint32_t(entries_.size());
    uint32_t buckets = std::bit_ceil(count / kEntriesPerBucket);
    auto key = [&](const Entry& entry) { return entry.hash & ((buckets << 8) - 1); };
    std::vector<Entry> sorted = entries_;
    std::ranges::sort(sorted, {}, [&](const Entry& entry) { return std::pair(key(entry), entry.offset); });

    unsigned distance_size = 1;
    while (signed_size(int64_t(count) * (1 + distance_size) + values_.size()) > distance_size) ++distance_size;
    uint32_t pair_size = 1 + distance_size;
    auto index_size = [&](unsigned log_width) { return (buckets + 1) << log_width; };
    unsigned log_width = 0;
    while (!llvm::isUIntN(8 << log_width, index_size(log_width) + count * pair_size)) ++log_width;

    Chunk out;
    out.u8(uint8_t(std::countr_zero(buckets) << 2 | log_width));
    for (uint32_t bucket = 0, first = 0; bucket <= buckets; ++bucket) {
        while (first < count && key(sorted[first]) >> 8 < bucket) ++first;
        out.integer(index_size(log_width) + first * pair_size, 1 << log_width);
    }
    uint32_t values_start = out.size() + count * pair_size;
    for (const Entry& entry : sorted) {
        out.u8(uint8_t(entry.hash));
        put(out, values_start + entry.offset - out.size(), distance_size);
    }
    out.append(values_.bytes);
    return out;
}

} // namespace aotc::native_format
