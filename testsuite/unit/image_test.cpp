// The encodings of the image, against values that the pack's runtime is known to accept.
#include "backend/image/dehydration.h"
#include "backend/image/gc_desc.h"
#include "backend/image/native_format.h"
#include "backend/image/record_graph.h"
#include "backend/image/type_hash.h"
#include "testsuite/unit/pack.h"

#include <doctest/doctest.h>

#include <bit>
#include <map>
#include <random>

namespace aotc::testing {
namespace {

using Bytes = std::vector<uint8_t>;

template <class Number> Bytes encoded(void (*put)(Chunk&, Number), std::type_identity_t<Number> value) {
    Chunk out;
    put(out, value);
    return out.bytes;
}

// Reads as the runtime does, for numbers of up to 28 bits.
struct Reader {
    const Bytes& bytes;
    uint32_t position = 0;

    uint32_t fixed(unsigned width) {
        uint32_t value = 0;
        for (unsigned i = 0; i < width; ++i) value |= uint32_t(bytes.at(position++)) << 8 * i;
        return value;
    }
    uint32_t number() {
        unsigned width = std::countr_one(bytes.at(position)) + 1;
        return fixed(width) >> width;
    }
    int32_t signed_number() {
        unsigned width = std::countr_one(bytes.at(position)) + 1;
        return llvm::SignExtend32(number(), 7 * width);
    }
};

// The first number of each entry that the runtime would consider for `hash`.
std::vector<uint32_t> look_up(const Bytes& table, uint32_t hash) {
    unsigned width = 1 << (table[0] & 3);
    uint32_t bucket = (hash >> 8) & ((1 << (table[0] >> 2)) - 1);
    Reader index{table, 1 + bucket * width};
    Reader pairs{table, 1 + index.fixed(width)};
    std::vector<uint32_t> found;
    for (uint32_t end = 1 + index.fixed(width); pairs.position < end;) {
        uint32_t low_byte = pairs.fixed(1);
        if (low_byte > (hash & 0xFF)) break;
        uint32_t origin = pairs.position;
        Reader entry{table, origin + pairs.signed_number()};
        if (low_byte == (hash & 0xFF)) found.push_back(entry.number());
    }
    return found;
}

// What the runtime would write, with the addresses still as fixups.
Chunk rehydrate(const Dehydrated& packed) {
    std::map<uint32_t, Fixup> addresses;
    for (const Fixup& fixup : packed.contents.fixups) addresses.emplace(fixup.offset, fixup);
    Chunk out;
    const auto put_address = [&](uint32_t at, bool is_pointer) {
        const Fixup& address = addresses.at(at);
        if (is_pointer) return out.pointer(address.target, address.addend);
        out.reference(RelocationKind::Relative32, address.target, address.addend);
    };
    for (Reader in{packed.contents.bytes, 4}; in.position < packed.commands_size;) {
        const uint32_t first = in.fixed(1);
        const uint32_t command = first & 7;
        const uint32_t number = first >> 3 <= 28 ? first >> 3 : 28 + in.fixed((first >> 3) - 28);
        if (command == 1) out.zeros(number);
        if (command == 2 || command == 3) put_address(packed.commands_size + 4 * number, command == 3);
        for (uint32_t i = 0; command == 0 && i < number; ++i) out.u8(in.fixed(1));
        for (uint32_t i = 0; command >= 4 && i < number; ++i, in.position += 4) put_address(in.position, command == 5);
    }
    return out;
}

Layout with_references(uint32_t size, std::initializer_list<uint32_t> offsets) {
    Layout layout{.size = size, .alignment = 8};
    for (uint32_t offset : offsets) layout.gc_slots.push_back({offset, GcKind::Object});
    return layout;
}

int64_t series(int64_t references, int64_t skip) { return skip << 32 | references; }

} // namespace

TEST_CASE("NativeFormat numbers take the shortest form") {
    using native_format::put_signed, native_format::put_unsigned;
    CHECK(encoded(put_unsigned, 127) == Bytes{0xFE});
    CHECK(encoded(put_unsigned, 128) == Bytes{0x01, 0x02});
    CHECK(encoded(put_unsigned, 1 << 14) == Bytes{0x03, 0x00, 0x02});
    CHECK(encoded(put_unsigned, (1 << 28) - 1) == Bytes{0xF7, 0xFF, 0xFF, 0xFF});
    CHECK(encoded(put_unsigned, UINT32_MAX) == Bytes{0x0F, 0xFF, 0xFF, 0xFF, 0xFF});
    CHECK(encoded(put_unsigned, 1ull << 32) == Bytes{0x1F, 0, 0, 0, 0, 1, 0, 0, 0});
    CHECK(encoded(put_signed, -64) == Bytes{0x80});
    CHECK(encoded(put_signed, 64) == Bytes{0x01, 0x01});
    CHECK(encoded(put_signed, INT32_MIN) == Bytes{0x0F, 0, 0, 0, 0x80});
    CHECK(encoded(put_signed, 1ll << 31) == Bytes{0x1F, 0, 0, 0, 0x80, 0, 0, 0, 0});
}

TEST_CASE("a NativeFormat hashtable finds every entry, at each width of its offsets") {
    for (uint32_t count : {1u, 20u, 300u, 40'000u}) {
        std::mt19937 random(count);
        std::vector<uint32_t> hashes;
        native_format::Hashtable table;
        for (uint32_t i = 0; i < count; ++i) table.add(hashes.emplace_back(random()), {i, 7});
        Bytes bytes = table.encode().bytes;
        uint32_t found = 0;
        for (uint32_t i = 0; i < count; ++i) found += llvm::count(look_up(bytes, hashes[i]), i);
        CHECK(found == count);
    }
    CHECK(look_up(native_format::Hashtable().encode().bytes, 5).empty());
}

TEST_CASE("metadata records are shared, and refer to each other in cycles") {
    RecordGraph graph;
    Record scope = graph.reserve(RecordKind::ScopeDefinition);
    Record long_name = graph.string(std::string(20'000, 'x')); // makes the references to later records grow
    Record root = graph.intern(RecordKind::NamespaceDefinition, Fields().handle(scope).link(long_name));
    CHECK(root == graph.intern(RecordKind::NamespaceDefinition, Fields().handle(scope).link(long_name)));
    CHECK(root != graph.intern(RecordKind::NamespaceDefinition, Fields().handle(scope).link(Record::Nil)));
    graph.fill(scope, Fields().link(root).number(9));

    Bytes blob = graph.encode({scope}).bytes;
    Reader reader{blob};
    CHECK(reader.fixed(4) == 0xDEADDFFD);
    CHECK(reader.number() == 1);
    uint32_t scope_offset = reader.number();
    CHECK(graph.token(scope) == (0x38u << 25 | scope_offset));
    Reader in_scope{blob, scope_offset};
    Reader in_root{blob, in_scope.number()};
    CHECK(in_scope.number() == 9);
    CHECK(in_root.number() == (scope_offset << 7 | 0x38));
    CHECK(Reader{blob, in_root.number()}.number() == 20'000);
}

TEST_CASE("dehydrated data expands to what it was") {
    std::mt19937 random(1); // NOLINT(cert-msc51-cpp)
    ObjectFile object;
    std::vector<Label> labels;
    for (uint32_t i = 0; i < 2000; ++i) labels.push_back(object.label_at({Section::ReadOnly, i}));
    Chunk data;
    data.zeros(70'000);
    for (int i = 0; i < 20'000; ++i) {
        const Label label = labels[random() % (1 + random() % labels.size())];
        const uint32_t kind = random() % 5;
        if (kind == 0) data.zeros(random() % 40);
        for (uint32_t count = kind == 1 ? random() % 300 : 0; count > 0; --count) data.u8(random() % 4);
        if (kind == 2) data.relative(label);
        if (kind > 2) data.pointer(label, int32_t(random() % 2) * 8);
    }

    const Chunk expanded = rehydrate(dehydrate(object, data, labels[0]));
    CHECK(expanded.bytes == data.bytes);
    const auto parts = [](const Fixup& fixup) {
        return std::tie(fixup.offset, fixup.target, fixup.addend, fixup.kind);
    };
    CHECK(std::ranges::equal(expanded.fixups, data.fixups, {}, parts, parts));
}

TEST_CASE("type hash codes are the type loader's") {
    TypeHashes hashes;
    CHECK(hashes.of(type_named("System.Object")) == 0xB738B9C1);
    CHECK(hashes.of(pack_types().well_known(WellKnown::Canon)) == 0xFA9FFA5F);
    CHECK(hashes.of(type_named("System.Int32[]")) == 0x9848469F);
    CHECK(hashes.of(type_named("System.String[,]")) == 0x2DDE75EF);
    CHECK(hashes.of(type_named("System.Char*")) == 0xC47A1BA5);
    CHECK(hashes.of(type_named(
              "System.Collections.Generic.Dictionary`2+Entry[System.String,System.Reflection.Assembly][]")) ==
          0xF2F717FA);
}

TEST_CASE("GCDescs describe runs of references") {
    CHECK(object_gc_desc(with_references(56, {8, 32, 40, 48}), 0, 72) == GcDesc{2, 8, -64, 32, -48});
    CHECK(object_gc_desc(with_references(8, {0}), 8, 24) == GcDesc{1, 8, -16});
    CHECK(object_gc_desc({.size = 16, .gc_slots = {{0, GcKind::ByRef}}}, 8, 32).empty());

    CHECK(array_gc_desc(with_references(8, {0}), 24) == GcDesc{1, 16, -24});
    CHECK(array_gc_desc(with_references(16, {0, 8}), 40) == GcDesc{1, 32, -40});
    CHECK(array_gc_desc(with_references(16, {8}), 24) == GcDesc{-1, 24, series(1, 8)});
    CHECK(array_gc_desc(with_references(48, {8, 16, 32}), 24) == GcDesc{-2, 24, series(2, 8), series(1, 16)});
}

} // namespace aotc::testing
