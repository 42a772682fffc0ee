// The copy pays if it settles the type tests of a loop, or if the object then need not be allocated.
#include "opt/phases/separate_objects.h"

#include "frontend/runtime/object_layout.h"
#include "opt/analysis/dominators.h"
#include "opt/analysis/escapes.h"
#include "opt/analysis/frequency.h"
#include "opt/phases/block_copier.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr double kLeastShare = 0.25;   // of the flow into the merge
constexpr double kMostEscaping = 0.3;  // uses, for each time through the merge
constexpr double kLeastQuestions = 3;  // likewise
constexpr unsigned kLargestCopy = 500; // instructions, in a trained method
constexpr unsigned kLargestGuessedCopy = 120;

bool asks_type(const Function& function, const ObjectUse& use) {
    const Inst& inst = function[use.user];
    if (use.position != 0 || use.is_interior) return false;
    return inst.op == Op::CallVirtual || inst.op == Op::VirtualTarget || inst.op == Op::IsInstance ||
           inst.op == Op::CheckCast || (inst.op == Op::Load && inst.number == layout::kMethodTable);
}

bool keeps_object(const Function& function, const ObjectUse& use) {
    const Op op = function[use.user].op;
    if (op == Op::Store || op == Op::Select) return use.position == 0;
    return op == Op::Load || op == Op::Copy || op == Op::Zero || op == Op::CheckNull || op == Op::Compare;
}

class Separation {
public:
    Separation(Function& function, std::vector<ObjectUses> merges)
        : function_(function), merges_(std::move(merges)), dominators_(function), weights_(block_weights(function)) {}

    bool run() {
        for (const ObjectUses& merge : merges_) {
            const Block entry = way_of_new_object(merge.object);
            if (entry == Block::None || !promises_enough(merge)) continue;
            const llvm::SetVector<Block> blocks = blocks_to_copy(merge);
            if (!can_copy(blocks)) continue;
            BlockCopier copier(function_);
            copier.copy(blocks.getArrayRef(), entry);
            copier.finish();
            return true;
        }
        return false;
    }

private:
    struct Tally {
        Weight questions; // about its type
        Weight escapes;
        Weight heaviest;
    };

    // The predecessor that brings one often enough.
    [[nodiscard]] Block way_of_new_object(Value phi) const {
        const Block block = function_[phi].block;
        if (is_loop_header(block) || weights_[block].is_cold()) return Block::None;
        for (const auto [from, operand] : llvm::zip_equal(function_[block].predecessors, function_.operands(phi)))
            if (function_[operand].op == Op::New &&
                flow_into(function_, weights_, block, from).exceeds(weights_[block] * kLeastShare))
                return from;
        return Block::None;
    }

    [[nodiscard]] bool is_loop_header(Block block) const {
        return llvm::any_of(function_[block].predecessors,
                            [&](Block from) { return dominators_.position(from) >= dominators_.position(block); });
    }

    [[nodiscard]] bool promises_enough(const ObjectUses& merge) const {
        Tally tally;
        add_uses(merge, tally, 2);
        const Weight merged = weights_[function_[merge.object].block];
        return is_frequent(function_, tally.heaviest) &&
               (tally.questions.exceeds(merged * kLeastQuestions) || (merged * kMostEscaping).exceeds(tally.escapes));
    }

    // A further merge may be separated in its turn.
    void add_uses(const ObjectUses& merge, Tally& tally, unsigned further_merges) const {
        for (const ObjectUse& use : merge.uses) {
            const Block block = function_[use.user].block;
            const auto next = llvm::find_if(merges_, [&](const ObjectUses& other) { return other.object == use.user; });
            if (next != merges_.end() && further_merges > 0 && !is_loop_header(block))
                add_uses(*next, tally, further_merges - 1);
            else if (asks_type(function_, use))
                tally.questions += weights_[block];
            else if (!keeps_object(function_, use))
                tally.escapes += weights_[block];
            if (weights_[block].exceeds(tally.heaviest)) tally.heaviest = weights_[block];
        }
    }

    // The merge first. A try is copied whole, with its handlers.
    [[nodiscard]] llvm::SetVector<Block> blocks_to_copy(const ObjectUses& merge) const {
        llvm::SetVector<Block> blocks;
        blocks.insert(function_[merge.object].block);
        blocks.set_union(live_blocks(function_, merge));
        llvm::SmallVector<Region, 4> regions;
        for (const Block block : blocks)
            if (function_[function_.terminator(block)].op == Op::EnterTry)
                for (const Edge edge : function_[block].successors) regions.push_back(function_[edge.to].region);
        for (const Block block : dominators_.reverse_post_order())
            if (llvm::any_of(regions,
                             [&](Region region) { return function_.is_within(function_[block].region, region); }))
                blocks.insert(block);
        return blocks;
    }

    [[nodiscard]] bool can_copy(const llvm::SetVector<Block>& blocks) const {
        const auto is_copied = [&](Block from) { return blocks.contains(from); };
        for (const Block block : llvm::drop_begin(blocks))
            if (!llvm::all_of(function_[block].predecessors, is_copied)) return false;
        const unsigned cost = cost_of_copying_all(function_, blocks.getArrayRef());
        return cost <= (function_.profiled_calls ? kLargestCopy : kLargestGuessedCopy);
    }

    Function& function_;
    const std::vector<ObjectUses> merges_;
    const Dominators dominators_;
    const BlockWeights weights_;
};

} // namespace

bool separate_new_object(Function& function) {
    const auto is_merge = [&](Value value) {
        return function[value].op == Op::Phi && function[value].type == Type::Ref;
    };
    const auto has_new_object = [&](Value value) {
        return is_merge(value) &&
               llvm::any_of(function.operands(value), [&](Value one) { return function[one].op == Op::New; });
    };
    const auto has_candidate = [&](Block block) { return llvm::any_of(function[block].insts, has_new_object); };
    if (!may_have_frequent_code(function) || llvm::none_of(function.all_blocks(), has_candidate)) return false;
    return Separation(function, find_object_uses(function, is_merge)).run();
}

} // namespace aotc
