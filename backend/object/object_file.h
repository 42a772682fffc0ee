// A native object, apart from any file format: a few sections of finished bytes, the labels that they refer to, the
// names that people and the linker see, and the unwind entries. Chunks lie in their section in the order of adding.
#pragma once

#include "backend/object/chunk.h"

#include <llvm/ADT/StringMap.h>

#include <array>
#include <string>

namespace aotc {

enum class Section : uint8_t {
    ManagedCode,
    UnboxingStubs,
    Modules,   // the bootstrapper's list of module headers
    CodeInfo,  // what unwind entries point to: GC info and EH clauses
    ReadOnly,  // no absolute addresses
    Relocated, // read-only once the loader has filled in its addresses
    Data,
    FrozenObjects,
    DebugEntries, // these four are DWARF's, and are written only if they hold something
    DebugAbbreviations,
    DebugLines,
    DebugRanges,
    Zeroed,
    ThreadZeroed,
};
inline constexpr unsigned kSectionCount = unsigned(Section::ThreadZeroed) + 1;

constexpr bool is_code(Section section) { return section <= Section::UnboxingStubs; }
constexpr bool is_debug(Section section) { return section >= Section::DebugEntries && section <= Section::DebugRanges; }
constexpr bool is_zeroed(Section section) { return section >= Section::Zeroed; }

struct Spot {
    Section section;
    uint32_t offset;

    Spot operator+(uint32_t distance) const { return {section, offset + distance}; }
};

class ObjectFile {
public:
    struct SectionData : Chunk {
        uint32_t zeroed_size = 0; // a zeroed section has this in place of bytes
        uint32_t alignment = 1;
    };
    struct Target {
        enum class State : uint8_t { Unbound, Bound, External };

        State state = State::Unbound;
        Spot place{};
        llvm::StringRef external_name;
    };
    struct Name {
        llvm::StringRef text;
        Spot place;
        uint32_t size;
        bool is_global; // other objects see it, and the link decides whether other modules do
    };
    struct Frame {
        Spot method;
        const CodePart* part;
        Spot info;
    };

    Label new_label();
    Label label_at(Spot place);
    Label external(std::string_view name);
    void bind(Label label, Spot place);

    Spot add(Section section, uint32_t alignment, const Chunk& chunk);
    Label add_labelled(Section section, uint32_t alignment, const Chunk& chunk) {
        return label_at(add(section, alignment, chunk));
    }
    Spot reserve(Section section, uint32_t alignment, uint32_t size); // zeros
    void patch32(Spot place, uint32_t value) { sections_[size_t(place.section)].patch32(place.offset, value); }
    // Empties a section, and gives its labels and names as much room in the zeroed one. Returns what it held, and where
    // that is to go.
    std::pair<Chunk, Spot> move_to_zeroed(Section section);

    // A name that is taken already gets a number after it.
    void add_local_name(const std::string& text, Spot place, uint32_t size);
    void add_global_name(const std::string& text, Spot place, uint32_t size);
    // `part` must outlive the object.
    void add_frame(Spot method, const CodePart& part, Spot info) { frames_.push_back({method, &part, info}); }

    const SectionData& section(Section which) const { return sections_[size_t(which)]; }
    const Target& target(Label label) const { return targets_[size_t(label)]; }
    std::span<const Name> names() const { return names_; }
    std::span<const Frame> frames() const { return frames_; }

    // Fills in and drops the fixups that need no linker: distances within one section. Every label must be bound.
    void resolve_local_fixups();

private:
    std::array<SectionData, kSectionCount> sections_;
    std::vector<Target> targets_{1}; // Label::None is not a label
    llvm::StringMap<Label> externals_;
    llvm::StringMap<uint32_t> name_uses_;
    std::vector<Name> names_;
    std::vector<Frame> frames_;
};

} // namespace aotc
