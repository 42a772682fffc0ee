// Turns the parts of stack slots (slot_parts.h) into SSA values.
//
// It finds where each part is live, then walks the blocks in reverse post-order with the value that each part holds.
// A live part gets a phi where different values meet, and at every loop head, from where the needless ones are removed
// afterwards. That needs no dominators, and costs the number of edges times the number of parts live on them.
//
// A handler sees only the SSA values from before its try. So a part that may change between there and a handler that
// needs it is written through: its stores stay, and the handler loads it.
#include "opt/phases/phases.h"

#include "opt/ir/vectors.h"
#include "opt/phases/slot_parts.h"
#include "opt/phases/tidy.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

// Time and memory can grow with this product, here and in the allocator. Past it, variables stay in memory.
constexpr size_t kMostBlocksTimesParts = 1 << 24;

// The low bytes of a number, as a Load of `access` would give them after they were stored.
Value reinterpret(Builder& builder, Value value, Access access) {
    const Type wanted = type_of(access);
    const Type given = builder.type_of(value);
    if (given != wanted && is_float(given))
        return reinterpret(builder, builder.unary(Op::BitCast, given == Type::F32 ? Type::I32 : Type::I64, value),
                           access);
    if (given == Type::I64 && size_of(access) < size_of(given)) value = builder.unary(Op::Narrow, Type::I32, value);
    if (given == Type::I32 && size_of(access) > size_of(given)) value = builder.unary(Op::ZeroExtend, Type::I64, value);
    if (given != wanted && is_float(wanted)) return builder.unary(Op::BitCast, wanted, value);
    return is_small(access) ? builder.extend(access, value) : value;
}

class Promoter {
public:
    Promoter(Function& function, llvm::ArrayRef<Block> order, const SlotParts& parts)
        : function_(function), order_(order), parts_(parts), builder_(function), blocks_(function.block_limit()),
          written_through_(parts.size()), current_(parts.size()) {}

    bool run();
    [[nodiscard]] bool keeps(const SlotRange& range) const;

private:
    static constexpr uint32_t kUnseen = UINT32_MAX;

    struct BlockFacts {
        llvm::BitVector live;        // on entry
        llvm::BitVector written;     // by the block
        uint32_t incoming = kUnseen; // in incoming_: for each live part, its value from each predecessor
        uint32_t edges_seen = 0;
        uint32_t edge_index = 0; // among the predecessors of its successor, if it has just one
    };

    [[nodiscard]] std::optional<SlotRange> if_promoted(const std::optional<SlotRange>& range) const {
        return range && parts_.is_promoted(range->slot) ? range : std::nullopt;
    }
    void find_live_parts();
    void find_written_through();

    void enter(Block block);
    void rewrite(Block block);
    size_t reload(Block handler, llvm::ArrayRef<Value> insts);
    void leave(Block block);

    void rewrite_load(Value load, const SlotRange& from);
    void rewrite_store(Value store, const SlotRange& to);
    void rewrite_copy(Value copy, const std::optional<SlotRange>& to, const std::optional<SlotRange>& from);
    void drop(Value value);
    Value read(Slot slot, int64_t offset, Access access);
    Value piece_of(Value whole, Access stored, uint32_t offset, Access access);
    Value zero(uint32_t part) { return function_.constant(type_of(parts_[part].access), 0); }
    Location home(uint32_t part) {
        return {function_.slot_address(parts_[part].slot), parts_[part].offset, Place::Stack};
    }

    Function& function_;
    llvm::ArrayRef<Block> order_;
    const SlotParts& parts_;
    Builder builder_;
    SideTable<Block, BlockFacts> blocks_;
    llvm::BitVector written_through_;
    llvm::SmallDenseMap<uint32_t, llvm::BitVector> reloaded_; // by the index of a handler's entry
    llvm::SmallVector<Value, 32> current_;
    llvm::SmallVector<Value, 128> incoming_;
    llvm::SmallVector<std::pair<Value, uint32_t>, 16> phis_; // with the place of their operands in incoming_
    llvm::SmallVector<Value, 64> old_insts_;
    bool changed_ = false;
};

