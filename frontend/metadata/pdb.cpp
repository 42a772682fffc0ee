// Follows the Portable PDB format, version 1.0, and the entries that it adds to a PE file's debug directory.
#include "frontend/metadata/pdb.h"

#include "frontend/errors.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MemoryBuffer.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>

namespace aotc::metadata {
namespace {

namespace fs = std::filesystem;

constexpr uint32_t kCodeViewEntry = 2, kEmbeddedEntry = 17;
constexpr uint32_t kEmbeddedMagic = 0x4244504D;
constexpr size_t kGuidSize = 16;
constexpr size_t kLongestPath = 32'767;
constexpr int64_t kLineLimit = 0x20000000, kColumnLimit = 0x10000;
constexpr uint8_t kHoistedScopesKind[kGuidSize] = {0x1E, 0xA6, 0xA9, 0x6D, 0xC7, 0xF8, 0x74, 0x48,
                                                   0xBE, 0x62, 0x68, 0xBC, 0x56, 0x30, 0xDF, 0x71};

Bytes portable_bytes(const llvm::MemoryBuffer& contents) {
    if (contents.getBuffer().starts_with("Microsoft C/C++ MSF"))
        throw InputError(contents.getBufferIdentifier().str() + ": a Windows PDB, not a portable one");
    return bytes_of(contents);
}

// What an assembly says of its PDB.
struct PdbReference {
    std::vector<uint8_t> id;
    std::string file_name;
    Bytes embedded;
};

PdbReference read_debug_directory(const PeFile& assembly) {
    PdbReference reference;
    for (BlobReader entry(assembly.debug_directory(), assembly.path(), "the debug directory"); !entry.at_end();) {
        entry.skip(4); // characteristics
        const Bytes stamp = entry.bytes(4);
        entry.skip(4); // version
        const uint32_t type = entry.u32(), size = entry.u32(), rva = entry.u32();
        entry.skip(4); // the data's offset in the file
        if (type == kEmbeddedEntry) reference.embedded = assembly.at_rva(rva, size);
        if (type != kCodeViewEntry) continue;

        // A ReadyToRun image names a PDB for its native code first, so the last entry counts.
        BlobReader data(assembly.at_rva(rva, size), assembly.path(), "the reference to the PDB");
        data.skip(4); // magic
        const Bytes guid = data.bytes(kGuidSize);
        data.skip(4); // age
        reference.id.assign(guid.begin(), guid.end());
        reference.id.insert(reference.id.end(), stamp.begin(), stamp.end());
        const llvm::StringRef path = llvm::StringRef(as_text(data.bytes(data.remaining()))).split('\0').first;
        reference.file_name = path.substr(path.find_last_of("/\\") + 1);
    }
    return reference;
}

std::unique_ptr<llvm::MemoryBuffer> inflate_embedded(const PeFile& assembly, Bytes embedded) {
    constexpr size_t kBestRatio = 1032; // of deflate
    BlobReader data(embedded, assembly.path(), "the embedded PDB");
    const uint32_t magic = data.u32(), size = data.u32();
    const Bytes deflated = data.bytes(data.remaining());
    if (magic != kEmbeddedMagic || size > deflated.size() * kBestRatio) data.fail("is damaged");

    auto contents = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(size, assembly.path() + " (its embedded PDB)");
    if (!contents) data.fail("is too large");
    z_stream stream{.next_in = const_cast<uint8_t*>(deflated.data()),
                    .avail_in = uInt(deflated.size()),
                    .next_out = reinterpret_cast<uint8_t*>(contents->getBufferStart()),
                    .avail_out = size};
    const bool is_whole = inflateInit2(&stream, -MAX_WBITS) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
    inflateEnd(&stream);
    if (!is_whole || stream.avail_out != 0) data.fail("is damaged");
    return contents;
}

std::unique_ptr<llvm::MemoryBuffer> find_contents(const PeFile& assembly, const PdbReference& reference) {
    if (!reference.embedded.empty()) return inflate_embedded(assembly, reference.embedded);
    const fs::path beside = fs::path(assembly.path()).replace_extension(".pdb");
    for (const fs::path& path : {beside, beside.parent_path() / reference.file_name})
        if (std::error_code ignored; fs::is_regular_file(path, ignored)) return map_file(path);
    return nullptr;
}

} // namespace

Pdb::Pdb(std::unique_ptr<llvm::MemoryBuffer> contents)
    : contents_(std::move(contents)), streams_(portable_bytes(*contents_), contents_->getBufferIdentifier()) {
    if (id().empty()) streams_.fail("not a portable PDB");
}

Pdb::~Pdb() = default;

std::string Pdb::document_path(uint32_t document) const {
    BlobReader name = streams_.reader(streams_.blob(streams_.cell(Table::Document, document, 0)), "a file's name");
    const char separator = char(name.u8());
    std::string path;
    while (!name.at_end()) {
        path += as_text(streams_.blob(name.compressed()));
        if (separator && !name.at_end()) path += separator == '\\' ? '/' : separator;
        if (path.size() > kLongestPath) name.fail("is too long");
    }
    if (path.empty() || path.find('\0') != std::string::npos) name.fail("is damaged");
    return path;
}

std::vector<SequencePoint> Pdb::sequence_points(uint32_t method) const {
    constexpr Table kTable = Table::MethodDebugInformation;
    if (streams_.row_count(kTable) == 0) return {};
    BlobReader list = streams_.reader(streams_.blob(streams_.cell(kTable, method, 1)), "a list of sequence points");
    if (list.at_end()) return {};
    list.compressed(); // the signature of the locals
    uint32_t document = streams_.cell(kTable, method, 0);
    if (document == 0) document = list.compressed();

    // All else is a difference from the point before; for lines and columns, from the last that is not hidden.
    std::vector<SequencePoint> points;
    int64_t offset = 0, line = 0, column = 0;
    while (!list.at_end()) {
        const uint32_t distance = list.compressed();
        if (distance == 0 && !points.empty()) {
            document = list.compressed();
            continue;
        }
        offset += distance;
        if (offset > INT32_MAX || document - 1 >= streams_.row_count(Table::Document)) list.fail("is damaged");
        SequencePoint& point = points.emplace_back(SequencePoint{uint32_t(offset), document});
        const uint32_t more_lines = list.compressed(), more_columns = list.compressed();
        if (more_lines == 0 && more_columns == 0) continue;

        const bool is_first = line == 0;
        for (int64_t* sum : {&line, &column}) *sum += is_first ? int32_t(list.compressed()) : list.compressed_signed();
        if (line <= 0 || line >= kLineLimit || column < 0 || column >= kColumnLimit) list.fail("is damaged");
        point.line = uint32_t(line);
        point.column = uint32_t(column);
    }
    return points;
}

std::vector<NamedLocal> Pdb::locals(uint32_t method) const {
    std::vector<NamedLocal> found;
    for (const uint32_t scope : streams_.rows_with(Table::LocalScope, 0, {Table::MethodDef, method})) {
        const uint32_t begin = streams_.cell(Table::LocalScope, scope, 4);
        const IlRange range{begin, begin + streams_.cell(Table::LocalScope, scope, 5)};
        for (const uint32_t row : streams_.list(Table::LocalScope, scope, 2, Table::LocalVariable))
            found.push_back({streams_.string(streams_.cell(Table::LocalVariable, row, 2)),
                             streams_.cell(Table::LocalVariable, row, 1), range});
    }
    return found;
}

std::vector<IlRange> Pdb::hoisted_scopes(uint32_t method) const {
    constexpr Table kTable = Table::CustomDebugInformation;
    std::vector<IlRange> scopes;
    for (const uint32_t row : streams_.rows_with(kTable, 0, {Table::MethodDef, method})) {
        if (!std::ranges::equal(streams_.guid(streams_.cell(kTable, row, 1)), kHoistedScopesKind)) continue;
        BlobReader list = streams_.reader(streams_.blob(streams_.cell(kTable, row, 2)), "a list of scopes");
        while (!list.at_end()) {
            const uint32_t begin = list.u32();
            scopes.push_back({begin, begin + list.u32()});
        }
    }
    return scopes;
}

std::unique_ptr<Pdb> open_pdb(const PeFile& assembly) {
    const PdbReference reference = read_debug_directory(assembly);
    std::unique_ptr<llvm::MemoryBuffer> contents = find_contents(assembly, reference);
    if (!contents) return nullptr;
    const std::string name = contents->getBufferIdentifier().str();
    auto pdb = std::make_unique<Pdb>(std::move(contents));
    if (!std::ranges::equal(pdb->id(), reference.id))
        throw InputError(name + ": the PDB of another build than " + assembly.path());
    return pdb;
}

} // namespace aotc::metadata
