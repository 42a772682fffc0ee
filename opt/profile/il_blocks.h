// Relates freshly imported IR to the IL in whose terms profiles speak.
#pragma once

#include "frontend/profile/profile.h"
#include "opt/ir/function.h"

namespace aotc {

class IlBlocks {
public:
    explicit IlBlocks(const Function& function);

    [[nodiscard]] llvm::ArrayRef<Block> reverse_post_order() const { return order_; }
    // False for a body that the importer made up.
    [[nodiscard]] bool has_il() const { return has_il_; }
    // The offsets of the two IL blocks, if the edge leads from one into the other. Several edges may give one pair.
    [[nodiscard]] std::optional<std::pair<uint32_t, uint32_t>> il_edge(Block from, Block to) const;

private:
    struct Origin {
        uint32_t offset = profile::kOutside; // of the IL block that this is a part of
        bool starts = false;                 // control enters the IL block here
        bool is_entering = false;            // this opens a try, and the IL block's code is still to come
    };

    std::vector<Block> order_;
    SideTable<Block, Origin> origins_;
    bool has_il_ = false;
};

// What a profile may know of the instruction, by its op alone.
std::optional<profile::SiteKind> site_kind(const Inst& inst);

} // namespace aotc
