// The encodings of DWARF 5. A unit is written apart from all others, with abbreviations of its own, so that any thread
// can make its finished bytes.
#pragma once

#include "backend/object/chunk.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/BinaryFormat/Dwarf.h>

namespace aotc::debug {

using namespace llvm::dwarf;

constexpr uint16_t kDwarfVersion = 5;
constexpr uint8_t kAddressSize = 8;

// Offsets from the start of the managed code.
struct CodeRange {
    uint32_t begin;
    uint32_t end;
};

// A unit's share of each debug section.
template <typename T> struct UnitParts {
    T entries, abbreviations, lines, ranges;
};

// An entry of the same unit, which may be written later.
enum class EntryId : uint32_t {};

class UnitWriter {
public:
    // `places` will be bound to where the parts end up, and `code` to the start of the managed code.
    UnitWriter(UnitParts<Label> places, Label code);

    // An entry is `begin`, its attributes, and then `end` or `open`; after `open` come its children, and `close`.
    UnitWriter& begin(Tag tag);
    UnitWriter& begin(Tag tag, EntryId id);
    UnitWriter& begin_unit(std::string_view name);
    void end() { finish_entry(DW_CHILDREN_no); }
    void open() { finish_entry(DW_CHILDREN_yes); }
    void close() { parts_.entries.u8(0); }

    UnitWriter& name(std::string_view value) { return text(DW_AT_name, value); }
    UnitWriter& text(Attribute attribute, std::string_view value);
    UnitWriter& flag(Attribute attribute);
    UnitWriter& number(Attribute attribute, uint64_t value);
    UnitWriter& signed_number(Attribute attribute, int64_t value);
    UnitWriter& expression(Attribute attribute, const Chunk& operations);
    UnitWriter& reference(Attribute attribute, EntryId entry);
    UnitWriter& reference(Attribute attribute, Label unit, uint32_t offset);
    UnitWriter& address(Attribute attribute, uint32_t code_offset);
    UnitWriter& covers(llvm::ArrayRef<CodeRange> ranges);
    // For the unit's own entry: its code, and its line table.
    UnitWriter& owns(llvm::ArrayRef<CodeRange> ranges);

    EntryId new_id();
    [[nodiscard]] uint32_t offset_of(EntryId entry) const { return offsets_[size_t(entry)]; }
    // Everything but the line table. Offsets stay valid.
    UnitParts<Chunk> finish();

private:
    Chunk& add(Attribute attribute, Form form);
    UnitWriter& range_list(llvm::ArrayRef<CodeRange> ranges);
    void finish_entry(uint8_t has_children);

    UnitParts<Label> places_;
    Label code_;
    UnitParts<Chunk> parts_;
    llvm::StringMap<uint32_t> abbreviation_codes_;
    std::vector<uint32_t> offsets_;
    std::vector<std::pair<uint32_t, EntryId>> references_; // from fields of parts_.entries

    // Of the entry that is being written.
    Tag tag_{};
    Chunk forms_, values_;
    llvm::SmallVector<std::pair<uint32_t, EntryId>, 2> new_references_;
};

} // namespace aotc::debug
