// The stream is a header, the safepoints' offsets, the interruptible ranges, a table of slots, a bit for each tracked
// slot at each safepoint, and the changes of liveness in each 64 units of the ranges. Only the plain forms are written.
#include "backend/codegen/gc_info.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <bit>
#include <numeric>

namespace aotc::mir {
namespace {

constexpr int32_t kWord = 8;
constexpr uint32_t kChunkBits = 6;
constexpr uint32_t kChunkSize = 1U << kChunkBits;

class BitWriter {
public:
    std::vector<uint8_t> bytes;

    [[nodiscard]] size_t size() const { return size_; }

    void skip(size_t count) {
        size_ += count;
        bytes.resize((size_ + 7) / 8);
    }
    void set(size_t position) { bytes[position / 8] |= 1U << position % 8; }

    void bits(uint64_t value, uint32_t count) {
        skip(count);
        for (value &= llvm::maskTrailingOnes<uint64_t>(count); value; value &= value - 1)
            set(size_ - count + std::countr_zero(value));
    }
    void bit(bool value) { bits(value, 1); }

    // Groups of `base` bits, each followed by whether there is another.
    void number(uint64_t value, uint32_t base) {
        do {
            bits(value, base);
            value >>= base;
            bit(value != 0);
        } while (value != 0);
    }
    void signed_number(int64_t value, uint32_t base) {
        for (bool more = true; more; value >>= base) {
            more = !llvm::isIntN(base, value);
            bits(value, base);
            bit(more);
        }
    }

private:
    size_t size_ = 0;
};

class GcEncoder {
public:
    explicit GcEncoder(const GcDescription& description)
        : description_(description), order_(description.slots.size()), numbers_(description.slots.size()) {
        // The short form of a slot has no flags and counts up from the one before, so flagged slots go first.
        const auto key = [&](uint32_t index) {
            const GcSlot& slot = description.slots[index];
            return std::tuple(slot.kind, -slot.flags, slot.place);
        };
        std::iota(order_.begin(), order_.end(), 0);
        llvm::sort(order_, [&](uint32_t a, uint32_t b) { return key(a) < key(b); });
        for (const auto [number, index] : llvm::enumerate(order_)) numbers_[index] = number;
        tracked_ = description.slots.size() - count(GcSlot::Kind::Untracked);

        for (const auto& stretch : description.stretches) {
            if (ranges_.empty() || ranges_.back().second != stretch.start) ranges_.emplace_back(stretch.start, 0);
            ranges_.back().second = stretch.end;
        }
    }

    std::vector<uint8_t> run() {
        write_header();
        write_offsets();
        write_slots();
        if (tracked_ != 0 && !description_.safepoints.empty()) write_safepoint_sets();
        if (tracked_ != 0 && !ranges_.empty()) write_chunks();
        return std::move(out_.bytes);
    }

private:
    struct Change {
        uint32_t slot;
        uint32_t position;
    };

    [[nodiscard]] uint32_t count(GcSlot::Kind kind) const {
        return llvm::count_if(description_.slots, [&](const GcSlot& slot) { return slot.kind == kind; });
    }

    void write_header() {
        constexpr uint32_t kHasFrameRegister = 0x40;
        constexpr uint32_t kHasReverseTransition = 0x200;

        const uint32_t tail_calls = description_.has_tail_calls ? description_.format.tail_call_flag : 0;
        const bool is_fat = !ranges_.empty() || tail_calls != 0 || description_.reverse_transition;
        out_.bit(is_fat);
        if (is_fat)
            out_.bits(tail_calls | (description_.has_frame_pointer ? kHasFrameRegister : 0) |
                          (description_.reverse_transition ? kHasReverseTransition : 0),
                      10);
        else
            out_.bit(description_.has_frame_pointer);
        out_.number(description_.code_size, 8);
        if (is_fat) {
            if (description_.has_frame_pointer)
                out_.number(0, description_.format.frame_register_base); // the usual register
            if (description_.reverse_transition) out_.signed_number(*description_.reverse_transition / kWord, 6);
            out_.number(0, 3); // no slot is in the outgoing area
        }
        out_.number(description_.safepoints.size(), description_.format.count_base);
        if (is_fat) out_.number(ranges_.size(), 1);
    }

