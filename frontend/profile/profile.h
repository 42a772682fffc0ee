// What training runs did, in terms of IL and of names, so that it holds for any target, any options and any build of
// the program. Nothing here is trusted: a profile steers the optimizer, but proves nothing. docs/profiles.md has the
// formats.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace aotc::profile {

// Where the edges into a method's first block, and into its handlers, come from.
constexpr uint32_t kOutside = UINT32_MAX;

// A basic block of IL, with enough to recognize it after an edit.
struct BlockSignature {
    uint32_t offset;
    uint32_t instructions;
    uint32_t hash;   // of its opcodes, constants and the names that it uses
    uint16_t ending; // its last opcode
};

// Between the blocks that start at two offsets.
struct EdgeCount {
    uint32_t from, to;
    double count;
};

enum class SiteKind : uint8_t {
    Receiver, // the types on which a virtual or interface call was made
    Cast,     // the types that a cast or a type test was given
    Target,   // the methods that a delegate or a function pointer led to
    Length,   // the lengths given to a routine that copies, clears or compares
};

struct Observation {
    std::string name; // of a type or a method; a length in decimal
    double count;
};

struct SiteCounts {
    uint32_t offset;
    SiteKind kind;
    uint32_t signature = 0; // tells the instruction from the others in its block; 0 if unknown
    double total = 0;       // also counts nulls, and what was too rare to keep
    std::vector<Observation> seen;
};

// The JIT leaves its counts unsolved, and solving takes the IL, so they stay as they are until a build matches them.
enum class CountForm : uint8_t {
    Edges,     // all of them
    JitEdges,  // those outside a spanning tree
    JitBlocks, // `from` and `to` both name the block
};

struct MethodCounts {
    std::string definition;    // see names.h
    std::string instantiation; // likewise; empty if the method is not generic
    uint32_t jit_hash = 0;     // if not 0, this identifies the method, and the names are only for people
    uint64_t il_hash = 0;      // Outline::hash for CountForm::Edges, else the JIT's hash; 0 if unknown
    bool is_own = false;       // of the program itself rather than of a library
    CountForm form = CountForm::Edges;
    std::vector<BlockSignature> blocks; // by offset; the JIT gives none
    std::vector<EdgeCount> edges;
    std::vector<SiteCounts> sites;

    // The IL instructions executed, in all or in each of `blocks`. For the JIT's forms, only an estimate.
    [[nodiscard]] double work() const;
    [[nodiscard]] std::vector<double> work_by_block() const;
};

struct Profile {
    std::string path;
    std::vector<MethodCounts> methods;   // also those that never ran, where the format has them
    std::vector<std::string> reflection; // sorted records, for opt/reflection/learned.h

    [[nodiscard]] double work() const;
    // Adds `weight` times the counts of `other`. Different versions of a method stay apart.
    void add(Profile other, double weight = 1);
};

// Tells the format by the content. Throws InputError.
Profile read_profile(const std::string& path);

// Adds to the observation of that name, or makes it.
void observe(SiteCounts& site, std::string_view name, double count);
// Adds to the site of that offset and kind, or makes it.
void add_site(std::vector<SiteCounts>& sites, SiteCounts site);
// The index of the last block that starts at or before `offset`.
size_t block_containing(const std::vector<BlockSignature>& blocks, uint32_t offset);

} // namespace aotc::profile