bool Promoter::run() {
    find_live_parts();
    if (function_.regions.size() > 1) find_written_through();
    for (const Block block : order_)
        for (const auto [index, from] : llvm::enumerate(function_[block].predecessors))
            blocks_[from].edge_index = index;
    for (const Block block : order_) {
        rewrite(block);
        leave(block);
    }
    for (const auto [phi, first] : phis_)
        function_.set_operands(
            phi, llvm::ArrayRef(incoming_).slice(first, function_[function_[phi].block].predecessors.size()));
    if (!phis_.empty()) remove_needless_phis(function_, order_);
    function_.sweep();
    return changed_;
}

// Whether writes to any of the range must still reach memory.
bool Promoter::keeps(const SlotRange& range) const {
    return function_.slots[index_of(range.slot)].pins ||
           llvm::any_of(parts_.within(range), [&](uint32_t part) { return written_through_[part]; });
}

void Promoter::find_live_parts() {
    for (const Block block : order_) {
        BlockFacts& facts = blocks_[block];
        facts.live.resize(parts_.size());
        facts.written.resize(parts_.size());
        for (const Value value : function_[block].insts) {
            if (const auto range = if_promoted(read_range(function_, value)))
                for (const uint32_t part : parts_.within(*range))
                    if (!facts.written[part]) facts.live.set(part);
            if (const auto range = if_promoted(written_range(function_, value)))
                for (const uint32_t part : parts_.within(*range)) facts.written.set(part);
        }
    }
    llvm::BitVector passing;
    for (bool changed = true; changed;) {
        changed = false;
        for (const Block block : llvm::reverse(order_)) {
            BlockFacts& facts = blocks_[block];
            for (const Edge edge : function_[block].successors) {
                passing = blocks_[edge.to].live;
                passing.reset(facts.written);
                changed |= passing.test(facts.live);
                facts.live |= passing;
            }
        }
    }
}

// Before a handler there may have run a part of its try, the fault handlers beside it, and any filter: even an outer
// one runs before the frame is unwound.
void Promoter::find_written_through() {
    const auto kind = [&](Region region) { return function_.regions[index_of(region)].kind; };
    SideTable<Region, llvm::BitVector> written_in(function_.regions.size());
    llvm::BitVector written_in_filters(parts_.size());
    for (const Block block : order_) {
        Region region = function_[block].region;
        for (; region != Region::None; region = function_.regions[index_of(region)].parent) {
            written_in[region] |= blocks_[block].written;
            if (kind(region) == RegionKind::Filter) written_in_filters |= blocks_[block].written;
        }
    }
    for (const Block block : order_) {
        const Inst& last = function_[function_.terminator(block)];
        if (last.op != Op::EnterTry) continue;
        llvm::BitVector stale = written_in_filters;
        stale |= written_in[Region(last.number)];
        for (const Edge handler : llvm::drop_begin(function_[block].successors)) {
            llvm::BitVector& reloaded = reloaded_[index_of(handler.to)] = stale;
            reloaded &= blocks_[handler.to].live;
            written_through_ |= reloaded;
            const Region region = function_[handler.to].region;
            if (kind(region) == RegionKind::Fault) stale |= written_in[region];
        }
    }
}

void Promoter::enter(Block block) {
    const BlockFacts& facts = blocks_[block];
    const size_t edges = function_[block].predecessors.size();
    uint32_t first = facts.incoming;
    for (const uint32_t part : facts.live.set_bits()) {
        if (block == Function::kEntry) {
            current_[part] = zero(part);
            continue;
        }
        if (facts.edges_seen == edges && llvm::all_equal(llvm::ArrayRef(incoming_).slice(first, edges))) {
            current_[part] = incoming_[first];
        } else {
            current_[part] = function_.create({.op = Op::Phi, .type = type_of(parts_[part].access)});
            builder_.keep(current_[part]);
            phis_.emplace_back(current_[part], first);
        }
        first += edges;
    }
}

