// Scalar replacement, also of objects that escape on some paths only. An object's contents stay in a stack slot until
// it escapes (opt/analysis/escapes.h); there it is allocated and filled from the slot. A second slot carries the
// reference from those places to the later uses, and promote_slots turns both into SSA values.
//
// Each pass may free the objects that were stored in those of the last: first a delegate, then its closure.
#include "opt/phases/phases.h"

#include "frontend/runtime/runtime.h"
#include "opt/analysis/escapes.h"
#include "opt/analysis/frequency.h"
#include "opt/phases/expand.h"
#include "opt/phases/separate_objects.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr unsigned kMostPasses = 5;
constexpr double kMostEscaping = 0.7; // of the objects that an instruction makes
constexpr size_t kMostGrowth = 40;    // instructions
constexpr size_t kMostHeldWrites = 8; // each takes a register while the object waits

enum class Aim : uint8_t { FewerObjects, FewerBarriers };

class Delay {
public:
    Delay(Function& function, const ObjectUses& object, SlotData slot)
        : function_(function), object_(object), allocation_(function[object.object]), slot_(std::move(slot)),
          escapes_(function, object, slot_.size) {
        for (const ObjectUse& use : object.uses) {
            needs_object_.push_back(escapes_.needs_object(use));
            if (!needs_object_.back() && use.position == 0) note_write(use);
        }
    }

    [[nodiscard]] bool pays(Aim aim, const BlockWeights& weights) const {
        const Weight made = weights[allocation_.block];
        if (aim == Aim::FewerBarriers)
            return escapes_.count() == 1 && writes_.size() <= kMostHeldWrites && is_frequent(function_, made) &&
                   llvm::any_of(writes_, [](const Write& write) { return write.needs_barrier; });

        Weight escaping;
        for (const Value user : escapes_.before) escaping += weights[function_[user].block];
        for (const auto& [from, to] : escapes_.on_edges) escaping += flow_into(function_, weights, to, from);
        if (escapes_.count() == 0) return true;
        if (function_.goal == Goal::Size || made.is_cold() || !(made * kMostEscaping).exceeds(escaping)) return false;
        return (escapes_.count() - 1) * (writes_.size() + 1) <= kMostGrowth;
    }

    void apply(BlockWeights& weights) {
        contents_ = function_.add_slot(slot_);
        reference_ = function_.add_slot({kPointerSize, kPointerSize, {{0, Type::Ref}}});
        llvm::SmallVector<Value, 4> places(escapes_.before.begin(), escapes_.before.end());
        for (const auto& [from, to] : escapes_.on_edges) {
            const Weight weight = flow_into(function_, weights, to, from);
            const Block middle = function_.split_edge(from, to);
            weights[middle] = weight;
            places.push_back(function_.terminator(middle));
        }

        llvm::SmallSetVector<Block, 8> blocks;
        blocks.insert(allocation_.block);
        for (const Value place : places) blocks.insert(function_[place].block);
        llvm::SmallDenseMap<Value, llvm::SmallVector<ObjectUse, 1>> real_uses; // by where they load the reference
        for (const auto [use, needs_object] : llvm::zip_equal(object_.uses, needs_object_)) {
            if (!needs_object) {
                redirect_to_slot(use);
                continue;
            }
            const Inst& user = function_[use.user];
            const Value at =
                user.op == Op::Phi ? function_.terminator(function_[user.block].predecessors[use.position]) : use.user;
            real_uses[at].push_back(use);
            blocks.insert(function_[at].block);
        }

        for (const Block block : blocks) {
            expand_block(function_, block, [&](Builder& builder, InstGroup group) {
                if (group[0] == object_.object) clear_object(builder, allocation_, slot_, in(contents_));
                if (llvm::is_contained(places, group[0])) allocate(builder);
                for (const ObjectUse& use : real_uses.lookup(group[0])) redirect_to_object(builder, use);
            });
        }
        for (const Value sum : object_.interiors) function_.remove(sum);
        function_.remove(object_.object);
    }

private:
    // A Store or a Copy that has to be repeated on the real object.
    struct Write {
        Inst inst;
        int64_t offset;
        bool needs_barrier;
    };

