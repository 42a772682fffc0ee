// A portable PDB: the lines and the names of locals that a compiler recorded for one assembly's IL. It is decoded on
// request, from any thread, and whatever is damaged throws an InputError that names the file.
#pragma once

#include "frontend/metadata/pe_file.h"
#include "frontend/metadata/streams.h"

#include <vector>

namespace aotc::metadata {

// Where a statement's IL starts. It lasts until the next one's.
struct SequencePoint {
    uint32_t il_offset;
    uint32_t document;
    uint32_t line = 0; // 0 for a hidden one, whose code belongs to no statement
    uint32_t column = 0;

    bool is_hidden() const { return line == 0; }
};

struct IlRange {
    uint32_t begin;
    uint32_t end;

    bool contains(uint32_t offset) const { return begin <= offset && offset < end; }
    bool operator==(const IlRange&) const = default;
};

struct NamedLocal {
    std::string_view name;
    uint32_t index;
    IlRange scope;
};

class Pdb {
public:
    explicit Pdb(std::unique_ptr<llvm::MemoryBuffer> contents); // named by the buffer's identifier
    ~Pdb();

    Bytes id() const { return streams_.pdb_id(); }
    std::string document_path(uint32_t document) const; // with `/` between its parts

    // These take a MethodDef row of the assembly.
    std::vector<SequencePoint> sequence_points(uint32_t method) const; // by offset
    std::vector<NamedLocal> locals(uint32_t method) const;
    // Of an iterator's or async method's MoveNext: the scopes of the locals that became fields, by their numbers.
    std::vector<IlRange> hoisted_scopes(uint32_t method) const;

private:
    std::unique_ptr<llvm::MemoryBuffer> contents_;
    Streams streams_;
};

// The PDB that is embedded in the assembly or lies beside it, or null. Throws InputError if it is damaged, or was made
// for another build of the assembly.
std::unique_ptr<Pdb> open_pdb(const PeFile& assembly);

} // namespace aotc::metadata