void Promoter::leave(Block block) {
    for (const Edge edge : function_[block].successors) {
        BlockFacts& facts = blocks_[edge.to];
        const size_t edges = function_[edge.to].predecessors.size();
        if (facts.edges_seen++ == 0) {
            facts.incoming = incoming_.size();
            incoming_.resize(incoming_.size() + edges * facts.live.count());
        }
        // A search would be quadratic where the cases of a large switch meet.
        const bool is_only_edge = function_[block].successors.size() == 1;
        size_t place =
            facts.incoming + (is_only_edge ? blocks_[block].edge_index : function_.predecessor_index(edge.to, block));
        for (const uint32_t part : facts.live.set_bits()) {
            incoming_[place] = current_[part];
            place += edges;
        }
    }
}

void Promoter::rewrite(Block block) {
    auto& insts = function_[block].insts;
    old_insts_.assign(insts.begin(), insts.end());
    insts.clear();
    builder_.block = block;
    enter(block);
    const bool is_handler = function_[old_insts_.front()].op == Op::HandlerEntry;
    for (const Value value : llvm::drop_begin(old_insts_, is_handler ? reload(block, old_insts_) : 0)) {
        const Inst& inst = function_[value];
        const std::optional<SlotRange> to = if_promoted(written_range(function_, value));
        const std::optional<SlotRange> from = if_promoted(read_range(function_, value));
        builder_.attribute_to(inst);
        if (!to && !from)
            builder_.keep(value);
        else if (inst.op == Op::Load)
            rewrite_load(value, *from);
        else if (inst.op == Op::Copy)
            rewrite_copy(value, to, from);
        else
            rewrite_store(value, *to);
    }
}

// Loads that an earlier run of this phase left serve again. Returns how many of `insts` it has dealt with.
size_t Promoter::reload(Block handler, llvm::ArrayRef<Value> insts) {
    llvm::BitVector& wanted = reloaded_[index_of(handler)];
    builder_.keep(insts.front());
    size_t done = 1;
    for (; function_[insts[done]].op == Op::Load; ++done) {
        const std::optional<SlotRange> from = if_promoted(read_range(function_, insts[done]));
        if (!from) break;
        const uint32_t part = *parts_.within(*from).begin();
        if (!wanted[part] || parts_[part].access != function_[insts[done]].access()) break;
        wanted.reset(part);
        builder_.keep(current_[part] = insts[done]);
    }
    builder_.attribute_to(function_[insts.front()]);
    for (const uint32_t part : wanted.set_bits()) current_[part] = builder_.load(parts_[part].access, home(part));
    return done;
}

void Promoter::drop(Value value) {
    function_.remove(value);
    changed_ = true;
}

void Promoter::rewrite_load(Value load, const SlotRange& from) {
    function_.replace(load, read(from.slot, from.begin, function_[load].access()));
    changed_ = true;
}

// Also for a Zero.
void Promoter::rewrite_store(Value store, const SlotRange& to) {
    const Inst& inst = function_[store];
    const Value stored = inst.op == Op::Store ? function_.operand(store, 1) : builder_.i32(0);
    for (const uint32_t part : parts_.within(to))
        current_[part] = function_.constant_bits(stored) == 0
                             ? zero(part)
                             : piece_of(stored, inst.access(), parts_[part].offset - to.begin, parts_[part].access);
    if (keeps(to))
        builder_.keep(store);
    else
        drop(store);
}

void Promoter::rewrite_copy(Value copy, const std::optional<SlotRange>& to, const std::optional<SlotRange>& from) {
    const SlotRange& guide = to ? *to : *from;
    const Value memory = function_.operand(copy, to ? 1 : 0);
    // A Copy's place is that of its destination, which is not the object itself even if it is in one.
    const Place place = to || function_[copy].place == Place::Field ? Place::Unknown : function_[copy].place;
    for (const uint32_t part : parts_.within(guide)) {
        const Access access = parts_[part].access;
        const Location in_memory{memory, parts_[part].offset - guide.begin, place};
        if (!to) {
            builder_.store(access, in_memory, current_[part]);
            continue;
        }
        current_[part] =
            from ? read(from->slot, from->begin + in_memory.offset, access) : builder_.load(access, in_memory);
        if (keeps({to->slot, parts_[part].offset, parts_[part].end()}))
            builder_.store(access, home(part), current_[part]);
    }
    drop(copy);
}

