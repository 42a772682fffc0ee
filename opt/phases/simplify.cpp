// Local clean-up of the instructions and the flow graph, repeated until nothing is left to do.
//
// One pass in reverse post-order folds each instruction after its operands, and drops a decided edge before it comes to
// the phis behind it, so only loops call for a second pass: a fold may have looked through a loop's phi at something
// that changed afterwards. Then blocks are merged and bypassed.
#include "opt/phases/phases.h"

#include "opt/ir/fold.h"
#include "opt/ir/known.h"
#include "opt/phases/tidy.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

class Simplifier {
public:
    explicit Simplifier(Function& function) : function_(function), shared_tables_(function.switch_tables.size()) {}

    Changes run();

private:
    void remove_phis();
    void fold_blocks();
    bool fold_block(Block block);
    void untrack_phi(Value phi);
    void fold_instructions(Block block);
    void fold_branch(Block block);
    void fold_switch(Block block);
    void keep_only(Block block, size_t successor);

    bool reshape();
    bool absorb_successor(Block block);
    bool bypass(Block empty);
    bool join_edges(Block from, Block empty, Block to);
    bool dissolve_quiet_tries();
    void merge_into_parents(const SideTable<Region, bool>& is_dissolved);

    [[nodiscard]] Op last_op(Block block) const { return function_[function_.terminator(block)].op; }
    [[nodiscard]] size_t successor_index(Block from, Block to) const {
        const auto& successors = function_[from].successors;
        return llvm::find_if(successors, [&](Edge edge) { return edge.to == to; }) - successors.begin();
    }

    Function& function_;
    size_t shared_tables_; // those that were there before, which copies of a block may have in common
    std::vector<Block> order_;
    llvm::SmallVector<Value, 64> old_insts_;
    Changes changes_;
    bool lost_edges_ = false; // since order_ was made
    bool must_refold_ = false;
};

Changes Simplifier::run() {
    order_ = prune_and_order(function_);
    do {
        must_refold_ = false;
        fold_blocks();
        if (std::exchange(lost_edges_, false)) order_ = prune_and_order(function_);
        remove_phis();
        while (reshape() || dissolve_quiet_tries()) {
            changes_ |= change::Flow | change::Uses;
            order_ = prune_and_order(function_);
            remove_phis();
        }
    } while (must_refold_);
    return changes_;
}

void Simplifier::remove_phis() {
    const Changes changes = remove_needless_phis(function_, order_);
    must_refold_ |= bool(changes);
    changes_ |= changes;
    function_.sweep();
}

void Simplifier::fold_blocks() {
    SideTable<Block, bool> is_reached(function_.block_limit());
    SideTable<Block, size_t> places(function_.block_limit());
    for (const auto [place, block] : llvm::enumerate(order_)) places[block] = place;
    size_t loops_end = 0; // up to here, what changes may reach a phi that the pass has already come to
    for (const auto [place, block] : llvm::enumerate(order_)) {
        const auto& predecessors = function_[block].predecessors;
        // An unreachable cycle is left alone: without its phis, a value in it could be its own operand.
        is_reached[block] =
            block == Function::kEntry || llvm::any_of(predecessors, [&](Block from) { return is_reached[from]; });
        if (!is_reached[block]) {
            if (predecessors.empty())
                function_.remove_successors(block);
            else
                must_refold_ = true;
            continue;
        }
        if (function_[function_[block].insts.front()].op == Op::Phi)
            for (const Block from : predecessors) loops_end = std::max(loops_end, places[from] + 1);
        must_refold_ |= fold_block(block) && place < loops_end;
    }
}

// Returns whether it changed anything.
bool Simplifier::fold_block(Block block) {
    const Changes earlier = std::exchange(changes_, remove_needless_phis(function_, block));
    fold_instructions(block);
    if (last_op(block) == Op::Switch) fold_switch(block);
    if (last_op(block) == Op::Branch) fold_branch(block);
    return bool(std::exchange(changes_, changes_ | earlier));
}

// A ByRef that only ever holds plain addresses, perhaps stepping through them, is one itself. Its steps follow suit
// when they are folded, later in the same pass.
void Simplifier::untrack_phi(Value phi) {
    const auto is_plain = [&](Value value) {
        const bool is_step = function_[value].op == Op::Add && function_.operand(value, 0) == phi;
        return function_[value].type == Type::I64 || value == phi || is_step;
    };
    if (function_[phi].type != Type::ByRef || !llvm::all_of(function_.operands(phi), is_plain)) return;
    function_[phi].type = Type::I64;
    changes_ |= change::Values;
}

