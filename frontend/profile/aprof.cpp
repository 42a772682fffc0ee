#include "frontend/profile/aprof.h"

#include "frontend/errors.h"
#include "frontend/metadata/blob_reader.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/EndianStream.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cmath>

namespace aotc::profile {
namespace {

constexpr size_t kWordSize = 8;

class Encoder {
public:
    std::string bytes;

    void number(uint64_t value) { llvm::encodeULEB128(value, out_); }
    void word(uint64_t value) { llvm::support::endian::write(out_, value, llvm::endianness::little); }
    void count(double value) { word(value > 0 ? uint64_t(std::clamp(std::round(value), 1.0, 0x1p63)) : 0); }
    void text(const std::string& value) {
        number(value.size());
        bytes += value;
    }

    void describe(const MethodCounts& method) {
        text(method.definition);
        text(method.instantiation);
        number(method.jit_hash);
        number(method.il_hash);
        number(method.is_own);
        number(uint8_t(method.form));
        number(method.blocks.size());
        for (const BlockSignature& block : method.blocks)
            for (const uint32_t field : {block.offset, block.instructions, block.hash, uint32_t(block.ending)})
                number(field);
        number(method.edges.size());
        for (const EdgeCount& edge : method.edges) {
            number(edge.from + 1); // kOutside becomes 0
            number(edge.to);
        }
        number(method.sites.size());
        for (const SiteCounts& site : method.sites)
            for (const uint32_t field : {site.offset, uint32_t(site.kind), site.signature, uint32_t(site.seen.size())})
                number(field);
    }

private:
    llvm::raw_string_ostream out_{bytes};
};

class SectionReader {
public:
    SectionReader(metadata::BlobReader description, metadata::BlobReader counts)
        : description_(description), counts_(counts) {}

    Profile read() {
        names_.resize(length());
        for (std::string_view& name : names_) name = text();
        Profile profile;
        for (size_t left = length(); left > 0; --left) profile.methods.push_back(method());
        for (size_t left = length(); left > 0; --left) profile.reflection.emplace_back(text());
        if (!counts_.at_end()) damaged();
        return profile;
    }

private:
    [[noreturn]] void damaged() const { description_.fail("is damaged"); }

    uint64_t number(uint64_t most = UINT64_MAX) {
        constexpr size_t kLongest = 10; // LLVM would go on, and shift by more than 63 bits
        metadata::BlobReader ahead = description_;
        const metadata::Bytes rest = ahead.bytes(std::min<size_t>(ahead.remaining(), kLongest));
        unsigned size = 0;
        const char* error = nullptr;
        const uint64_t value = llvm::decodeULEB128(rest.data(), &size, rest.data() + rest.size(), &error);
        if (error || value > most) damaged();
        description_.skip(size);
        return value;
    }
    uint32_t number32() { return uint32_t(number(UINT32_MAX)); }
    size_t length() { return number(description_.remaining()); }

    std::string_view text() { return metadata::as_text(description_.bytes(length())); }

    MethodCounts method() {
        MethodCounts method{.definition = std::string(text()),
                            .instantiation = std::string(text()),
                            .jit_hash = number32(),
                            .il_hash = number(),
                            .is_own = number(1) != 0,
                            .form = CountForm(number(uint8_t(CountForm::JitBlocks)))};
        for (size_t left = length(); left > 0; --left)
            method.blocks.push_back({number32(), number32(), number32(), uint16_t(number(UINT16_MAX))});
        if (!std::ranges::is_sorted(method.blocks, {}, &BlockSignature::offset)) damaged();
        for (size_t left = length(); left > 0; --left)
            if (const EdgeCount edge{number32() - 1, number32(), double(counts_.u64())};
                edge.count > 0 || method.form != CountForm::Edges)
                method.edges.push_back(edge);
        for (size_t left = length(); left > 0; --left)
            if (SiteCounts counts = site(); counts.total > 0) method.sites.push_back(std::move(counts));
        return method;
    }