// What a Load of `access` gives at `offset` bytes into `whole`, which was stored as `stored`.
Value Promoter::piece_of(Value whole, Access stored, uint32_t offset, Access access) {
    if (access == stored && !is_small(access)) return whole;
    if (is_vector(type_of(stored)))
        return Vectors{builder_, type_of(stored), lane_of(access)}.get(whole, offset / size_of(access));
    if (offset != 0) {
        if (is_float(type_of(stored))) whole = reinterpret(builder_, whole, unsigned_access(size_of(stored)));
        whole = builder_.binary(Op::UShr, whole, builder_.i32(8 * offset));
    }
    return reinterpret(builder_, whole, access);
}

// The bytes may span several parts. Only for a Copy may they also start or end inside one.
Value Promoter::read(Slot slot, int64_t offset, Access access) {
    const int64_t end = offset + size_of(access);
    const Access word = end - offset > 4 ? Access::I64 : Access::I32;
    const bool has_lanes = is_vector(type_of(access));
    Value bits = function_.constant(type_of(has_lanes ? access : word), 0);
    for (const uint32_t index : parts_.within({slot, offset, end})) {
        const SlotPart& part = parts_[index];
        if (part.offset == offset && part.access == access) return current_[index];
        if (part.offset <= offset && end <= part.end())
            return piece_of(current_[index], part.access, offset - part.offset, access);
        if (has_lanes) {
            bits = Vectors{builder_, type_of(access), lane_of(part.access)}.set(
                bits, (part.offset - offset) / size_of(part.access), current_[index]);
            continue;
        }
        Value piece = reinterpret(builder_, current_[index], unsigned_access(size_of(part.access)));
        if (part.offset < offset) piece = builder_.binary(Op::UShr, piece, builder_.i32(8 * (offset - part.offset)));
        piece = reinterpret(builder_, piece, word);
        if (part.offset > offset) piece = builder_.binary(Op::Shl, piece, builder_.i32(8 * (part.offset - offset)));
        bits = builder_.binary(Op::Or, bits, piece);
    }
    return has_lanes ? bits : reinterpret(builder_, bits, access);
}

// Gives up the memory of the promoted slots, except where stores to it stay.
void shrink_slots(Function& function, const SlotParts& parts, llvm::function_ref<bool(const SlotRange&)> keeps) {
    for (const auto [index, slot] : llvm::enumerate(function.slots)) {
        const auto id = Slot(index);
        if (!parts.is_promoted(id)) continue;
        llvm::erase_if(slot.gc_words,
                       [&](GcWord word) { return !keeps({id, word.offset, word.offset + kPointerSize}); });
        if (!keeps({id, 0, slot.size})) slot = {};
    }
}

} // namespace

Changes promote_slots(Function& function) {
    // A load may have become any value at all.
    constexpr Changes kPromoted = change::Constants | change::Types | change::Memory | change::Values | change::Uses;
    if (function.slots.empty()) return {};
    function.sweep();
    for (Changes changes;;) {
        const std::vector<Block> order = prune_and_order(function);
        const SlotParts parts(function, order);
        if (!parts.has_work()) {
            shrink_slots(function, parts, [](const SlotRange&) { return false; });
            return changes;
        }
        if (order.size() * parts.size() > kMostBlocksTimesParts) return changes;
        Promoter promoter(function, order, parts);
        const bool has_promoted = promoter.run();
        shrink_slots(function, parts, [&](const SlotRange& range) { return promoter.keeps(range); });
        changes |= kPromoted.when(has_promoted);
        if (!has_promoted || !parts.frees_addresses()) return changes;
        // Accesses through an address that was kept in a local now name its slot, once they are folded.
        changes |= simplify(function);
        changes |= remove_dead_code(function);
    }
}

} // namespace aotc