    void note_write(const ObjectUse& use) {
        Inst inst = function_[use.user];
        if (inst.op != Op::Store && inst.op != Op::Copy) return;
        const Inst& source = function_[function_.operand(use.user, 1)];
        if (inst.op == Op::Store && source.op == Op::Const && source.number == 0) return;
        const int64_t offset = use.offset + std::exchange(inst.number, 0);
        inst.flags = 0;
        const auto is_same = [&](const Write& other) {
            return other.offset == offset && other.inst.op == inst.op && other.inst.detail == inst.detail &&
                   (inst.op == Op::Store || other.inst.subject == inst.subject);
        };
        const bool needs_barrier = inst.op == Op::Store && inst.access() == Access::Ref && !source.has(effect::Floats);
        if (llvm::none_of(writes_, is_same)) writes_.push_back({inst, offset, needs_barrier});
    }

    [[nodiscard]] Location in(Slot slot, int64_t offset = 0) const {
        return {function_.slot_address(slot), offset, Place::Stack};
    }

    // No other thread can see the object yet, so nothing is volatile.
    void redirect_to_slot(const ObjectUse& use) {
        Inst& inst = function_[use.user];
        function_.operands(use.user)[use.position] = function_.slot_address(contents_, int32_t(use.offset));
        if (use.position == 0) inst.place = Place::Stack;
        inst.flags &= ~kVolatile;
    }

    void redirect_to_object(Builder& builder, const ObjectUse& use) {
        Value pointer = builder.load(Access::Ref, in(reference_));
        if (use.is_interior)
            pointer = builder.append({.op = Op::Add, .type = Type::ByRef}, {pointer, builder.i64(use.offset)});
        function_.operands(use.user)[use.position] = pointer;
    }

    void allocate(Builder& builder) {
        const llvm::SmallVector<Value, 1> length(function_.operands(object_.object));
        const Value object =
            builder.append({.op = allocation_.op, .type = Type::Ref, .subject = allocation_.subject}, length);
        for (const auto& [inst, offset, needs_barrier] : writes_) {
            if (inst.op == Op::Copy) {
                builder.append({.op = Op::Copy, .place = inst.place, .subject = inst.subject},
                               {builder.offset(object, offset), function_.slot_address(contents_, int32_t(offset))});
            } else {
                const Place place = allocation_.op == Op::New ? Place::Field : Place::Element;
                builder.store(inst.access(), {object, offset, place, inst.field()},
                              builder.load(inst.access(), in(contents_, offset)));
            }
        }
        builder.store(Access::Ref, in(reference_), object);
    }

    Function& function_;
    const ObjectUses& object_;
    const Inst allocation_;
    const SlotData slot_;
    const Escapes escapes_;
    llvm::SmallVector<bool, 16> needs_object_; // for each use
    llvm::SmallVector<Write, 8> writes_;
    Slot contents_{};
    Slot reference_{};
};

// An object that is stored in a delayed one has new uses, and waits for the next pass.
bool delay_once(Function& function, Aim aim) {
    const std::vector<ObjectUses> objects =
        find_object_uses(function, [&](Value value) { return slot_for_object(function, value).has_value(); });
    if (objects.empty()) return false;
    BlockWeights weights = block_weights(function);
    llvm::SmallDenseSet<Value, 16> rewritten;
    bool changed = false;
    for (const ObjectUses& object : llvm::reverse(objects)) {
        if (llvm::any_of(object.uses,
                         [&](const ObjectUse& use) { return use.position == 1 && rewritten.contains(use.user); }))
            continue;
        Delay delay(function, object, *slot_for_object(function, object.object));
        if (!delay.pays(aim, weights)) continue;
        delay.apply(weights);
        for (const ObjectUse& use : object.uses) rewritten.insert(use.user);
        changed = true;
    }
    if (!changed) return false;
    promote_slots(function);
    return true;
}

} // namespace

Changes delay_allocations(Function& function) {
    unsigned passes = 0;
    while (passes < kMostPasses && (delay_once(function, Aim::FewerObjects) || separate_new_object(function))) {
        simplify(function);
        remove_dead_code(function);
        ++passes;
    }
    return change::Everything.when(passes != 0);
}

Changes allocate_when_filled(Function& function) {
    if (!may_have_frequent_code(function) || !delay_once(function, Aim::FewerBarriers)) return {};
    return change::Memory | change::Values | change::Uses | simplify(function) | number_values(function);
}

} // namespace aotc
