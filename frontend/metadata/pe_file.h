// A mapped PE file that holds a managed module. Only the headers are read up front; every access is bounds-checked.
#pragma once

#include "frontend/metadata/tables.h"

#include <memory>
#include <string>
#include <vector>

namespace llvm {
class MemoryBuffer;
}

namespace aotc::metadata {

// Throws InputError if the file cannot be read.
std::unique_ptr<llvm::MemoryBuffer> map_file(const std::string& path);
Bytes bytes_of(const llvm::MemoryBuffer& buffer);

class PeFile {
public:
    // Throws InputError if the file is missing, is not managed or is truncated.
    explicit PeFile(std::string path);
    explicit PeFile(std::unique_ptr<llvm::MemoryBuffer> contents); // named by the buffer's identifier
    ~PeFile();

    const std::string& path() const { return path_; }
    Bytes metadata_bytes() const { return metadata_; }
    Bytes resource_bytes() const { return resources_; }
    Bytes debug_directory() const;
    Token entry_point() const { return entry_point_; } // false for a library

    Bytes at_rva(uint32_t rva) const; // up to the end of the section
    Bytes at_rva(uint32_t rva, uint32_t size) const;

    // Throws the InputError "PATH: CAUSE".
    [[noreturn]] void fail(std::string_view cause) const;

private:
    struct Section {
        uint32_t rva;
        Bytes contents;
    };
    struct Directory {
        uint32_t rva = 0, size = 0;
    };

    Directory read_headers();
    void read_cli_header(Directory);

    std::unique_ptr<llvm::MemoryBuffer> contents_;
    std::string path_;
    std::vector<Section> sections_;
    Bytes metadata_, resources_;
    Directory debug_;
    Token entry_point_;
};

} // namespace aotc::metadata
