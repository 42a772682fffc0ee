// Having escaped spreads forwards through the blocks in which the object is live. Where such a block is also entered
// from one in which it has not, it escapes on that edge, so no point of the function has to ask which is the case.
#include "opt/analysis/escapes.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/type_desc.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr uint32_t kLargestObject = 256;

void add_gc_words(SlotData& slot, llvm::ArrayRef<GcSlot> words, uint32_t offset) {
    for (const GcSlot word : words) slot.gc_words.push_back({offset + word.offset, Type::Ref});
}

int64_t contents_offset(const Inst& allocation) {
    return allocation.op == Op::New ? layout::kFirstField : layout::kArrayElements;
}

// Where the operand must be available.
Block block_of(const Function& function, const ObjectUse& use) {
    const Inst& user = function[use.user];
    return user.op == Op::Phi ? function[user.block].predecessors[use.position] : user.block;
}

bool comes_before(const Function& function, Value a, Value b) {
    return a != b && *llvm::find_if(function[function[a].block].insts,
                                    [&](Value value) { return value == a || value == b; }) == a;
}

} // namespace

std::optional<SlotData> slot_for_object(const Function& function, Value allocation) {
    const Inst& inst = function[allocation];
    if (!inst.has(effect::Allocates)) return std::nullopt;
    const TypeDesc* type = inst.type_desc();
    SlotData slot{.alignment = kPointerSize};
    if (inst.op == Op::New) {
        if (type->finalizer() || type->instance_size() > kLargestObject) return std::nullopt;
        slot.size = type->instance_size() - kPointerSize; // less the header
        if (type->is_value_type())
            add_gc_words(slot, type->gc_slots(), layout::kFirstField);
        else
            add_gc_words(slot, type->layout().gc_slots, 0);
        return slot;
    }
    const auto length = uint64_t(function.constant_bits(function.operand(allocation, 0)).value_or(-1));
    const uint32_t stride = type->element()->size();
    if (!type->is_vector() || length > kLargestObject / stride) return std::nullopt;
    slot.size = llvm::alignTo(layout::kArrayElements + length * stride, kPointerSize);
    for (uint32_t index = 0; index < length; ++index)
        add_gc_words(slot, type->element()->gc_slots(), layout::kArrayElements + index * stride);
    return slot;
}

void clear_object(Builder& builder, const Inst& allocation, const SlotData& slot, Location object) {
    for (object.offset = contents_offset(allocation); object.offset < slot.size; object.offset += kPointerSize) {
        const bool is_reference =
            llvm::any_of(slot.gc_words, [&](GcWord word) { return word.offset == object.offset; });
        const Type type = is_reference ? Type::Ref : Type::I64;
        builder.store(access_of(type), object, builder.function.constant(type, 0));
    }
}

std::vector<ObjectUses> find_object_uses(const Function& function, llvm::function_ref<bool(Value)> is_wanted) {
    struct Pointer {
        uint32_t object = 0; // counted from 1
        int64_t offset = 0;
    };
    const auto has_wanted = [&](Block block) { return llvm::any_of(function[block].insts, is_wanted); };
    if (llvm::none_of(function.all_blocks(), has_wanted)) return {};

    std::vector<ObjectUses> objects;
    SideTable<Value, Pointer> pointers(function.value_limit());
    const std::vector<Block> order = function.reverse_post_order();
    for (const Block block : order) {
        for (const Value value : function[block].insts) {
            if (is_wanted(value)) {
                objects.push_back({value});
                pointers[value] = {uint32_t(objects.size()), 0};
            } else if (function[value].op == Op::Add) {
                const Pointer base = pointers[function.operand(value, 0)];
                const std::optional<int64_t> step = function.constant_bits(function.operand(value, 1));
                if (!base.object || !step || !llvm::isInt<16>(*step)) continue;
                pointers[value] = {base.object, base.offset + *step};
                objects[base.object - 1].interiors.push_back(value);
            }
        }
    }
    for (const Block block : order) {
        for (const Value user : function[block].insts) {
            if (function[user].op == Op::Add && pointers[user].object) continue;
            for (const auto [position, operand] : llvm::enumerate(function.operands(user)))
                if (const Pointer pointer = pointers[operand]; pointer.object)
                    objects[pointer.object - 1].uses.push_back(
                        {user, uint32_t(position), pointer.offset, function[operand].op == Op::Add});
        }
    }
    return objects;
}

