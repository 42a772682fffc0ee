// A variable whose address is passed to a call lies in memory throughout, however rare the call: the Grow of a builder,
// or what is left of a guarded call with an `out` parameter. If no callee keeps the address, the method's own accesses
// can go to a twin slot, which promotion turns into values, and the two are made equal only around those calls.
#include "opt/phases/phases.h"

#include "frontend/runtime/call_shape.h"
#include "opt/analysis/frequency.h"
#include "opt/ir/builder.h"
#include "opt/phases/slot_parts.h"
#include "opt/program/memory_facts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include <bit>

namespace aotc {
namespace {

constexpr uint32_t kLargestSlot = 63; // so that a word has a bit for each byte, and for the end
constexpr double kLeastGain = 2;      // accesses saved for each one that is added
constexpr uint32_t kMostAdded = 256;  // accesses, for one slot

uint64_t bytes_of(const SlotRange& range) { return (uint64_t(1) << range.end) - (uint64_t(1) << range.begin); }

struct Candidate {
    bool is_refused = false;
    bool is_lent_in_try = false;
    bool is_used_after_throw = false;
    uint64_t touched = 0; // a bit for each byte
    uint64_t cuts = 0;    // where an access starts or ends
    uint64_t floats = 0;  // where one of a float starts
    Weight accesses;
    Weight copies; // in or out
    uint32_t copy_count = 0;
    llvm::SmallVector<Piece, 4> pieces;
    std::optional<Slot> twin;
};

SideTable<Block, bool> blocks_after_throw(const Function& function, llvm::ArrayRef<Block> order) {
    SideTable<Block, bool> found(function.block_limit());
    llvm::SmallVector<Block, 16> pending;
    for (const Block block : order)
        if (function[function[block].insts[0]].op == Op::HandlerEntry) pending.push_back(block);
    while (!pending.empty())
        if (const Block block = pending.pop_back_val(); !std::exchange(found[block], true))
            for (const Edge edge : function[block].successors) pending.push_back(edge.to);
    return found;
}

class Lending {
public:
    explicit Lending(Function& function)
        : function_(function), borrowing_(function.memory_facts->borrowing), order_(function.reverse_post_order()),
          candidates_(function.slots.size()) {}

    bool run() {
        if (!has_borrower()) return false;
        const BlockWeights weights = block_weights(function_);
        const SideTable<Block, bool> is_after_throw = blocks_after_throw(function_, order_);
        for (const Block block : order_)
            for (const Value value : function_[block].insts) survey(value, weights[block], is_after_throw[block]);

        bool has_twin = false;
        for (const auto [index, candidate] : llvm::enumerate(candidates_)) {
            if (!repays(candidate, function_.slots[index])) continue;
            candidate.twin = function_.add_slot(function_.slots[index]);
            has_twin = true;
        }
        if (has_twin) llvm::for_each(order_, [&](Block block) { rewrite(block); });
        return has_twin;
    }

private:
    bool has_borrower() {
        for (const Block block : order_) {
            for (const Value value : function_[block].insts) {
                if (!is_call(function_[value].op)) continue;
                for (const auto [position, operand] : llvm::enumerate(function_.operands(value)))
                    if (candidate_at(operand) && !borrowing_.of(function_[value]).keeps(position)) return true;
            }
        }
        return false;
    }

    Candidate* candidate_at(Value address) {
        const Inst& inst = function_[address];
        return inst.op == Op::SlotAddress ? &candidates_[index_of(inst.slot())] : nullptr;
    }

    std::optional<SlotRange> range_at(Value user, size_t position) const {
        const Op op = function_[user].op;
        if (position == 0) return op == Op::Load ? read_range(function_, user) : written_range(function_, user);
        return op == Op::Copy ? read_range(function_, user) : std::nullopt;
    }

    void survey(Value value, Weight weight, bool is_after_throw) {
        const Inst& inst = function_[value];
        for (const auto [position, operand] : llvm::enumerate(function_.operands(value))) {
            Candidate* candidate = candidate_at(operand);
            if (!candidate) continue;
            candidate->is_used_after_throw |= is_after_throw;
            if (const std::optional<SlotRange> range = range_at(value, position)) {
                note_access(*candidate, inst, *range, weight);
            } else if (const AddressUses uses = borrowing_.of(inst); !uses.keeps(position)) {
                // A callee that throws leaves its writes in the slot alone.
                candidate->is_lent_in_try |= uses.writes(position) && function_[inst.block].region != Region::None;
                candidate->copies += weight * (uses.writes(position) ? 2 : 1);
                candidate->copy_count += uses.writes(position) ? 2 : 1;
            } else {
                candidate->is_refused = true;
            }
        }
    }

