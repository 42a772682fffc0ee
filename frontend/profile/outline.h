// The basic blocks of a method's IL, and signatures of them that do not depend on tokens or on the numbers of locals.
#pragma once

#include "frontend/il/opcodes.h"
#include "frontend/profile/profile.h"

#include <llvm/ADT/SmallVector.h>

namespace aotc::il {
class Body;
}

namespace aotc::profile {

struct Outline {
    struct Call {
        uint32_t offset;
        uint32_t signature; // as SiteCounts has it
        il::Opcode opcode;
    };

    // Throws InputError if the IL is malformed.
    explicit Outline(const il::Body& body);

    // The call or cast at the offset, or null.
    [[nodiscard]] const Call* call_at(uint32_t offset) const;
    [[nodiscard]] bool starts_block(uint32_t offset) const;

    std::vector<BlockSignature> blocks;
    // For each block, the distinct offsets that it leads to. A `leave` goes straight to its target.
    std::vector<llvm::SmallVector<uint32_t, 2>> successors;
    std::vector<uint32_t> entries; // 0, then the starts of the handlers and filters
    std::vector<Call> calls;       // and casts, by offset
    uint64_t hash = 0;             // of all the blocks and edges
};

} // namespace aotc::profile
