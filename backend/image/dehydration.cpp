// The format is that of StartupCodeHelpers.RehydrateData. A command is a byte with its kind and a number; a number
// above 28 follows in up to three more bytes.
#include "backend/image/dehydration.h"

#include "backend/image/image_builder.h"

#include <llvm/ADT/MapVector.h>

#include <algorithm>
#include <bit>

namespace aotc {
namespace {

// The number is a count of bytes, an index into the table, or a count of the addresses that follow.
enum class Command : uint8_t { Copy, Skip, ListedDistance, ListedPointer, Distances, Pointers };

constexpr uint32_t kLargestShortNumber = 28;
constexpr uint32_t kLargestNumber = kLargestShortNumber + 0xFF'FFFF;
constexpr uint32_t kAddressSize = 4;
constexpr size_t kShortestSkip = 3; // inside a copy, which it parts in two

unsigned extra_bytes(uint32_t number) {
    return number <= kLargestShortNumber ? 0 : (std::bit_width(number - kLargestShortNumber) + 7) / 8;
}

using Address = std::pair<Label, int32_t>;

Address address_of(const Fixup& fixup) { return {fixup.target, fixup.addend}; }

uint32_t end_of(const Fixup& fixup) {
    require(fixup.kind == RelocationKind::Absolute64 || fixup.kind == RelocationKind::Relative32,
            "the runtime cannot expand this kind of address");
    return fixup.offset + (fixup.kind == RelocationKind::Absolute64 ? sizeof(uint64_t) : sizeof(uint32_t));
}

class Encoder {
public:
    Encoder(const ObjectFile& object, const Chunk& data) : object_(object), bytes_(data.bytes), fixups_(data.fixups) {
        std::ranges::sort(fixups_, {}, &Fixup::offset);
        list_common_addresses();
    }

    Dehydrated run(Label destination) {
        out_.relative(destination);
        uint32_t done = 0;
        for (llvm::ArrayRef<Fixup> rest = fixups_; !rest.empty();) {
            put_bytes(bytes_.slice(done, rest.front().offset - done));
            const size_t taken = put_addresses(rest);
            done = end_of(rest[taken - 1]);
            rest = rest.drop_front(taken);
        }
        put_bytes(bytes_.drop_front(done));
        const uint32_t commands_size = out_.size();
        for (const Address& address : llvm::make_first_range(listed_)) put_address(address);
        return {std::move(out_), commands_size};
    }

private:
    // The most used get the shortest indexes.
    void list_common_addresses() {
        llvm::MapVector<Address, uint32_t> uses;
        for (const Fixup& fixup : fixups_) ++uses[address_of(fixup)];
        auto ranked = uses.takeVector();
        std::ranges::sort(ranked, {}, [](const auto& entry) { return std::pair(~entry.second, entry.first); });
        for (const auto& [address, count] : ranked) {
            const uint32_t index = listed_.size();
            if (uint64_t(count) * (kAddressSize - extra_bytes(index)) <= kAddressSize + 1) break;
            listed_[address] = index;
        }
    }

    void put(Command command, uint32_t number) {
        const unsigned extra = extra_bytes(number);
        out_.u8(uint8_t(command) | (extra ? kLargestShortNumber + extra : number) << 3);
        out_.integer(number - kLargestShortNumber, extra);
    }

    // Another module's function is within reach only through the linker's stub for calls.
    void put_address(Address address) {
        const bool is_external = object_.target(address.first).state == ObjectFile::Target::State::External;
        out_.reference(is_external ? RelocationKind::Call32 : RelocationKind::Relative32, address.first,
                       address.second);
    }

    // Takes one listed address, or a run of others. Returns how many.
    size_t put_addresses(llvm::ArrayRef<Fixup> fixups) {
        const bool are_pointers = fixups[0].kind == RelocationKind::Absolute64;
        if (const auto* found = listed_.find(address_of(fixups[0])); found != listed_.end()) {
            put(are_pointers ? Command::ListedPointer : Command::ListedDistance, found->second);
            return 1;
        }
        size_t count = 1;
        while (count < std::min<size_t>(fixups.size(), kLargestNumber) && fixups[count].kind == fixups[0].kind &&
               fixups[count].offset == end_of(fixups[count - 1]) && !listed_.contains(address_of(fixups[count])))
            ++count;
        put(are_pointers ? Command::Pointers : Command::Distances, count);
        for (const Fixup& fixup : fixups.take_front(count)) put_address(address_of(fixup));
        return count;
    }

    void put_bytes(llvm::ArrayRef<uint8_t> bytes) {
        while (!bytes.empty()) {
            const llvm::ArrayRef<uint8_t> part = bytes.take_front(kLargestNumber);
            size_t size = part.take_while([](uint8_t byte) { return byte == 0; }).size();
            if (size > 1) {
                put(Command::Skip, size);
            } else {
                size = std::ranges::search_n(part, kShortestSkip, 0).begin() - part.begin();
                put(Command::Copy, size);
                out_.append(part.take_front(size));
            }
            bytes = bytes.drop_front(size);
        }
    }

    const ObjectFile& object_;
    llvm::ArrayRef<uint8_t> bytes_;
    std::vector<Fixup> fixups_;
    llvm::MapVector<Address, uint32_t> listed_;
    Chunk out_;
};

} // namespace

Dehydrated dehydrate(const ObjectFile& object, const Chunk& data, Label destination) {
    return Encoder(object, data).run(destination);
}

void dehydrate_data(ImageBuilder& image) {
    ObjectFile& object = image.object;
    const Spot start = object.reserve(Section::Zeroed, 1, 0);
    Chunk data;
    for (const Section section : {Section::Relocated, Section::Data, Section::FrozenObjects}) {
        const auto [contents, place] = object.move_to_zeroed(section);
        data.bytes.resize(place.offset - start.offset);
        data.append(contents);
        for (ImageBuilder::Row& row : image.rows)
            if (row.start.section == section) row.start = place + row.start.offset;
    }
    const auto [contents, commands_size] = dehydrate(object, data, object.label_at(start));
    image.rows.push_back({ModuleRow::DehydratedData, object.add(Section::ReadOnly, 4, contents), commands_size});
}

} // namespace aotc