    static void note_access(Candidate& candidate, const Inst& inst, const SlotRange& range, Weight weight) {
        const bool is_scalar = inst.op == Op::Load || inst.op == Op::Store;
        candidate.is_refused |= range.begin < 0 || range.end > kLargestSlot || inst.has(effect::Orders) ||
                                (is_scalar && is_vector(type_of(inst.access())));
        if (candidate.is_refused) return;
        candidate.touched |= bytes_of(range);
        candidate.cuts |= uint64_t(1) << range.begin | uint64_t(1) << range.end;
        if (is_scalar && is_float(type_of(inst.access()))) candidate.floats |= uint64_t(1) << range.begin;
        // Copying a whole struct costs as much from registers.
        if (is_scalar || inst.op == Op::Zero) candidate.accesses += weight;
    }

    // Bytes that only callees touch need no twin.
    static bool find_pieces(Candidate& candidate, const SlotData& slot) {
        for (uint64_t left = candidate.touched; left != 0;) {
            const uint32_t offset = std::countr_zero(left);
            const uint32_t to_cut = std::countr_zero(candidate.cuts >> (offset + 1)) + 1;
            const uint32_t size = std::min(std::bit_floor(to_cut), 1U << std::countr_zero(offset | kPointerSize));
            Access access = unsigned_access(size);
            if ((candidate.floats >> offset & 1U) && size >= size_of(Access::F32))
                access = size == size_of(Access::F32) ? Access::F32 : Access::F64;
            for (const GcWord word : slot.gc_words) {
                if (offset - word.offset >= kPointerSize) continue;
                if (size != kPointerSize) return false;
                access = access_of(word.type);
            }
            if (offset + size > slot.size) return false;
            candidate.pieces.push_back({offset, access});
            left &= ~bytes_of({Slot(), offset, offset + size});
        }
        return true;
    }

    bool repays(Candidate& candidate, const SlotData& slot) const {
        if (candidate.is_refused || candidate.copy_count == 0 || slot.pins || slot.size > kLargestSlot) return false;
        if ((candidate.is_lent_in_try && candidate.is_used_after_throw) || !find_pieces(candidate, slot)) return false;
        const size_t pieces = candidate.pieces.size();
        return candidate.copy_count * pieces <= kMostAdded && is_frequent(function_, candidate.accesses) &&
               candidate.accesses.exceeds(candidate.copies * (kLeastGain * double(pieces)));
    }

    void copy(Builder& builder, const Candidate& candidate, Slot to, Slot from) {
        for (const auto [offset, access] : candidate.pieces)
            builder.store(access, {function_.slot_address(to), offset, Place::Stack},
                          builder.load(access, {function_.slot_address(from), offset, Place::Stack}));
    }

    void rewrite(Block block) {
        Builder builder(function_, block);
        llvm::SmallSetVector<Slot, 4> written;
        for (const Value value : std::exchange(function_[block].insts, {})) {
            const Inst& inst = function_[value];
            builder.attribute_to(inst);
            while (inst.op != Op::Result && !written.empty()) {
                const Slot slot = written.pop_back_val();
                const Candidate& candidate = candidates_[index_of(slot)];
                if (inst.op != Op::Unreachable) copy(builder, candidate, *candidate.twin, slot);
            }
            for (const auto [position, operand] : llvm::enumerate(function_.operands(value))) {
                const Candidate* candidate = candidate_at(operand);
                if (!candidate || !candidate->twin) continue;
                const Inst& address = function_[operand];
                if (is_call(inst.op)) {
                    copy(builder, *candidate, address.slot(), *candidate->twin);
                    if (borrowing_.of(inst).writes(position)) written.insert(address.slot());
                } else {
                    operand = function_.slot_address(*candidate->twin, address.slot_offset());
                }
            }
            builder.keep(value);
        }
    }

    Function& function_;
    const Borrowing& borrowing_;
    const std::vector<Block> order_;
    std::vector<Candidate> candidates_;
};

} // namespace

Changes lend_slots(Function& function) {
    if (function.slots.empty() || !function.memory_facts || !may_have_frequent_code(function)) return {};
    return Lending(function).run() ? change::Memory | promote_slots(function) : Changes();
}

} // namespace aotc
