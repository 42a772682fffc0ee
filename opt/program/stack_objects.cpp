// Follows each object through the methods that it is passed to. As its type is known, that includes its own virtual
// ones.
#include "opt/program/stack_objects.h"

#include "frontend/runtime/dispatch.h"
#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/type_desc.h"
#include "opt/analysis/escapes.h"
#include "opt/analysis/frequency.h"
#include "opt/phases/expand.h"
#include "opt/program/reachable.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr uint32_t kMostBytes = 512;      // in one frame, which may be that of a recursive method
constexpr uint32_t kMostSearched = 20000; // instructions, for one object
constexpr Weight kLeastWeight{0.2};       // the prologue clears its references whether it is made or not
constexpr double kMostSlowedWrites = 4;   // for each object: they are slower for objects in the heap too

class Search {
public:
    Search(const Function& function, Value allocation, const Reachable& reachable, BodyOf body_of)
        : owner_(function), type_(function[allocation].type_desc()), reachable_(reachable), body_of_(body_of),
          found_{allocation} {}

    std::optional<StackObject> run() {
        if (casts_dynamically(type_) || is_kept_by(owner_, found_.allocation)) return std::nullopt;
        for (size_t index = 0; index < parameters_.size(); ++index) {
            const auto [method, position] = parameters_[index];
            const Function& body = body_of_(method);
            searched_ += body.value_limit();
            if (searched_ > kMostSearched || position >= body.parameters.size() ||
                is_kept_by(body, body[Function::kEntry].insts[position]))
                return std::nullopt;
        }
        return std::move(found_);
    }

private:
    // `start` is the allocation or a parameter.
    bool is_kept_by(const Function& function, Value start) {
        const bool is_owner = function[start].op != Op::Param;
        SideTable<Value, bool> is_pointer(function.value_limit());
        is_pointer[start] = true;
        const auto is_passed = [&](Value operand) { return is_pointer[operand]; };
        for (bool is_settled = false; !std::exchange(is_settled, true);) {
            for (uint32_t index = 1; index < function.value_limit(); ++index) {
                const auto user = Value(index);
                if (is_pointer[user] || !llvm::any_of(function.operands(user), is_passed)) continue;
                const Op op = function[user].op;
                // In its own method, a phi might carry it on to the next execution of the allocation.
                if (op == Op::Add ? steps_forward(function, user) : (op == Op::Phi || op == Op::Select) && !is_owner) {
                    is_pointer[user] = true;
                    is_settled = false;
                    continue;
                }
                for (const auto [position, operand] : llvm::enumerate(function.operands(user)))
                    if (is_pointer[operand] && keeps(function, user, position, is_owner)) return true;
            }
        }
        return false;
    }

    // It has no header before it.
    static bool steps_forward(const Function& function, Value sum) {
        return function[sum].type == Type::ByRef && function.constant_bits(function.operand(sum, 1)).value_or(0) >= 0;
    }

    bool keeps(const Function& function, Value user, size_t position, bool is_owner) {
        const Inst& inst = function[user];
        switch (inst.op) {
        case Op::Store:
        case Op::Copy:
            if (position != 0) return inst.op == Op::Store;
            if (inst.op == Op::Store
                    ? inst.access() == Access::Ref && !function[function.operand(user, 1)].has(effect::Floats)
                    : inst.type_desc()->contains_gc_pointers())
                note_write({is_owner ? nullptr : function.method, user});
            return inst.number < 0;
        case Op::Load:
        case Op::Zero: return inst.number < 0;
        case Op::Compare:
        case Op::CheckNull:
        case Op::IsInstance:
        case Op::CheckCast:
        case Op::CheckArrayStore:
        case Op::VirtualTarget: return false;
        case Op::Call: parameters_.insert({inst.method(), position}); return is_owner && (inst.flags & kTail);
        case Op::CallVirtual:
            for (const Receiver& receiver : reachable_.receivers(inst.method()))
                if (receiver.type == type_) parameters_.insert({receiver.target, 0});
            return position != 0 || (is_owner && (inst.flags & kTail));
        default: return true;
        }
    }

