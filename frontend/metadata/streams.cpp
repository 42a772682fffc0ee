// The physical side of metadata (ECMA-335 II.24): streams, heaps, the widths of columns, and searches in sorted tables.
// One schema describes every table. rows.cpp and pdb.cpp give the columns their meaning.
#include "frontend/metadata/streams.h"

#include "frontend/errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MathExtras.h>

namespace aotc::metadata {
namespace {

using enum Table;

constexpr uint32_t kMetadataMagic = 0x424A5342;
constexpr uint32_t kMaxRows = 0xFFFFFF;
constexpr size_t kPdbIdSize = 20;
constexpr uint64_t kAssemblyTables = (uint64_t(1) << kTableCount) - 1;
constexpr uint64_t kPdbTables = (uint64_t(1) << Streams::kMaxTables) - (uint64_t(1) << unsigned(Document));
constexpr Table kUnused = Table(0xFF);

// A column holds a number, a heap offset, or a row of one of `targets`, chosen by its low bits (II.24.2.6).
struct Column {
    enum Kind : uint8_t { Absent, Number16, Number32, StringOffset, GuidIndex, BlobOffset, Index } kind = Absent;
    std::span<const Table> targets;
    uint8_t tag_bits = 0;
};

template <Table... tables> constexpr Table kTargets[] = {tables...};
template <Table... tables>
constexpr Column kIndex{Column::Index, kTargets<tables...>, uint8_t(std::bit_width(sizeof...(tables) - 1))};

constexpr Column kU16{Column::Number16}, kU32{Column::Number32}, kString{Column::StringOffset},
    kGuid{Column::GuidIndex}, kBlob{Column::BlobOffset};
constexpr Column kTypeDefOrRef = kIndex<TypeDef, TypeRef, TypeSpec>;
constexpr Column kMethodDefOrRef = kIndex<MethodDef, MemberRef>;
constexpr Column kImplementation = kIndex<File, AssemblyRef, ExportedType>;
template <Table... more>
constexpr Column kHasCustomData =
    kIndex<MethodDef, Field, TypeRef, TypeDef, Param, InterfaceImpl, MemberRef, Module, DeclSecurity, Property, Event,
           StandAloneSig, ModuleRef, TypeSpec, Assembly, AssemblyRef, File, ExportedType, ManifestResource,
           GenericParam, GenericParamConstraint, MethodSpec, more...>;

struct Schema {
    const char* name;
    Column columns[Streams::kMaxColumns];
};

constexpr Schema kSchemas[Streams::kMaxTables] = {
    {"Module", {kU16, kString, kGuid, kGuid, kGuid}},
    {"TypeRef", {kIndex<Module, ModuleRef, AssemblyRef, TypeRef>, kString, kString}},
    {"TypeDef", {kU32, kString, kString, kTypeDefOrRef, kIndex<Field>, kIndex<MethodDef>}},
    {"FieldPtr", {kIndex<Field>}},
    {"Field", {kU16, kString, kBlob}},
    {"MethodPtr", {kIndex<MethodDef>}},
    {"MethodDef", {kU32, kU16, kU16, kString, kBlob, kIndex<Param>}},
    {"ParamPtr", {kIndex<Param>}},
    {"Param", {kU16, kU16, kString}},
    {"InterfaceImpl", {kIndex<TypeDef>, kTypeDefOrRef}},
    {"MemberRef", {kIndex<TypeDef, TypeRef, ModuleRef, MethodDef, TypeSpec>, kString, kBlob}},
    {"Constant", {kU16, kIndex<Field, Param, Property>, kBlob}},
    {"CustomAttribute", {kHasCustomData<>, kIndex<kUnused, kUnused, MethodDef, MemberRef, kUnused>, kBlob}},
    {"FieldMarshal", {kIndex<Field, Param>, kBlob}},
    {"DeclSecurity", {kU16, kIndex<TypeDef, MethodDef, Assembly>, kBlob}},
    {"ClassLayout", {kU16, kU32, kIndex<TypeDef>}},
    {"FieldLayout", {kU32, kIndex<Field>}},
    {"StandAloneSig", {kBlob}},
    {"EventMap", {kIndex<TypeDef>, kIndex<Event>}},
    {"EventPtr", {kIndex<Event>}},
    {"Event", {kU16, kString, kTypeDefOrRef}},
    {"PropertyMap", {kIndex<TypeDef>, kIndex<Property>}},
    {"PropertyPtr", {kIndex<Property>}},
    {"Property", {kU16, kString, kBlob}},
    {"MethodSemantics", {kU16, kIndex<MethodDef>, kIndex<Event, Property>}},
    {"MethodImpl", {kIndex<TypeDef>, kMethodDefOrRef, kMethodDefOrRef}},
    {"ModuleRef", {kString}},
    {"TypeSpec", {kBlob}},
    {"ImplMap", {kU16, kIndex<Field, MethodDef>, kString, kIndex<ModuleRef>}},
    {"FieldRVA", {kU32, kIndex<Field>}},
    {"EncLog", {kU32, kU32}},
    {"EncMap", {kU32}},
    {"Assembly", {kU32, kU16, kU16, kU16, kU16, kU32, kBlob, kString, kString}},
    {"AssemblyProcessor", {kU32}},
    {"AssemblyOS", {kU32, kU32, kU32}},
    {"AssemblyRef", {kU16, kU16, kU16, kU16, kU32, kBlob, kString, kString, kBlob}},
    {"AssemblyRefProcessor", {kU32, kIndex<AssemblyRef>}},
    {"AssemblyRefOS", {kU32, kU32, kU32, kIndex<AssemblyRef>}},
    {"File", {kU32, kString, kBlob}},
    {"ExportedType", {kU32, kU32, kString, kString, kImplementation}},
    {"ManifestResource", {kU32, kU32, kString, kImplementation}},
    {"NestedClass", {kIndex<TypeDef>, kIndex<TypeDef>}},
    {"GenericParam", {kU16, kU16, kIndex<TypeDef, MethodDef>, kString}},
    {"MethodSpec", {kMethodDefOrRef, kBlob}},
    {"GenericParamConstraint", {kIndex<GenericParam>, kTypeDefOrRef}},
    {},
    {},
    {},
    {"Document", {kBlob, kGuid, kBlob, kGuid}},
    {"MethodDebugInformation", {kIndex<Document>, kBlob}},
    {"LocalScope", {kIndex<MethodDef>, kIndex<ImportScope>, kIndex<LocalVariable>, kIndex<LocalConstant>, kU32, kU32}},
    {"LocalVariable", {kU16, kU16, kString}},
    {"LocalConstant", {kString, kBlob}},
    {"ImportScope", {kIndex<ImportScope>, kBlob}},
    {"StateMachineMethod", {kIndex<MethodDef>, kIndex<MethodDef>}},
    {"CustomDebugInformation",
     {kHasCustomData<Document, LocalScope, LocalVariable, LocalConstant, ImportScope>, kGuid, kBlob}},
};

const Schema& schema(Table table) { return kSchemas[size_t(table)]; }

using RowCounts = std::array<uint32_t, Streams::kMaxTables>;

// `present` and `known` have a bit for each table.
void read_row_counts(BlobReader& stream, uint64_t present, uint64_t known, RowCounts& counts) {
    if (present & ~known) stream.fail("holds an unknown table");
    for (auto [table, count] : llvm::enumerate(counts)) {
        if (present >> table & 1) count = stream.u32();
        if (count > kMaxRows) stream.fail("is damaged");
    }
}

// `wide_heaps` has a bit for each heap whose offsets take four bytes.
uint8_t column_width(const Column& column, uint8_t wide_heaps, const RowCounts& counts) {
    auto needs_four_bytes = [&](Table target) {
        return target != kUnused && counts[size_t(target)] >> (16 - column.tag_bits);
    };
    switch (column.kind) {
    case Column::Absent: return 0;
    case Column::Number16: return 2;
    case Column::Number32: return 4;
    case Column::StringOffset: return wide_heaps & 1 ? 4 : 2;
    case Column::GuidIndex: return wide_heaps & 2 ? 4 : 2;
    case Column::BlobOffset: return wide_heaps & 4 ? 4 : 2;
    case Column::Index: return llvm::any_of(column.targets, needs_four_bytes) ? 4 : 2;
    }
    bug("unknown kind of column");
}

} // namespace

Streams::Streams(Bytes all, std::string_view file) : file_(file) {
    Bytes table_stream, pdb_stream;
    BlobReader root = reader(all, "the metadata header");
    if (root.u32() != kMetadataMagic) root.fail("is damaged");
    root.skip(8);          // version and a reserved word
    root.skip(root.u32()); // the runtime's version, as text
    root.skip(2);          // flags
    for (unsigned count = root.u16(); count > 0; --count) {
        uint32_t offset = root.u32(), size = root.u32();
        std::string name;
        while (char c = char(root.u8())) name += c;
        root.align(4);
        if (uint64_t(offset) + size > all.size()) fail("a stream runs past the end of the metadata");
        Bytes stream = all.subspan(offset, size);
        if (name == "#~") table_stream = stream;
        if (name == "#Strings") strings_ = stream;
        if (name == "#Blob") blobs_ = stream;
        if (name == "#US") user_strings_ = stream;
        if (name == "#GUID") guids_ = stream;
        if (name == "#Pdb") pdb_stream = stream;
        if (name == "#-") fail("edit-and-continue metadata is not supported");
    }
    // The final NUL is what bounds every string.
    if (strings_.empty() || strings_.back() != 0) fail("the string heap is damaged");
    read_tables(table_stream, pdb_stream);
}

void Streams::read_tables(Bytes table_stream, Bytes pdb_stream) {
    BlobReader stream = reader(table_stream, "the stream of metadata tables");
    stream.skip(6); // a reserved word and the version
    uint8_t wide_heaps = stream.u8();
    stream.skip(1);
    const uint64_t present = stream.u64();
    stream.skip(8); // which tables are sorted: II.22 requires it of those that are searched
    RowCounts counts{};
    read_row_counts(stream, present, pdb_stream.empty() ? kAssemblyTables : kPdbTables, counts);
    for (auto [table, count] : llvm::zip(tables_, counts)) table.rows = count;
    // A PDB's columns are wide enough for its assembly's tables.
    if (!pdb_stream.empty()) {
        BlobReader header = reader(pdb_stream, "the PDB header");
        pdb_id_ = header.bytes(kPdbIdSize);
        header.skip(4); // the entry point
        read_row_counts(header, header.u64(), kAssemblyTables, counts);
    }
    for (auto [table, layout] : llvm::zip(tables_, kSchemas)) {
        for (unsigned i = 0; i < kMaxColumns; ++i) {
            table.offsets[i] = table.row_size;
            table.widths[i] = column_width(layout.columns[i], wide_heaps, counts);
            table.row_size += table.widths[i];
        }
        table.start = stream.bytes(size_t(table.rows) * table.row_size).data();
    }
}

std::string_view Streams::string(uint32_t offset) const {
    if (offset >= strings_.size()) fail("a name lies outside the string heap");
    return reinterpret_cast<const char*>(&strings_[offset]);
}

Bytes Streams::blob(uint32_t offset) const {
    if (offset == 0) return {};
    BlobReader heap = reader(blobs_, "the blob heap");
    heap.skip(offset);
    return heap.bytes(heap.compressed());
}

std::u16string Streams::user_string(Token token) const {
    if (token.table() != UserString) fail(llvm::formatv("the token {0:x8} is not a string", token.value).str());
    BlobReader heap = reader(user_strings_, "the heap of string literals");
    heap.skip(token.row());
    Bytes bytes = heap.bytes(heap.compressed());
    std::u16string text(bytes.size() / 2, 0); // an odd last byte is a hint, not text
    std::memcpy(text.data(), bytes.data(), text.size() * 2);
    return text;
}

Bytes Streams::guid(uint32_t index) const {
    constexpr size_t kGuidSize = 16;
    BlobReader heap = reader(guids_, "the GUID heap");
    heap.skip((index - 1) * kGuidSize);
    return heap.bytes(kGuidSize);
}

uint32_t Streams::cell(Table table, uint32_t row, unsigned column) const {
    const TableData& data = tables_[size_t(table)];
    if (row - 1 >= data.rows) [[unlikely]]
        fail(llvm::formatv("the {0} table has no row {1}", schema(table).name, row).str());
    const uint8_t* at = data.start + size_t(row - 1) * data.row_size + data.offsets[column];
    return data.widths[column] == 2 ? llvm::support::endian::read16le(at) : llvm::support::endian::read32le(at);
}

Token Streams::token_cell(Table table, uint32_t row, unsigned column) const {
    const Column& type = schema(table).columns[column];
    uint32_t coded = cell(table, row, column);
    uint32_t tag = coded & ((1u << type.tag_bits) - 1), target_row = coded >> type.tag_bits;
    if (tag >= type.targets.size() || type.targets[tag] == kUnused || target_row > row_count(type.targets[tag]))
        fail(llvm::formatv("row {0} of the {1} table refers to nothing", row, schema(table).name).str());
    return {type.targets[tag], target_row};
}

// A run of members lasts until the next owner's begins.
RowRange Streams::list(Table owner, uint32_t row, unsigned column, Table members) const {
    uint32_t limit = row_count(members) + 1;
    uint32_t begin = cell(owner, row, column), end = row < row_count(owner) ? cell(owner, row + 1, column) : limit;
    if (begin == 0 || begin > end || end > limit)
        fail(llvm::formatv("row {0} of the {1} table has a damaged list of members", row, schema(owner).name).str());
    return llvm::seq(begin, end);
}

uint32_t Streams::first_row_above(Table table, unsigned column, uint32_t key) const {
    uint32_t low = 1, high = row_count(table) + 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (cell(table, middle, column) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

RowRange Streams::rows_with(Table table, unsigned column, Token key) const {
    const Column& type = schema(table).columns[column];
    auto target = llvm::find(type.targets, key.table());
    if (!key || target == type.targets.end()) return llvm::seq(1u, 1u);
    uint32_t coded = key.row() << type.tag_bits | uint32_t(target - type.targets.begin());
    uint32_t end = first_row_above(table, column, coded), begin = end;
    while (begin > 1 && cell(table, begin - 1, column) == coded) --begin;
    return llvm::seq(begin, end);
}

void Streams::fail(std::string_view cause) const { throw InputError(llvm::formatv("{0}: {1}", file_, cause)); }

} // namespace aotc::metadata