void Simplifier::fold_instructions(Block block) {
    auto& insts = function_[block].insts;
    old_insts_.assign(insts.begin(), insts.end());
    insts.clear();
    Builder builder(function_, block);
    for (const auto [position, value] : llvm::enumerate(old_insts_)) {
        const Inst& inst = function_[value];
        if (inst.is_gone()) continue;
        if (inst.op == Op::Phi) untrack_phi(value);
        const Inst old = inst;
        if (refold(builder, value)) changes_ |= change_of(function_, value, old);
        if (!inst.has(effect::Throws) || !always_throws(function_, value)) continue;
        if (function_[old_insts_[position + 1]].op == Op::Unreachable) continue;
        for (const Value cut : llvm::drop_begin(old_insts_, position + 1)) function_.remove(cut);
        function_.remove_successors(block);
        builder.append({.op = Op::Unreachable});
        changes_ |= change::Flow | change::Uses;
        lost_edges_ = true;
        return;
    }
}

void Simplifier::keep_only(Block block, size_t successor) {
    function_.keep_only_successor(block, function_[block].successors[successor].to);
    changes_ |= change::Flow | change::Uses;
    lost_edges_ = true;
}

void Simplifier::fold_branch(Block block) {
    const Value branch = function_.terminator(block);
    const auto range = [&](Value value) { return known_range(function_, value, Phis::Transparent); };
    for (;;) {
        const Value test = function_.operand(branch, 0);
        if (const std::optional<bool> taken = decide(Condition::Ne, range(test), {0, 0}))
            return keep_only(block, *taken ? 0 : 1);
        const Inst& inst = function_[test];
        const bool is_equal = inst.op == Op::Compare && inst.condition() == Condition::Eq;
        if (!is_equal && inst.op != Op::Xor) return;
        // The opposite of a test is that test with the arms exchanged.
        const Value inner = function_.operand(test, 0);
        if (function_.constant_bits(function_.operand(test, 1)) != (is_equal ? 0 : 1) ||
            function_[inner].type != Type::I32 || !range(inner).is_test())
            return;
        function_.set_operands(branch, inner);
        std::swap(function_[block].successors[0], function_[block].successors[1]);
        changes_ |= change::Values | change::Uses;
    }
}

void Simplifier::fold_switch(Block block) {
    const Value last = function_.terminator(block);
    const Value index = function_.operand(last, 0);
    const SwitchTable& table = function_.switch_tables[function_[last].number];
    if (const std::optional<int64_t> known = function_.constant_bits(index))
        return keep_only(block, uint32_t(*known) < table.cases.size() ? table.cases[*known] : table.otherwise);

    const auto is_special = [&](uint32_t successor) { return successor != table.otherwise; };
    const size_t special_cases = llvm::count_if(table.cases, is_special);
    if (special_cases == 0) return keep_only(block, table.otherwise);
    BlockData& data = function_[block];
    if (special_cases > 1 || data.successors.size() != 2) return;

    data.insts.pop_back();
    Builder builder(function_, block);
    builder.attribute_to(function_[last]);
    const Value special = builder.i32(llvm::find_if(table.cases, is_special) - table.cases.begin());
    builder.append({.op = Op::Branch}, builder.compare(Condition::Eq, index, special));
    if (table.otherwise == 0) std::swap(data.successors[0], data.successors[1]);
    function_.remove(last);
    changes_ |= change::Values | change::Uses;
}

// The function is swept, and has no needless phis.
bool Simplifier::reshape() {
    bool changed = false;
    for (const Block block : order_) {
        const BlockData& data = function_[block];
        if (data.insts.empty() || (data.predecessors.empty() && block != Function::kEntry)) continue;
        while (absorb_successor(block)) changed = true;
        if (data.insts.size() == 1 && last_op(block) == Op::Jump) changed |= bypass(block);
    }
    return changed;
}

bool Simplifier::absorb_successor(Block block) {
    if (last_op(block) != Op::Jump) return false;
    BlockData& data = function_[block];
    const Block next = data.successors[0].to;
    BlockData& next_data = function_[next];
    if (next == block || next_data.predecessors.size() != 1 || next_data.region != data.region ||
        function_[next_data.insts.front()].op == Op::Phi)
        return false;
    function_.remove(data.insts.pop_back_val());
    for (const Value value : next_data.insts) function_[value].block = block;
    data.insts.append(next_data.insts);
    next_data.insts.clear();
    next_data.predecessors.clear();
    function_.move_successors(next, block);
    return true;
}