    void note_write(StackObject::Write write) {
        if (writes_.insert({write.method, write.value}).second) found_.writes.push_back(write);
    }

    const Function& owner_;
    const TypeDesc* type_;
    const Reachable& reachable_;
    BodyOf body_of_;
    StackObject found_;
    llvm::SmallSetVector<std::pair<const MethodDesc*, size_t>, 8> parameters_;
    llvm::SmallDenseSet<std::pair<const MethodDesc*, Value>> writes_;
    uint32_t searched_ = 0;
};

bool slows_other_objects(const StackObject& object, Weight made, BodyOf body_of) {
    return llvm::any_of(object.writes, [&](const StackObject::Write& write) {
        if (!write.method) return false;
        const Function& body = body_of(write.method);
        const Weight weight = block_weights(body)[body[write.value].block];
        return is_frequent(body, weight) &&
               (weight * body.profiled_calls.value_or(1)).exceeds(made * kMostSlowedWrites);
    });
}

} // namespace

llvm::SmallVector<StackObject, 0> find_stack_objects(const Function& function, const Reachable& reachable,
                                                     BodyOf body_of) {
    llvm::SmallVector<StackObject, 0> objects;
    if (!may_have_frequent_code(function)) return objects;
    std::optional<BlockWeights> weights;
    uint32_t bytes = 0;
    for (uint32_t index = 1; index < function.value_limit(); ++index) {
        const std::optional<SlotData> slot = slot_for_object(function, Value(index));
        if (!slot || bytes + slot->size > kMostBytes) continue;
        if (!weights) weights = block_weights(function);
        const Weight weight = (*weights)[function[Value(index)].block];
        if (kLeastWeight.exceeds(weight) || (function.profiled_calls && !is_frequent(function, weight))) continue;
        std::optional<StackObject> object = Search(function, Value(index), reachable, body_of).run();
        if (!object || slows_other_objects(*object, weight * function.profiled_calls.value_or(1), body_of)) continue;
        bytes += slot->size;
        objects.push_back(std::move(*object));
    }
    return objects;
}

void put_on_stack(Function& function, const StackObject& object) {
    const Inst allocation = function[object.allocation];
    const SlotData slot = *slot_for_object(function, object.allocation);
    const Value length = allocation.op == Op::NewArray ? function.operand(object.allocation, 0) : Value::None;
    Inst& exposed = function[object.allocation];
    exposed.op = Op::Expose;
    exposed.subject = nullptr;
    exposed.flags = kNotNull;
    function.set_operands(object.allocation, function.slot_address(function.add_slot(slot)));

    const auto& insts = function[allocation.block].insts;
    const Value next = *std::next(llvm::find(insts, object.allocation));
    expand_block(function, allocation.block, [&](Builder& builder, InstGroup group) {
        if (group[0] != next) return;
        const Value table = function.address(SymbolKind::Constructible, allocation.type_desc());
        builder.store(Access::I64, {object.allocation, layout::kMethodTable}, table);
        if (length != Value::None) builder.store(Access::I64, {object.allocation, layout::kLength}, length);
        clear_object(builder, allocation, slot, {object.allocation});
    });

    for (const auto [method, write] : object.writes) {
        if (method) continue;
        if (function[write].op == Op::Store)
            function[write].flags |= kNoBarrier;
        else
            allow_stack_destination(function, write);
    }
}

// The barrier checks an address of which it knows nothing.
void allow_stack_destination(Function& function, Value write) {
    const Value base = function.operand(write, 0);
    if (function[base].op == Op::Expose && function[base].type == Type::ByRef) return;
    function[write].place = Place::Unknown;
    expand_block(function, function[write].block, [&](Builder& builder, InstGroup group) {
        if (group[0] == write)
            function.operands(write)[0] = builder.append({.op = Op::Expose, .type = Type::ByRef}, base);
    });
}

} // namespace aotc