llvm::SetVector<Block> live_blocks(const Function& function, const ObjectUses& object) {
    llvm::SetVector<Block> live;
    const auto add = [&](Block block) {
        if (block != function[object.object].block) live.insert(block);
    };
    for (const ObjectUse& use : object.uses) add(block_of(function, use));
    for (size_t index = 0; index < live.size(); ++index)
        for (const Block from : function[live[index]].predecessors) add(from);
    return live;
}

Escapes::Escapes(const Function& function, const ObjectUses& object, uint32_t size)
    : function_(function), allocation_(object.object), size_(size), live_(live_blocks(function, object)) {
    for (const ObjectUse& use : object.uses) {
        const Inst& user = function[use.user];
        if (user.op == Op::Phi) {
            phi_edges_.insert({block_of(function, use), user.block});
            enter_escaped(user.block);
        } else if (!is_access(use)) {
            escape_at(use.user);
        }
    }
    do spread();
    while (cover_unsplittable_edges());

    for (const auto& [block, user] : first_escapes_)
        if (!entered_.contains(block)) before.push_back(user);
    for (const Block block : entered_)
        for (const Block from : function[block].predecessors)
            if (live_.contains(block)) phi_edges_.insert({from, block});
    for (const FlowEdge& edge : phi_edges_)
        if (!has_escaped_after(edge.first)) on_edges.push_back(edge);
}

bool Escapes::needs_object(const ObjectUse& use) const {
    const Inst& user = function_[use.user];
    if (user.op == Op::Phi || entered_.contains(user.block)) return true;
    const Value first = first_escapes_.lookup(user.block);
    return first != Value::None && !comes_before(function_, use.user, first);
}

bool Escapes::is_access(const ObjectUse& use) const {
    const Inst& inst = function_[use.user];
    const bool is_scalar = inst.op == Op::Load || inst.op == Op::Store;
    if (inst.op != Op::Copy && (use.position != 0 || (!is_scalar && inst.op != Op::Zero))) return false;
    const int64_t begin = use.offset + inst.number;
    return begin >= contents_offset(function_[allocation_]) && begin + inst.accessed_size() <= size_;
}

bool Escapes::has_escaped_after(Block block) const {
    return entered_.contains(block) || first_escapes_.contains(block);
}

// The uses of a block come in order, and its terminator last.
void Escapes::escape_at(Value user) {
    if (first_escapes_.insert({function_[user].block, user}).second) unspread_.push_back(function_[user].block);
}

// The allocation's own block starts afresh.
void Escapes::enter_escaped(Block block) {
    if (block != function_[allocation_].block && entered_.insert(block)) unspread_.push_back(block);
}

void Escapes::spread() {
    while (!unspread_.empty())
        for (const Edge edge : function_[unspread_.pop_back_val()].successors)
            if (live_.contains(edge.to)) enter_escaped(edge.to);
}

// Only the edges of tests can take code. Returns whether the object has had to escape at the end of some other block.
bool Escapes::cover_unsplittable_edges() {
    const auto cover = [&](Block block) {
        if (has_escaped_after(block)) return;
        const Value last = function_.terminator(block);
        const Op op = function_[last].op;
        if (op == Op::Branch || op == Op::Switch) return;
        const auto needs_object = [&](Edge edge) {
            return (entered_.contains(edge.to) && live_.contains(edge.to)) || phi_edges_.contains({block, edge.to});
        };
        if (llvm::any_of(function_[block].successors, needs_object) ||
            (op == Op::EnterTry && handlers_could_not_tell(block)))
            escape_at(last);
    };
    cover(function_[allocation_].block);
    for (const Block block : live_) cover(block);
    return !unspread_.empty();
}

// A handler's edge stands for every point of its try, and other handlers of that try may have run before it.
bool Escapes::handlers_could_not_tell(Block enter_try) const {
    const llvm::ArrayRef<Edge> handlers = llvm::ArrayRef(function_[enter_try].successors).drop_front();
    if (llvm::none_of(handlers, [&](Edge edge) { return live_.contains(edge.to); })) return false;
    const auto may_precede = [&](Block block) {
        const auto is_in = [&](Region region) { return function_.is_within(function_[block].region, region); };
        return is_in(Region(function_[function_.terminator(enter_try)].number)) ||
               (handlers.size() > 1 &&
                llvm::any_of(handlers, [&](Edge edge) { return is_in(function_[edge.to].region); }));
    };
    return llvm::any_of(entered_, may_precede) || llvm::any_of(llvm::make_first_range(first_escapes_), may_precede);
}

} // namespace aotc
