#include "backend/object/object_file.h"

#include "frontend/errors.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace aotc {

namespace {

constexpr uint8_t kTrapInstruction = 0xCC;
constexpr uint64_t kMaxSectionSize = INT32_MAX;

// False for a kind that holds no plain distance.
bool fill_in_distance(uint8_t* field, RelocationKind kind, int64_t distance) {
    using namespace llvm::support::endian;
    constexpr uint32_t kBranchBits = 26;
    if (kind == RelocationKind::Relative32 || kind == RelocationKind::Call32) {
        write32le(field, uint32_t(distance));
        return true;
    }
    if (kind != RelocationKind::Branch26) return false;
    const int64_t instructions = distance / int64_t(sizeof(uint32_t));
    if (!llvm::isInt<kBranchBits>(instructions))
        throw InputError("the program has more than 128 MiB of code, which is as far as the target's calls reach");
    write32le(field, read32le(field) | (instructions & llvm::maskTrailingOnes<uint32_t>(kBranchBits)));
    return true;
}

} // namespace

Label ObjectFile::new_label() {
    targets_.emplace_back();
    return Label(targets_.size() - 1);
}

Label ObjectFile::label_at(Spot place) {
    Label label = new_label();
    bind(label, place);
    return label;
}

Label ObjectFile::external(std::string_view name) {
    auto [entry, is_new] = externals_.try_emplace(name);
    if (is_new) {
        entry->second = new_label();
        targets_.back() = {.state = Target::State::External, .external_name = entry->first()};
    }
    return entry->second;
}

void ObjectFile::bind(Label label, Spot place) {
    Target& target = targets_[size_t(label)];
    require(label != Label::None && target.state == Target::State::Unbound, "a label is bound twice");
    target = {Target::State::Bound, place};
}

Spot ObjectFile::reserve(Section section, uint32_t alignment, uint32_t size) {
    SectionData& data = sections_[size_t(section)];
    uint64_t start = llvm::alignTo(is_zeroed(section) ? data.zeroed_size : data.size(), alignment);
    uint64_t end = start + size;
    if (end > kMaxSectionSize) throw InputError("the program has more than 2 GB of code or static data");
    data.alignment = std::max(data.alignment, alignment);
    if (is_zeroed(section))
        data.zeroed_size = uint32_t(end);
    else
        data.bytes.resize(end, is_code(section) ? kTrapInstruction : 0);
    return {section, uint32_t(start)};
}

Spot ObjectFile::add(Section section, uint32_t alignment, const Chunk& chunk) {
    require(!is_zeroed(section), "a zeroed section cannot hold bytes");
    Spot place = reserve(section, alignment, chunk.size());
    SectionData& data = sections_[size_t(section)];
    data.bytes.resize(place.offset);
    data.append(chunk);
    return place;
}

std::pair<Chunk, Spot> ObjectFile::move_to_zeroed(Section section) {
    SectionData data = std::exchange(sections_[size_t(section)], {});
    const Spot start = reserve(Section::Zeroed, data.alignment, data.size());
    for (Target& target : targets_)
        if (target.state == Target::State::Bound && target.place.section == section)
            target.place = start + target.place.offset;
    for (Name& name : names_)
        if (name.place.section == section) name.place = start + name.place.offset;
    return {std::move(data), start};
}

void ObjectFile::add_local_name(const std::string& text, Spot place, uint32_t size) {
    auto entry = name_uses_.try_emplace(text).first;
    for (uint32_t& uses = entry->second; entry->second != 0;)
        entry = name_uses_.try_emplace(text + '#' + std::to_string(++uses)).first;
    entry->second = 1;
    names_.push_back({entry->first(), place, size, false});
}

void ObjectFile::add_global_name(const std::string& text, Spot place, uint32_t size) {
    auto [entry, is_new] = name_uses_.try_emplace(text, 1);
    // Calls of C's `log`, say, would come to an export of that name.
    if (!is_new || externals_.contains(text))
        throw InputError("cannot export \"" + text +
                         "\": the runtime uses a native function of that name\n  give the method another EntryPoint");
    names_.push_back({entry->first(), place, size, true});
}

void ObjectFile::resolve_local_fixups() {
    for (unsigned index = 0; index < kSectionCount; ++index) {
        std::erase_if(sections_[index].fixups, [&](const Fixup& fixup) {
            const Target& to = target(fixup.target);
            require(to.state != Target::State::Unbound, "a label is used but never bound");
            if (to.state != Target::State::Bound || to.place.section != Section(index)) return false;
            return fill_in_distance(&sections_[index].bytes[fixup.offset], fixup.kind,
                                    int64_t(to.place.offset) + fixup.addend - fixup.offset);
        });
    }
}

} // namespace aotc
