#include "backend/image/record_graph.h"

#include "backend/image/native_format.h"
#include "frontend/errors.h"

#include <llvm/ADT/StringExtras.h>

namespace aotc {

namespace {

constexpr uint8_t kSignature[] = {0xFD, 0xDF, 0xAD, 0xDE};
constexpr unsigned kOffsetBits = 25;
constexpr unsigned kKindBits = 7;

} // namespace

Fields& Fields::number(uint64_t value) {
    native_format::put_unsigned(plain_, value);
    return *this;
}

Fields& Fields::signed_number(int64_t value) {
    native_format::put_signed(plain_, value);
    return *this;
}

Fields& Fields::raw(std::span<const uint8_t> bytes) {
    plain_.append(bytes);
    return *this;
}

Fields& Fields::refer(Record target, bool is_handle) {
    references_.push_back({plain_.size(), target, is_handle});
    return *this;
}

Fields& Fields::links(RecordList targets) {
    number(targets.size());
    for (Record target : targets) link(target);
    return *this;
}

Fields& Fields::handles(RecordList targets) {
    number(targets.size());
    for (Record target : targets) handle(target);
    return *this;
}

Record RecordGraph::intern(RecordKind kind, const Fields& fields) {
    // The kind's schema and the plain bytes say where the references go, so their targets complete the key.
    Chunk key;
    key.bytes.reserve(1 + fields.plain_.size() + 4 * fields.references_.size());
    key.u8(uint8_t(kind));
    key.append(fields.plain_.bytes);
    for (const Fields::Reference& reference : fields.references_) key.u32(uint32_t(reference.target));
    auto [entry, is_new] = interned_.try_emplace(llvm::toStringRef(key.bytes));
    if (is_new) {
        entry->second = reserve(kind);
        fill(entry->second, fields);
    }
    return entry->second;
}

Record RecordGraph::string(std::string_view text) {
    return intern(RecordKind::String, Fields().counted(llvm::arrayRefFromStringRef(text)));
}

Record RecordGraph::reserve(RecordKind kind) {
    entries_.push_back({.kind = kind});
    return Record(entries_.size() - 1);
}

uint32_t RecordGraph::token(Record record) const {
    return uint32_t(entries_[size_t(record)].kind) << kOffsetBits | offset(record);
}

uint64_t RecordGraph::value_of(const Fields::Reference& reference) const {
    const Entry& target = entries_[size_t(reference.target)];
    return reference.is_handle ? uint64_t(target.offset) << kKindBits | uint8_t(target.kind) : target.offset;
}

// Returns the size of the whole.
uint64_t RecordGraph::assign_offsets() {
    uint64_t offset = 0;
    for (Entry& entry : entries_) {
        entry.offset = uint32_t(offset);
        offset += entry.fields.plain_.size();
        for (const Fields::Reference& reference : entry.fields.references_)
            offset += native_format::unsigned_size(value_of(reference));
    }
    if (offset >> kOffsetBits)
        throw InputError("the program's reflection metadata exceeds the runtime's limit of 32 MB");
    return offset;
}

Chunk RecordGraph::encode(RecordList scopes) {
    fill(Record::Nil, Fields().raw(kSignature).links(scopes));
    // Offsets start at zero and only grow, so they have all settled when the total stays the same.
    uint64_t size = 0;
    for (uint64_t next; (next = assign_offsets()) != size;) size = next;

    Chunk out;
    out.bytes.reserve(size);
    for (const Entry& entry : entries_) {
        std::span<const uint8_t> plain = entry.fields.plain_.bytes;
        uint32_t done = 0;
        for (const Fields::Reference& reference : entry.fields.references_) {
            out.append(plain.subspan(done, reference.position - done));
            native_format::put_unsigned(out, value_of(reference));
            done = reference.position;
        }
        out.append(plain.subspan(done));
    }
    require(out.size() == size, "the metadata's offsets have not settled");
    return out;
}

} // namespace aotc