    SiteCounts site() {
        SiteCounts site{number32(), SiteKind(number(uint8_t(SiteKind::Length))), number32(), double(counts_.u64())};
        for (size_t left = number(); left > 0; --left) {
            const uint64_t value = counts_.u64();
            const uint64_t count = counts_.u64();
            if (count == 0) continue;
            if (site.kind != SiteKind::Length && value >= names_.size()) damaged();
            site.seen.push_back(
                {site.kind == SiteKind::Length ? std::to_string(value) : std::string(names_[value]), double(count)});
        }
        return site;
    }

    metadata::BlobReader description_, counts_;
    std::vector<std::string_view> names_;
};

Profile read_section(metadata::BlobReader& file, std::string_view path) {
    if (!llvm::equal(file.bytes(kAprofMagic.size()), kAprofMagic.bytes())) file.fail("is damaged");
    if (const uint64_t version = file.u64(); version != kAprofVersion)
        throw InputError(llvm::formatv("{0}: the profile has format version {1}, and this aotc reads version {2}\n"
                                       "  use the aotc that made it, or make a new profile with this one",
                                       path, version, kAprofVersion));
    const uint64_t hash = file.u64();
    const uint64_t description_size = file.u64();
    const uint64_t counts_size = file.u64();
    const metadata::Bytes description = file.bytes(description_size);
    const metadata::Bytes counts = file.bytes(counts_size);
    if (llvm::xxh3_64bits({description.data(), description.size()}) != hash) file.fail("is damaged");
    return SectionReader({description, path, "the profile"}, {counts, path, "the profile"}).read();
}

} // namespace

Profile parse_aprof(llvm::MemoryBufferRef file) {
    const std::string_view path = file.getBufferIdentifier();
    metadata::BlobReader reader(llvm::arrayRefFromStringRef(file.getBuffer()), path, "the profile");
    Profile profile = read_section(reader, path);
    while (!reader.at_end()) profile.add(read_section(reader, path));
    return profile;
}

std::string describe_section(llvm::ArrayRef<const MethodCounts*> methods, llvm::ArrayRef<std::string> names,
                             llvm::ArrayRef<std::string> reflection) {
    Encoder description;
    description.number(names.size());
    for (const std::string& name : names) description.text(name);
    description.number(methods.size());
    uint64_t words = 0;
    for (const MethodCounts* method : methods) {
        description.describe(*method);
        words += method->edges.size();
        for (const SiteCounts& site : method->sites) words += 1 + 2 * site.seen.size();
    }
    description.number(reflection.size());
    for (const std::string& record : reflection) description.text(record);
    description.bytes.resize(llvm::alignTo(description.bytes.size(), kWordSize));

    Encoder header;
    header.bytes = kAprofMagic;
    header.word(kAprofVersion);
    header.word(llvm::xxh3_64bits(description.bytes));
    header.word(description.bytes.size());
    header.word(words * kWordSize);
    return header.bytes + description.bytes;
}

std::string encode_aprof(const Profile& profile) {
    std::vector<const MethodCounts*> methods;
    std::vector<std::string> names;
    llvm::StringMap<uint64_t> name_indexes;
    const auto value_of = [&](SiteKind kind, const std::string& name) {
        if (kind == SiteKind::Length) return uint64_t(std::stoull(name));
        const auto [known, is_new] = name_indexes.try_emplace(name, names.size());
        if (is_new) names.push_back(name);
        return known->second;
    };

    Encoder counts;
    for (const MethodCounts& method : profile.methods) {
        methods.push_back(&method);
        for (const EdgeCount& edge : method.edges) counts.count(edge.count);
        for (const SiteCounts& site : method.sites) {
            counts.count(site.total);
            for (const Observation& observation : site.seen) {
                counts.word(value_of(site.kind, observation.name));
                counts.count(observation.count);
            }
        }
    }
    return describe_section(methods, names, profile.reflection) + counts.bytes;
}

} // namespace aotc::profile
