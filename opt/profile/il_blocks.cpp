#include "opt/profile/il_blocks.h"

#include "frontend/types/type_system.h"

namespace aotc {
namespace {

// CoreLib's routines whose last argument is a length.
constexpr std::pair<std::string_view, std::string_view> kLengthTakers[] = {
    {"SpanHelpers", "Memmove"}, {"SpanHelpers", "SequenceEqual"},       {"SpanHelpers", "ClearWithoutReferences"},
    {"Buffer", "Memmove"},      {"Buffer", "BulkMoveWithWriteBarrier"},
};

bool takes_length(const MethodDesc* method) {
    return llvm::is_contained(kLengthTakers, std::pair(method->owner()->name(), method->name())) &&
           method->assembly() == method->system().core_library() &&
           method->signature().parameters.back()->kind() == TypeKind::UIntPtr;
}

} // namespace

IlBlocks::IlBlocks(const Function& function) : order_(function.reverse_post_order()), origins_(function.block_limit()) {
    SideTable<Block, bool> is_settled(function.block_limit());
    for (const Block block : order_) {
        const Inst& last = function[function.terminator(block)];
        const bool opens_try = last.op == Op::EnterTry;
        const uint32_t start = opens_try ? last.il_offset : function[block].il_offset;
        if (start != kNoIlOffset) origins_[block] = {start, true, opens_try};
        has_il_ |= start != kNoIlOffset;

        // A block without an offset belongs with its first predecessor. Handlers are entered from outside.
        const Origin origin = origins_[block];
        is_settled[block] = true;
        for (const Edge edge : llvm::ArrayRef(function[block].successors).take_front(opens_try ? 1 : SIZE_MAX))
            if (!std::exchange(is_settled[edge.to], true))
                origins_[edge.to] = {origin.offset, false, origin.is_entering};
    }
}

std::optional<std::pair<uint32_t, uint32_t>> IlBlocks::il_edge(Block from, Block to) const {
    if (!origins_[to].starts || origins_[from].is_entering) return std::nullopt;
    return std::pair(origins_[from].offset, origins_[to].offset);
}

std::optional<profile::SiteKind> site_kind(const Inst& inst) {
    using profile::SiteKind;
    switch (inst.op) {
    case Op::CallVirtual: return SiteKind::Receiver;
    case Op::IsInstance:
    case Op::CheckCast: return SiteKind::Cast;
    case Op::CallIndirect: return SiteKind::Target;
    case Op::Call: return takes_length(inst.method()) ? std::optional(SiteKind::Length) : std::nullopt;
    default: return std::nullopt;
    }
}

} // namespace aotc
