// Collects a method's bytes while the sizes of its branches and paddings are still open. `finish` settles those, fills
// in references to labels, and appends the constants and jump tables.
#pragma once

#include "backend/codegen/machine_code.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallBitVector.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>
#include <span>

namespace aotc::mir {

enum class Label : uint32_t {};

// A place in the code, whose offset is known after `finish`.
struct Position {
    uint32_t bytes = 0; // before it, not counting the gaps
    uint32_t gaps = 0;  // branches and paddings before it

    bool operator==(const Position&) const = default;
};

// A branch is any instruction whose size depends on its distance from a label. `form` is the target's word for which.
struct BranchFormat {
    // The size of a branch to `distance` bytes from its own start. It never shrinks as the distance grows.
    uint32_t (*size)(uint32_t form, int64_t distance);
    void (*write)(std::span<uint8_t> into, uint32_t form, int64_t distance);
    void (*pad)(std::span<uint8_t> into);
    uint32_t most_padding = UINT32_MAX; // bytes that the alignment of a loop is worth
    // Whether a branch of this form is sure to be taken by a thread that has just taken another to it.
    bool (*can_relay)(uint32_t form) = nullptr;
};

class CodeBuffer {
public:
    CodeBuffer(const BranchFormat& format, size_t labels) : format_(format), labels_(labels), allows_relays_(labels) {}

    llvm::SmallVector<char, 1024> bytes;

    [[nodiscard]] Position here() const { return {uint32_t(bytes.size()), uint32_t(gaps_.size())}; }
    Label new_label();
    void bind(Label label) { labels_[uint32_t(label)] = here(); }
    void branch(uint32_t form, Label to);
    // Lets a branch to the label, which is one of the first, stay short by going to a like branch nearby: a relay.
    void allow_relays(Label to) { allows_relays_.set(uint32_t(to)); }
    // Pads to a multiple of `alignment`, if the code from here to `end` is short and then spans fewer such windows.
    void align(uint32_t alignment, Label end);

    // These two are about the 32 bits at `field`. For a label, they become label + addend - field.
    void refer(Position field, Label label, int32_t addend) { references_.push_back({field, label, addend}); }
    void relocate(Position field, RelocationKind kind, const Symbol* target, int64_t addend) {
        relocations_.push_back({field, {0, kind, target, addend}});
    }
    Label constant(uint64_t bits);
    Label vector_constant(const Symbol* hexadecimal); // aligned to 16 bytes
    // Its entries are 32-bit distances from its own start.
    Label jump_table(llvm::ArrayRef<Label> targets);

    void begin_part(CodePart::Kind kind) { parts_.push_back({kind, here()}); }
    void unwind(UnwindStep::Kind kind, uint8_t reg, int32_t value) {
        parts_.back().steps.push_back({here(), {0, kind, reg, value}});
    }
    // Notes that the call just written returns here.
    void mark_return_address() { return_address_ = here(); }
    [[nodiscard]] std::optional<Position> last_return_address() const { return return_address_; }

    // Sets the bytes, alignment, relocations and parts.
    void finish(MachineCode& code);
    [[nodiscard]] bool is_relay(Position position) const {
        return position.gaps < gaps_.size() && gaps_[position.gaps].is_relay &&
               gaps_[position.gaps].bytes_before == position.bytes;
    }
    [[nodiscard]] uint32_t offset(Position position) const { return position.bytes + gap_totals_[position.gaps]; }
    [[nodiscard]] uint32_t offset(Label label) const { return offset(labels_[uint32_t(label)]); }

private:
    struct Gap {
        uint32_t bytes_before;
        uint32_t size = 0;
        Label target{};
        uint32_t form = 0;
        uint8_t alignment = 0; // not 0 for a padding
        bool precedes_data = false;
        bool is_relay = false;
        int32_t relay = 0; // how many gaps later the branch is that it goes to in place of its target
    };
    struct Reference {
        Position field;
        Label label;
        int32_t addend;
    };
    struct Part {
        CodePart::Kind kind;
        Position start;
        llvm::SmallVector<std::pair<Position, UnwindStep>, 8> steps;
    };

    [[nodiscard]] uint32_t start_of(size_t gap) const { return gaps_[gap].bytes_before + gap_totals_[gap]; }
    [[nodiscard]] int64_t distance(size_t gap) const;
    [[nodiscard]] uint32_t padding(size_t gap, uint32_t length) const;
    [[nodiscard]] int32_t find_relay(size_t gap) const;
    void size_gaps();
    void append_data();
    void copy_bytes(std::vector<uint8_t>& out) const;

    const BranchFormat& format_;
    llvm::SmallVector<Position, 32> labels_;
    llvm::SmallBitVector allows_relays_;
    llvm::SmallVector<Gap, 32> gaps_;
    llvm::SmallVector<uint32_t, 32> gap_totals_; // the size of the gaps before each
    llvm::SmallVector<Reference, 8> references_;
    llvm::SmallVector<std::pair<Position, Relocation>, 16> relocations_;
    llvm::SmallMapVector<std::pair<uint64_t, char>, Label, 4> constants_; // a pair, as DenseMap reserves two plain keys
    llvm::MapVector<const Symbol*, Label> vectors_;
    llvm::SmallVector<std::pair<Label, std::vector<Label>>, 0> tables_;
    llvm::SmallVector<Part, 1> parts_;
    std::optional<Position> return_address_;
};

} // namespace aotc::mir
