// Finds the CLI header through the PE headers (ECMA-335 II.25). The machine type is ignored, so a ReadyToRun image for
// any target is read for the IL that it keeps.
#include "frontend/metadata/pe_file.h"

#include "frontend/errors.h"
#include "frontend/metadata/blob_reader.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>

namespace aotc::metadata {
namespace {

constexpr uint16_t kDosMagic = 0x5A4D, kPe32Magic = 0x10B, kPe64Magic = 0x20B;
constexpr uint32_t kPeSignature = 0x4550;
constexpr unsigned kPeOffsetField = 0x3C, kDebugDirectory = 6, kCliDirectory = 14;
constexpr uint32_t kNativeEntryPoint = 0x10;

} // namespace

std::unique_ptr<llvm::MemoryBuffer> map_file(const std::string& path) {
    llvm::sys::fs::file_status status;
    if (!llvm::sys::fs::status(path, status) && !llvm::sys::fs::is_regular_file(status))
        throw InputError(path + ": not a regular file");
    auto contents = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
    if (!contents) throw InputError(path + ": " + contents.getError().message());
    return std::move(*contents);
}

Bytes bytes_of(const llvm::MemoryBuffer& buffer) {
    return {reinterpret_cast<const uint8_t*>(buffer.getBufferStart()), buffer.getBufferSize()};
}

PeFile::PeFile(std::string path) : PeFile(map_file(path)) {}

PeFile::PeFile(std::unique_ptr<llvm::MemoryBuffer> contents)
    : contents_(std::move(contents)), path_(contents_->getBufferIdentifier()) {
    read_cli_header(read_headers());
}

PeFile::~PeFile() = default;

// Returns the directory of the CLI header.
PeFile::Directory PeFile::read_headers() {
    Bytes file = bytes_of(*contents_);
    if (file.empty()) fail("the file is empty");
    BlobReader headers(file, path_, "the file is truncated: its PE header");
    if (file.size() < 2 || headers.u16() != kDosMagic) fail("not a .NET assembly: it is not a PE file");
    headers.skip(kPeOffsetField - headers.position());
    uint32_t pe_offset = headers.u32();
    if (pe_offset >= headers.position()) headers.skip(pe_offset - headers.position());
    if (headers.u32() != kPeSignature) fail("not a .NET assembly: it is not a PE file");

    headers.skip(2); // machine
    unsigned section_count = headers.u16();
    headers.skip(12); // time stamp and symbol table
    unsigned optional_size = headers.u16();
    headers.skip(2); // characteristics
    BlobReader optional(headers.bytes(optional_size), path_, "the optional PE header");

    for (unsigned i = 0; i < section_count; ++i) {
        headers.skip(12); // name and virtual size
        uint32_t rva = headers.u32(), size = headers.u32(), offset = headers.u32();
        headers.skip(16);
        if (uint64_t(offset) + size > file.size()) fail("the file is truncated: a section runs past its end");
        sections_.push_back({rva, file.subspan(offset, size)});
    }

    uint16_t magic = optional.u16();
    if (magic != kPe32Magic && magic != kPe64Magic) optional.fail("is of an unknown kind");
    optional.skip(magic == kPe32Magic ? 90 : 106);
    std::array<Directory, kCliDirectory + 1> directories;
    uint32_t count = std::min<uint32_t>(optional.u32(), directories.size());
    for (uint32_t i = 0; i < count; ++i) directories[i] = {optional.u32(), optional.u32()};
    debug_ = directories[kDebugDirectory];
    return directories[kCliDirectory];
}

void PeFile::read_cli_header(Directory directory) {
    if (directory.rva == 0) fail("not a .NET assembly: it is a native PE file, without managed code");
    BlobReader header(at_rva(directory.rva, directory.size), path_, "the CLI header");
    header.skip(8); // size and runtime version
    Directory metadata{header.u32(), header.u32()};
    uint32_t flags = header.u32(), entry_point = header.u32();
    Directory resources{header.u32(), header.u32()};

    metadata_ = at_rva(metadata.rva, metadata.size);
    if (resources.size) resources_ = at_rva(resources.rva, resources.size);
    if (!(flags & kNativeEntryPoint)) entry_point_ = Token(entry_point);
}

Bytes PeFile::debug_directory() const { return debug_.size ? at_rva(debug_.rva, debug_.size) : Bytes(); }

Bytes PeFile::at_rva(uint32_t rva) const {
    for (const Section& section : sections_)
        if (rva >= section.rva && rva - section.rva < section.contents.size())
            return section.contents.subspan(rva - section.rva);
    fail(llvm::formatv("the address {0:x} lies outside the file", rva).str());
}

Bytes PeFile::at_rva(uint32_t rva, uint32_t size) const {
    Bytes rest = at_rva(rva);
    if (size > rest.size()) fail(llvm::formatv("the data at {0:x} runs past the end of its section", rva).str());
    return rest.first(size);
}

void PeFile::fail(std::string_view cause) const { throw InputError(llvm::formatv("{0}: {1}", path_, cause)); }

} // namespace aotc::metadata