    void write_offsets() {
        for (const auto& safepoint : description_.safepoints)
            out_.bits(safepoint.offset, llvm::Log2_32_Ceil(description_.code_size));
        uint32_t previous_end = 0;
        for (const auto& [start, end] : ranges_) {
            out_.number(start - std::exchange(previous_end, end), 6);
            out_.number(end - start - 1, 6);
        }
    }

    void write_slots() {
        const uint32_t registers = count(GcSlot::Kind::Register);
        out_.bit(registers != 0);
        if (registers != 0) out_.number(registers, description_.format.count_base);
        out_.bit(order_.size() != registers);
        if (order_.size() != registers) {
            out_.number(tracked_ - registers, 2);
            out_.number(order_.size() - tracked_, 1);
        }
        const GcSlot* previous = nullptr;
        for (const uint32_t index : order_) {
            const GcSlot& slot = description_.slots[index];
            const bool is_short = previous && previous->kind == slot.kind && previous->flags == 0;
            if (slot.kind == GcSlot::Kind::Register) {
                is_short ? out_.number(slot.place - previous->place - 1, 2) : out_.number(slot.place, 3);
            } else {
                out_.bits(description_.has_frame_pointer ? 2 : 1, 2);
                is_short ? out_.number((slot.place - previous->place) / kWord, 4)
                         : out_.signed_number(slot.place / kWord, 6);
            }
            if (!is_short) out_.bits(slot.flags, 2);
            previous = &slot;
        }
    }

    void write_safepoint_sets() {
        out_.bit(false); // each set stands in place
        for (const auto& safepoint : description_.safepoints) {
            const size_t start = out_.size();
            out_.skip(tracked_);
            for (const uint32_t slot : description_.live_sets[safepoint.live]) out_.set(start + numbers_[slot]);
        }
    }

    void write_chunks() {
        BitWriter chunks;
        llvm::SmallVector<size_t, 8> starts;
        llvm::BitVector live(tracked_);
        llvm::BitVector ever_live(tracked_);
        llvm::SmallVector<Change, 32> changes;
        const auto end_chunk = [&] {
            starts.push_back(chunks.size());
            write_chunk(chunks, ever_live, live, changes);
            ever_live.reset();
            changes.clear();
        };

        uint32_t position = 0;
        for (const auto& stretch : description_.stretches) {
            llvm::BitVector flipped = live;
            live.reset();
            for (const uint32_t slot : description_.live_sets[stretch.live]) live.set(numbers_[slot]);
            flipped ^= live;
            if (position != 0)
                for (const uint32_t slot : flipped.set_bits()) changes.push_back({slot, position});
            for (position += stretch.end - stretch.start; position != 0; position -= kChunkSize) {
                ever_live |= live;
                if (position < kChunkSize) break;
                end_chunk();
            }
        }
        if (position != 0) end_chunk();

        const uint32_t width = std::bit_width(starts.back() + 1);
        out_.number(width, 3);
        for (const size_t start : starts) out_.bits(start + 1, width);
        llvm::append_range(out_.bytes, chunks.bytes);
    }

    void write_chunk(BitWriter& out, const llvm::BitVector& ever_live, const llvm::BitVector& live_at_end,
                     llvm::MutableArrayRef<Change> changes) const {
        out.bit(false); // a plain set
        for (uint32_t slot = 0; slot < tracked_; ++slot) out.bit(ever_live[slot]);
        for (const uint32_t slot : ever_live.set_bits()) out.bit(live_at_end[slot]);
        llvm::sort(changes,
                   [](Change a, Change b) { return std::tie(a.slot, a.position) < std::tie(b.slot, b.position); });
        for (const uint32_t slot : ever_live.set_bits()) {
            for (; !changes.empty() && changes.front().slot == slot; changes = changes.drop_front()) {
                out.bit(true);
                out.bits(changes.front().position, kChunkBits);
            }
            out.bit(false);
        }
    }

    const GcDescription& description_;
    llvm::SmallVector<uint32_t, 16> order_;   // the slots as the table lists them
    llvm::SmallVector<uint32_t, 16> numbers_; // the reverse
    uint32_t tracked_ = 0;
    llvm::SmallVector<std::pair<uint32_t, uint32_t>, 4> ranges_;
    BitWriter out_;
};

} // namespace

std::vector<uint8_t> encode_gc_info(const GcDescription& description) { return GcEncoder(description).run(); }

} // namespace aotc::mir
