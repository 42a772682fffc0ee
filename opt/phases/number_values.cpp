// Value numbering. Blocks are rebuilt in reverse post-order. An instruction whose operands have changed is folded
// again; one that repeats a dominating instruction gives way to it; loads and stores are checked against what memory is
// known to hold. A store dies when its block overwrites it before anything could read it or throw.
#include "opt/phases/phases.h"

#include "opt/analysis/aliasing.h"
#include "opt/analysis/weights.h"
#include "opt/ir/fold.h"
#include "opt/phases/memory_contents.h"
#include "opt/phases/tidy.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <utility>

namespace aotc {
namespace {

constexpr unsigned kMostRivals = 24; // equal instructions tried for one that dominates
constexpr size_t kMostUnreadStores = 16;
constexpr double kLeastShare = 0.01;

// Whether running the instruction a second time, on the same operands, would tell and do nothing new.
bool is_repeatable(const Inst& inst) {
    using namespace effect;
    if (inst.op == Op::InitClass) return true;
    if (is_call(inst.op)) return inst.effects() == 0 && is_float(inst.type); // libm, which has no further Results
    return !inst.has(Pinned | Reads | Writes | Orders | Allocates | Observable | Terminates);
}

// A load's subject only names the field.
const void* identity_of(const Inst& inst) { return inst.op == Op::Load ? nullptr : inst.subject; }

// The instructions met so far, chained by hash with the latest first.
class ValueTable {
public:
    ValueTable(Function& function, const Dominators& dominators)
        : function_(function), dominators_(dominators), buckets_(llvm::NextPowerOf2(function.value_limit())),
          next_(function.value_limit()) {}

    // An equal instruction that dominates this one. Without one, it is entered and returned.
    Value intern(Value value) {
        Value& head = buckets_[hash(value) & (buckets_.size() - 1)];
        const Block block = function_[value].block;
        unsigned rivals = 0;
        for (Value other = head; other != Value::None && rivals < kMostRivals; other = next_[other]) {
            if (!are_equal(value, other)) continue;
            if (dominators_.dominates(function_[other].block, block)) return other;
            ++rivals;
        }
        next_[value] = std::exchange(head, value);
        return value;
    }

private:
    // Addresses differ from run to run, which moves entries between buckets but never changes what is found.
    size_t hash(Value value) {
        constexpr uint64_t kMixer = 0x9E3779B97F4A7C15;
        const Inst& inst = function_[value];
        uint64_t sum = (uint64_t(inst.op) << 8 | inst.detail) ^ reinterpret_cast<uintptr_t>(identity_of(inst)) << 16;
        sum = sum * kMixer + uint64_t(inst.number);
        if (inst.op == Op::Compare) sum += index_of(inst.block);
        const uint64_t weight = inst.has(effect::Commutes) ? 1 : kMixer;
        sum *= kMixer;
        for (const Value operand : function_.operands(value)) sum = sum * weight + index_of(operand);
        return sum * kMixer >> 32;
    }

    bool are_equal(Value a, Value b) {
        const Inst& x = function_[a];
        const Inst& y = function_[b];
        if (x.op != y.op || x.type != y.type || x.detail != y.detail || x.number != y.number) return false;
        if (identity_of(x) != identity_of(y)) return false;
        // Comparing again is cheaper than keeping the outcome in a register.
        if (x.op == Op::Compare && x.block != y.block) return false;
        const llvm::ArrayRef<Value> left = function_.operands(a);
        const llvm::ArrayRef<Value> right = function_.operands(b);
        return left == right || (x.has(effect::Commutes) && left[0] == right[1] && left[1] == right[0]);
    }

    Function& function_;
    const Dominators& dominators_;
    std::vector<Value> buckets_;
    SideTable<Value, Value> next_;
};

class Numbering {
public:
    explicit Numbering(Function& function)
        : function_(function), dominators_(function), aliasing_(function), table_(function, dominators_),
          memory_(function, dominators_, aliasing_), builder_(function) {}