// Edges that enter a try or return from a catch keep their blocks, which is where code for them has to go.
bool Simplifier::bypass(Block empty) {
    const Block to = function_[empty].successors[0].to;
    if (to == empty) return false;
    bool changed = false;
    for (const Block from : llvm::to_vector(function_[empty].predecessors)) {
        if (last_op(from) == Op::EnterTry || last_op(from) == Op::LeaveCatch) continue;
        if (llvm::is_contained(function_[to].predecessors, from)) {
            changed |= join_edges(from, empty, to);
            continue;
        }
        const size_t index = function_.predecessor_index(to, empty);
        for (const Value phi : function_.phis(to)) function_.add_operand(phi, function_.operand(phi, index));
        function_.redirect_edge(from, empty, to);
        changed = true;
    }
    if (changed && function_[empty].predecessors.empty()) {
        function_.remove_successors(empty);
        function_.remove(function_[empty].insts.pop_back_val());
    }
    return changed;
}

// `from` reaches `to` both directly and through `empty`. One edge will do unless a phi tells them apart.
bool Simplifier::join_edges(Block from, Block empty, Block to) {
    const size_t direct = function_.predecessor_index(to, from);
    const size_t indirect = function_.predecessor_index(to, empty);
    for (const Value phi : function_.phis(to))
        if (function_.operand(phi, direct) != function_.operand(phi, indirect)) return false;
    auto& successors = function_[from].successors;
    if (successors.size() == 2) {
        function_.keep_only_successor(from, to);
        return true;
    }

    const size_t dropped = successor_index(from, empty);
    const size_t kept = successor_index(from, to);
    Inst& last = function_[function_.terminator(from)];
    auto& tables = function_.switch_tables;
    if (size_t(last.number) < shared_tables_) {
        tables.push_back(tables[last.number]);
        last.number = int64_t(tables.size() - 1);
    }
    SwitchTable& table = tables[last.number];
    const auto renumber = [&](uint32_t& successor) {
        if (successor == dropped) successor = kept;
        if (successor > dropped) --successor;
    };
    llvm::for_each(table.cases, renumber);
    renumber(table.otherwise);
    successors[kept].probability += successors[dropped].probability;
    successors.erase(successors.begin() + dropped);
    llvm::erase(function_[empty].predecessors, from);
    must_refold_ = true;
    return true;
}

bool Simplifier::dissolve_quiet_tries() {
    if (function_.regions.size() == 1) return false;
    const auto may_throw = [&](Value value) { return function_[value].has(effect::Throws | effect::Allocates); };
    // A `finally` is left like this when its Dispose was empty.
    const auto does_nothing = [&](Edge handler) {
        return function_[handler.to].insts.size() == 2 && last_op(handler.to) == Op::EndFault;
    };
    SideTable<Region, bool> throws(function_.regions.size());
    for (const Block block : order_) {
        Region region = function_[block].region;
        if (region == Region::None || throws[region] || llvm::none_of(function_[block].insts, may_throw)) continue;
        for (; region != Region::None && !throws[region]; region = function_.regions[index_of(region)].parent)
            throws[region] = true;
    }
    SideTable<Region, bool> is_dissolved(function_.regions.size());
    bool changed = false;
    for (const Block block : order_) {
        const Inst& last = function_[function_.terminator(block)];
        if (last.op != Op::EnterTry) continue;
        const auto handlers = llvm::drop_begin(function_[block].successors);
        if (throws[Region(last.number)] && !llvm::all_of(handlers, does_nothing)) continue;
        changed = is_dissolved[Region(last.number)] = true;
        keep_only(block, 0);
    }
    if (changed) merge_into_parents(is_dissolved);
    return changed;
}

void Simplifier::merge_into_parents(const SideTable<Region, bool>& is_dissolved) {
    const auto skip_dissolved = [&](Region& region) {
        while (is_dissolved[region]) region = function_.regions[index_of(region)].parent;
    };
    for (RegionData& region : function_.regions) skip_dissolved(region.parent);
    for (const Block block : order_) skip_dissolved(function_[block].region);
}

} // namespace

Changes simplify(Function& function) { return Simplifier(function).run(); }

} // namespace aotc
