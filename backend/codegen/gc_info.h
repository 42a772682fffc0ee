// Writes a method's GC info in the runtime's format, version 4.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

namespace aotc::mir {

// What the runtime's format leaves to the machine.
struct GcFormat {
    uint8_t code_unit = 1;  // the bytes in which code offsets count
    uint8_t count_base = 2; // of the numbers of safepoints and of registers
    uint8_t frame_register_base = 3;
    uint16_t tail_call_flag = 0; // in the header of a method whose return address must not be hijacked
};

struct GcSlot {
    enum class Kind : uint8_t { Register, Stack, Untracked }; // in the order of the slot table
    static constexpr uint8_t kInterior = 1;
    static constexpr uint8_t kPinned = 2;

    Kind kind;
    uint8_t flags;
    int32_t place; // a register's number, or the offset from the frame's base
};

// Code offsets are in the format's units.
struct GcDescription {
    struct Safepoint {
        uint32_t offset;
        uint32_t live; // into live_sets
    };
    // Code in which the thread can stop at any instruction, and the same slots are live.
    struct Stretch {
        uint32_t start;
        uint32_t end;
        uint32_t live;
    };

    GcFormat format;
    uint32_t code_size = 0;
    bool has_frame_pointer = false;
    bool has_tail_calls = false;
    std::optional<int32_t> reverse_transition;             // the offset of its frame
    std::vector<GcSlot> slots;                             // distinct, in any order
    std::vector<llvm::SmallVector<uint32_t, 6>> live_sets; // of tracked slots
    std::vector<Safepoint> safepoints;                     // these two in rising order
    std::vector<Stretch> stretches;
};

std::vector<uint8_t> encode_gc_info(const GcDescription& description);

} // namespace aotc::mir
