#include "opt/ir/function.h"

#include "frontend/errors.h"
#include "frontend/runtime/runtime.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <bit>

namespace aotc {
namespace {

Inst slot_address_inst(Slot slot, int32_t offset) {
    const auto packed = int64_t(uint64_t(index_of(slot)) << 32 | uint32_t(offset));
    return {.op = Op::SlotAddress, .type = Type::I64, .flags = kNotNull, .number = packed};
}

} // namespace

Function::Function(Runtime* runtime, const MethodDesc* method)
    : runtime(runtime), method(method), regions(1), frames{InlineFrame{method}} {
    values_.add(); // Value::None
    blocks_.add(); // Block::None
    blocks_.add();
}

Function Function::clone() const {
    Function copy(runtime, method);
    copy.parameters = parameters;
    copy.results = results;
    copy.called_from_native = called_from_native;
    copy.is_debuggable = is_debuggable;
    copy.goal = goal;
    copy.profiled_calls = profiled_calls;
    copy.field_notes = field_notes;
    copy.initial_state = initial_state;
    copy.memory_facts = memory_facts;
    copy.switch_tables = switch_tables;
    copy.regions = regions;
    copy.frames = frames;

    const std::vector<Block> order = reverse_post_order();
    SideTable<Block, Block> new_block(block_limit());
    SideTable<Value, Value> new_value(value_limit());
    SideTable<Slot, std::optional<Slot>> new_slot(slots.size());
    for (const Block block : order) {
        const Block twin = new_block[block] = block == kEntry ? kEntry : copy.add_block((*this)[block].region);
        copy[twin].il_offset = (*this)[block].il_offset;
        for (const Value value : (*this)[block].insts) {
            if ((*this)[value].is_gone()) continue;
            new_value[value] = copy.create((*this)[value]);
            copy[new_value[value]].block = twin;
            copy[twin].insts.push_back(new_value[value]);
        }
    }

    const auto copy_operand = [&](Value value) {
        if (new_value[value] != Value::None) return new_value[value];
        const Inst& inst = (*this)[value];
        require(inst.has(effect::Floats), "an operand is not defined in a reachable block");
        if (inst.op != Op::SlotAddress) return new_value[value] = copy.create(inst);
        std::optional<Slot>& slot = new_slot[inst.slot()];
        if (!slot) slot = copy.add_slot(slots[index_of(inst.slot())]);
        return new_value[value] = copy.create(slot_address_inst(*slot, inst.slot_offset()));
    };
    for (const Block block : order) {
        const BlockData& data = (*this)[block];
        BlockData& twin = copy[new_block[block]];
        for (const Edge edge : data.successors) twin.successors.push_back({new_block[edge.to], edge.probability});
        for (const Block from : data.predecessors)
            if (new_block[from] != Block::None) twin.predecessors.push_back(new_block[from]);
        for (const Value value : data.insts) {
            if ((*this)[value].is_gone()) continue;
            const bool is_phi = (*this)[value].op == Op::Phi;
            for (size_t i = 0; i < operands(value).size(); ++i)
                if (!is_phi || new_block[data.predecessors[i]] != Block::None)
                    copy.add_operand(new_value[value], copy_operand(operand(value, i)));
        }
    }
    return copy;
}

void Function::set_operands(Value value, llvm::ArrayRef<Value> operands) {
    values_[index_of(value)].operands = llvm::SmallVector<Value, 2>(operands); // they may be a part of the old list
}

Value Function::create(const Inst& inst, llvm::ArrayRef<Value> operands) {
    const uint32_t index = values_.add(inst);
    for (const Value operand : operands) values_[index].operands.push_back(operand);
    return Value(index);
}

Value Function::floating(const Inst& inst) {
    if (floating_room_ == 0) index_floating_values();
    Value& value = floating_entry(inst);
    if (value == Value::None) {
        const uint8_t flags = inst.op == Op::Const || inst.op == Op::VectorConst ? 0 : kNotNull;
        value =
            create({.op = inst.op, .type = inst.type, .flags = flags, .number = inst.number, .subject = inst.subject});
        --floating_room_;
    }
    return value;
}

// The entry that holds the value, or the empty one that is to.
Value& Function::floating_entry(const Inst& inst) {
    const auto key = [](const Inst& of) { return std::tuple(of.op, of.type, of.number, of.subject); };
    const uint64_t mixed = uint64_t(inst.number) + reinterpret_cast<uintptr_t>(inst.subject) + uint64_t(inst.type);
    for (uint64_t probe = llvm::DenseMapInfo<uint64_t>::getHashValue(mixed);; ++probe) {
        Value& entry = floating_[probe & (floating_.size() - 1)];
        if (entry == Value::None || key((*this)[entry]) == key(inst)) return entry;
    }
}

void Function::index_floating_values() {
    constexpr size_t kLeastRoom = 4;
    llvm::SmallVector<Value, 64> values;
    for (uint32_t index = 1; index < value_limit(); ++index)
        if (info(values_[index].inst.op).effects & effect::Floats) values.push_back(Value(index));
    floating_.assign(std::bit_ceil(4 * (values.size() + kLeastRoom)), Value::None);
    floating_room_ = floating_.size() / 2 - values.size();
    for (const Value value : values) floating_entry((*this)[value]) = value;
}

Value Function::constant(Type type, int64_t bits) {
    const bool is_narrow = type == Type::I32 || type == Type::F32;
    return floating({.op = Op::Const, .type = type, .number = is_narrow ? int32_t(bits) : bits});
}

Value Function::float_constant(Type type, double value) {
    return constant(type, type == Type::F32 ? std::bit_cast<int32_t>(float(value)) : std::bit_cast<int64_t>(value));
}

Value Function::address(const Symbol* symbol, int64_t offset) {
    const Type type = symbol->is_object() && offset == 0 ? Type::Ref : Type::I64; // a frozen object never moves
    return floating({.op = Op::Address, .type = type, .number = offset, .subject = symbol});
}

Value Function::address(SymbolKind kind, const TypeDesc* type) { return address(runtime->symbols.get(kind, type)); }

Value Function::method_table(const TypeDesc* type) { return address(SymbolKind::MethodTable, type); }

Value Function::slot_address(Slot slot, int32_t offset) { return floating(slot_address_inst(slot, offset)); }

Value Function::add_phi(Block block, Type type) {
    const Value phi = create({.op = Op::Phi, .type = type, .block = block});
    auto& insts = (*this)[block].insts;
    insts.insert(insts.begin(), phi);
    return phi;
}

void Function::replace(Value old, Value with) {
    with = resolve(with);
    require(old != with && !(*this)[old].has(effect::Floats), "this value cannot be replaced");
    (*this)[old].op = Op::Forward;
    values_[index_of(old)].operands.assign(1, with);
    has_forwards_ = true;
}

void Function::remove(Value value) {
    (*this)[value].op = Op::Removed;
    values_[index_of(value)].operands.clear();
}

void Function::sweep() {
    for (uint32_t index = 1; index < block_limit(); ++index) {
        auto& insts = blocks_[index].insts;
        llvm::erase_if(insts, [&](Value value) { return (*this)[value].is_gone(); });
        if (has_forwards_)
            for (const Value value : insts)
                for (Value& operand : values_[index_of(value)].operands) operand = resolve(operand);
    }
    has_forwards_ = false;
}

llvm::SmallVector<Value, 8> Function::phis(Block block) const {
    llvm::SmallVector<Value, 8> found;
    for (const Value value : (*this)[block].insts) {
        if ((*this)[value].op == Op::Phi)
            found.push_back(value);
        else if (!(*this)[value].is_gone())
            break;
    }
    return found;
}

std::vector<Block> Function::reverse_post_order() const {
    std::vector<Block> order;
    order.reserve(block_limit());
    llvm::SmallVector<bool, 128> seen(block_limit());
    // Successors are visited last to first, which leaves the first one next in the order.
    llvm::SmallVector<std::pair<Block, size_t>, 32> stack{{kEntry, (*this)[kEntry].successors.size()}};
    while (!stack.empty()) {
        auto& [block, remaining] = stack.back();
        if (remaining == 0) {
            order.push_back(block);
            stack.pop_back();
            continue;
        }
        const Block next = (*this)[block].successors[--remaining].to;
        if (!std::exchange(seen[index_of(next)], true)) stack.emplace_back(next, (*this)[next].successors.size());
    }
    std::ranges::reverse(order);
    return order;
}

Block Function::add_block(Region region) {
    const uint32_t index = blocks_.add();
    blocks_[index].region = region;
    return Block(index);
}

Slot Function::add_slot(SlotData slot) {
    slots.push_back(std::move(slot));
    return Slot(slots.size() - 1);
}

Region Function::add_region(RegionKind kind, Region parent) {
    regions.push_back({kind, parent});
    return Region(regions.size() - 1);
}

bool Function::is_within(Region inner, Region outer) const {
    while (inner != outer && inner != Region::None) inner = regions[index_of(inner)].parent;
    return inner == outer;
}

bool Function::is_in_filter(Block block) const {
    for (Region region = (*this)[block].region; region != Region::None; region = regions[index_of(region)].parent)
        if (regions[index_of(region)].kind == RegionKind::Filter) return true;
    return false;
}

void Function::add_edge(Block from, Block to, float probability) {
    (*this)[from].successors.push_back({to, probability});
    (*this)[to].predecessors.push_back(from);
}

void Function::redirect_edge(Block from, Block old, Block to) {
    llvm::find_if((*this)[from].successors, [&](Edge edge) { return edge.to == old; })->to = to;
    remove_predecessor(old, from);
    (*this)[to].predecessors.push_back(from);
}

void Function::remove_successors(Block from) {
    for (const Edge edge : (*this)[from].successors) remove_predecessor(edge.to, from);
    (*this)[from].successors.clear();
}

void Function::keep_only_successor(Block from, Block kept) {
    for (const Edge edge : (*this)[from].successors)
        if (edge.to != kept) remove_predecessor(edge.to, from);
    (*this)[from].successors.assign(1, {kept, 1});
    Inst& last = (*this)[terminator(from)];
    last.op = Op::Jump;
    last.number = 0;
    set_operands(terminator(from), {});
}

void Function::move_successors(Block from, Block to) {
    (*this)[to].successors = std::exchange((*this)[from].successors, {});
    for (const Edge edge : (*this)[to].successors) (*this)[edge.to].predecessors[predecessor_index(edge.to, from)] = to;
}

Block Function::split_edge(Block from, Block to) {
    const Block middle = add_block((*this)[to].region);
    llvm::find_if((*this)[from].successors, [&](Edge edge) { return edge.to == to; })->to = middle;
    (*this)[to].predecessors[predecessor_index(to, from)] = middle;
    (*this)[middle].predecessors.push_back(from);
    (*this)[middle].successors.push_back({to, 1});
    (*this)[middle].insts.push_back(create({.op = Op::Jump, .block = middle}));
    return middle;
}

bool Function::remove_unreachable_blocks() {
    llvm::SmallVector<bool, 128> reached(block_limit());
    for (const Block block : reverse_post_order()) reached[index_of(block)] = true;
    bool removed = false;
    for (uint32_t index = 1; index < block_limit(); ++index) {
        BlockData& data = blocks_[index];
        if (reached[index] || data.insts.empty()) continue;
        for (const Edge edge : data.successors)
            if (reached[index_of(edge.to)]) remove_predecessor(edge.to, Block(index));
        for (const Value value : data.insts)
            if ((*this)[value].op != Op::Forward) remove(value);
        data.insts.clear();
        data.successors.clear();
        data.predecessors.clear();
        removed = true;
    }
    return removed;
}

size_t Function::predecessor_index(Block block, Block predecessor) const {
    const auto& predecessors = (*this)[block].predecessors;
    const auto* found = llvm::find(predecessors, predecessor);
    require(found != predecessors.end(), "no such edge");
    return found - predecessors.begin();
}

void Function::remove_predecessor(Block block, Block predecessor) {
    const size_t index = predecessor_index(block, predecessor);
    auto& predecessors = (*this)[block].predecessors;
    predecessors.erase(predecessors.begin() + index);
    for (const Value phi : phis(block)) {
        auto& list = values_[index_of(phi)].operands;
        list.erase(list.begin() + index);
    }
}

} // namespace aotc
