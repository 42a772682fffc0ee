// A .resources file is a header, the sorted hashes of its keys, the position of each key, the keys with the positions
// of their values, and the values. A look-up searches the hashes in place, so nothing is loaded or kept.
#include "frontend/runtime/resources.h"

#include "frontend/types/type_system.h"

#include <llvm/Support/Endian.h>

#include <algorithm>

namespace aotc {
namespace {

using metadata::BlobReader;
using metadata::Bytes;

constexpr uint32_t kMagic = 0xBEEFCACE;
constexpr uint32_t kVersion = 2;
constexpr uint32_t kStringTypeCode = 1;

// Seven bits a byte, lowest first.
uint32_t read_varint(BlobReader& reader) {
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 32; shift += 7) {
        const uint8_t byte = reader.u8();
        value |= uint32_t(byte & 0x7F) << shift;
        if (byte < 0x80) return value;
    }
    reader.fail("has an integer that is too long");
}

Bytes read_counted(BlobReader& reader) { return reader.bytes(read_varint(reader)); }

std::span<const llvm::support::little32_t> read_integers(BlobReader& reader, size_t count) {
    return {reinterpret_cast<const llvm::support::little32_t*>(reader.bytes(count * sizeof(int32_t)).data()), count};
}

int32_t hash_of(std::u16string_view key) {
    uint32_t hash = 5381;
    for (char16_t unit : key) hash = hash * 33 ^ unit;
    return int32_t(hash);
}

} // namespace

std::optional<Bytes> find_resource(const Assembly* assembly, std::string_view name) {
    const metadata::Module& module = assembly->module();
    for (uint32_t row : module.rows(metadata::Table::ManifestResource)) {
        const metadata::ManifestResourceRow resource = module.manifest_resource(row);
        if (resource.name == name && !resource.implementation) return module.resource_data(resource);
    }
    return {};
}

std::string string_table_name(const Assembly* assembly) {
    const std::string name(assembly->name());
    return assembly == assembly->system().core_library() ? name + ".Strings.resources"
                                                         : "FxResources." + name + ".SR.resources";
}

std::optional<std::string_view> find_resource_string(const Assembly* assembly, Bytes table, std::u16string_view key) {
    const BlobReader start = assembly->module().reader(table, "a table of resource strings");
    BlobReader reader = start;
    if (reader.u32() != kMagic) reader.fail("is not in the .resources format");
    reader.u32();              // the version of the header
    reader.skip(reader.u32()); // the names of the classes that read it
    if (reader.u32() != kVersion) return {};
    const uint32_t count = reader.u32();
    for (uint32_t type_names = reader.u32(); type_names > 0; --type_names) read_counted(reader);
    reader.align(8);
    const auto hashes = read_integers(reader, count), positions = read_integers(reader, count);
    const size_t values = reader.u32();

    const Bytes wanted(reinterpret_cast<const uint8_t*>(key.data()), key.size() * sizeof(char16_t));
    const auto [first, last] = std::equal_range(hashes.begin(), hashes.end(), hash_of(key));
    for (auto candidate = first; candidate != last; ++candidate) {
        BlobReader entry = reader, value = start;
        entry.skip(uint32_t(positions[candidate - hashes.begin()]));
        if (!std::ranges::equal(read_counted(entry), wanted)) continue;
        value.skip(values + entry.u32());
        if (read_varint(value) != kStringTypeCode) return {};
        return metadata::as_text(read_counted(value));
    }
    return {};
}

} // namespace aotc