    Changes run() {
        for (const Block block : dominators_.reverse_post_order()) rebuild(block);
        if (changes_) function_.sweep();
        return changes_;
    }

private:
    void rebuild(Block block) {
        if (changes_) changes_ |= remove_needless_phis(function_, block);
        memory_.enter(block);
        unread_stores_.clear();
        builder_.block = block;
        auto& insts = function_[block].insts;
        old_insts_.assign(insts.begin(), insts.end());
        insts.clear();
        for (const Value value : old_insts_) {
            if (!changes_ || !has_replaced_operand(value)) {
                place(value);
            } else if (function_[value].op != Op::Forward) {
                // Whatever folding leaves in the block is taken out again, to be numbered like the rest.
                const size_t size = insts.size();
                const Inst old = function_[value];
                if (refold(builder_, value)) changes_ |= change_of(function_, value, old);
                const llvm::SmallVector<Value, 8> folded(llvm::drop_begin(insts, size));
                insts.truncate(size);
                for (const Value each : folded) place(each);
            }
        }
        memory_.leave(block);
    }

    bool has_replaced_operand(Value value) const {
        return llvm::any_of(std::as_const(function_).operands(value),
                            [&](Value operand) { return function_[operand].op == Op::Forward; });
    }

    void place(Value value) {
        const Inst& inst = function_[value];
        if (inst.op == Op::Forward) return;
        builder_.attribute_to(inst);
        const Value substitute = substitute_for(value);
        if (substitute == value) {
            builder_.keep(value);
            memory_.run(value);
            remove_overwritten_stores(value);
            return;
        }
        const Inst old = inst;
        if (old.type == Type::Void)
            function_.remove(value);
        else
            function_.replace(value, substitute);
        changes_ |= change_of(function_, value, old);
    }

    // The instruction itself if it must stay.
    Value substitute_for(Value value) {
        const Inst& inst = function_[value];
        if (is_repeatable(inst)) {
            const Value earlier = table_.intern(value);
            return repays_sharing(earlier, value) ? earlier : value;
        }
        if (inst.has(effect::Orders)) return value;
        if (inst.op == Op::Store) return memory_.changes_nothing(value) ? Value::None : value;
        const Value held = inst.op == Op::Load ? memory_.find(value, builder_) : Value::None;
        return held == Value::None ? value : held;
    }

    // A step of an address is free where its one user folds it in. Sharing it with a far less significant block would
    // give it an instruction and a register in the block that matters.
    bool repays_sharing(Value earlier, Value later) {
        const Inst& inst = function_[later];
        const Block first = function_[earlier].block;
        if (first == inst.block || inst.op != Op::Add || inst.type != Type::ByRef) return true;
        if (!weights_) weights_ = block_weights(function_);
        const Weight saved = significance(function_.goal, (*weights_)[inst.block]);
        return !(significance(function_.goal, (*weights_)[first]) * kLeastShare).exceeds(saved);
    }

    void remove_overwritten_stores(Value value) {
        using namespace effect;
        const Inst& inst = function_[value];
        const bool is_access = inst.op == Op::Load || inst.op == Op::Store;
        if (inst.has(Orders | Throws | Observable | Allocates) || (!is_access && inst.has(Reads))) {
            unread_stores_.clear();
        } else if (inst.op == Op::Load && inst.has(Reads) && !unread_stores_.empty()) {
            const Extent read = aliasing_.extent_of(value);
            llvm::erase_if(unread_stores_,
                           [&](const auto& store) { return aliasing_.may_overlap(store.second, read); });
        } else if (inst.op == Op::Store) {
            const Extent written = aliasing_.extent_of(value);
            llvm::erase_if(unread_stores_, [&](const auto& store) {
                if (!written.covers(store.second)) return false;
                function_.remove(store.first);
                changes_ |= change::Memory | change::Uses;
                return true;
            });
            if (unread_stores_.size() < kMostUnreadStores && !aliasing_.is_pinning(written))
                unread_stores_.emplace_back(value, written);
        }
    }

    Function& function_;
    const Dominators dominators_;
    const Aliasing aliasing_;
    ValueTable table_;
    MemoryContents memory_;
    Builder builder_;
    std::optional<BlockWeights> weights_;
    llvm::SmallVector<Value, 64> old_insts_;
    llvm::SmallVector<std::pair<Value, Extent>, kMostUnreadStores> unread_stores_;
    Changes changes_;
};

} // namespace

Changes number_values(Function& function) { return Numbering(function).run(); }

} // namespace aotc
