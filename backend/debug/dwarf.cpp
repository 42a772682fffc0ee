#include "backend/debug/dwarf.h"

#include <llvm/ADT/StringExtras.h>

namespace aotc::debug {
namespace {

constexpr uint32_t kAfterLength = sizeof(uint32_t);

void put_section_offset(Chunk& out, Label target, uint32_t offset = 0) {
    out.reference(RelocationKind::SectionOffset32, target, int32_t(offset));
}

} // namespace

UnitWriter::UnitWriter(UnitParts<Label> places, Label code) : places_(places), code_(code) {
    Chunk& header = parts_.entries;
    header.open_length();
    header.u16(kDwarfVersion);
    header.u8(DW_UT_compile);
    header.u8(kAddressSize);
    put_section_offset(header, places.abbreviations);
}

UnitWriter& UnitWriter::begin(Tag tag) {
    tag_ = tag;
    return *this;
}

UnitWriter& UnitWriter::begin(Tag tag, EntryId id) {
    offsets_[size_t(id)] = parts_.entries.size();
    return begin(tag);
}

// DWARF has no code for C# that debuggers know. C++ is the nearest that has `this` and qualified names.
UnitWriter& UnitWriter::begin_unit(std::string_view unit_name) {
    return begin(DW_TAG_compile_unit)
        .name(unit_name)
        .text(DW_AT_producer, "aotc")
        .number(DW_AT_language, DW_LANG_C_plus_plus);
}

UnitWriter& UnitWriter::text(Attribute attribute, std::string_view value) {
    add(attribute, DW_FORM_string).c_string(value);
    return *this;
}

UnitWriter& UnitWriter::flag(Attribute attribute) {
    add(attribute, DW_FORM_flag_present);
    return *this;
}

UnitWriter& UnitWriter::number(Attribute attribute, uint64_t value) {
    add(attribute, DW_FORM_udata).uleb128(value);
    return *this;
}

UnitWriter& UnitWriter::signed_number(Attribute attribute, int64_t value) {
    add(attribute, DW_FORM_sdata).sleb128(value);
    return *this;
}

UnitWriter& UnitWriter::expression(Attribute attribute, const Chunk& operations) {
    add(attribute, DW_FORM_exprloc).uleb128(operations.size());
    values_.append(operations.bytes);
    return *this;
}

UnitWriter& UnitWriter::reference(Attribute attribute, EntryId entry) {
    new_references_.emplace_back(values_.size(), entry);
    add(attribute, DW_FORM_ref4).u32(0);
    return *this;
}

UnitWriter& UnitWriter::reference(Attribute attribute, Label unit, uint32_t offset) {
    put_section_offset(add(attribute, DW_FORM_ref_addr), unit, offset);
    return *this;
}

UnitWriter& UnitWriter::address(Attribute attribute, uint32_t code_offset) {
    add(attribute, DW_FORM_addr).pointer(code_, int32_t(code_offset));
    return *this;
}

UnitWriter& UnitWriter::covers(llvm::ArrayRef<CodeRange> ranges) {
    if (ranges.size() != 1) return range_list(ranges);
    return address(DW_AT_low_pc, ranges[0].begin).number(DW_AT_high_pc, ranges[0].end - ranges[0].begin);
}

// The unit's base address is the start of the managed code, so that its lists of ranges need no relocations.
UnitWriter& UnitWriter::owns(llvm::ArrayRef<CodeRange> ranges) {
    Chunk& header = parts_.ranges;
    header.open_length();
    header.u16(kDwarfVersion);
    header.u8(kAddressSize);
    header.u8(0);  // no segments
    header.u32(0); // no table of offsets
    put_section_offset(add(DW_AT_stmt_list, DW_FORM_sec_offset), places_.lines);
    return address(DW_AT_low_pc, 0).range_list(ranges);
}

EntryId UnitWriter::new_id() {
    offsets_.push_back(0);
    return EntryId(offsets_.size() - 1);
}

UnitParts<Chunk> UnitWriter::finish() {
    for (const auto& [field, entry] : references_) parts_.entries.patch32(field, offset_of(entry));
    parts_.entries.close_length(kAfterLength);
    if (parts_.ranges.size() != 0) parts_.ranges.close_length(kAfterLength);
    parts_.abbreviations.u8(0);
    return std::move(parts_);
}

Chunk& UnitWriter::add(Attribute attribute, Form form) {
    forms_.uleb128(attribute);
    forms_.uleb128(form);
    return values_;
}

UnitWriter& UnitWriter::range_list(llvm::ArrayRef<CodeRange> ranges) {
    Chunk& list = parts_.ranges;
    put_section_offset(add(DW_AT_ranges, DW_FORM_sec_offset), places_.ranges, list.size());
    for (const CodeRange range : ranges) {
        list.u8(DW_RLE_offset_pair);
        list.uleb128(range.begin);
        list.uleb128(range.end);
    }
    list.u8(DW_RLE_end_of_list);
    return *this;
}

void UnitWriter::finish_entry(uint8_t has_children) {
    Chunk shape;
    shape.uleb128(tag_);
    shape.u8(has_children);
    shape.append(forms_.bytes);
    shape.u16(0);
    const auto [code, is_new] =
        abbreviation_codes_.try_emplace(llvm::toStringRef(shape.bytes), abbreviation_codes_.size() + 1);
    if (is_new) {
        parts_.abbreviations.uleb128(code->second);
        parts_.abbreviations.append(shape.bytes);
    }

    Chunk& out = parts_.entries;
    out.uleb128(code->second);
    for (const auto& [field, entry] : new_references_) references_.emplace_back(out.size() + field, entry);
    out.append(values_);
    forms_.bytes.clear();
    values_.bytes.clear();
    values_.fixups.clear();
    new_references_.clear();
}

} // namespace aotc::debug
