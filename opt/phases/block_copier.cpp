// After copying, the values of a block have several definitions: in the block and in each copy. They can meet only in
// the iterated dominance frontier of those blocks (Cytron et al.), so a use takes its value from the nearest of either
// kind that dominates it. Phis are made only as uses ask for them.
#include "opt/phases/block_copier.h"

#include "frontend/errors.h"
#include "opt/analysis/dominators.h"
#include "opt/phases/tidy.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace aotc {

class BlockCopier::Renaming {
public:
    explicit Renaming(BlockCopier& copier)
        : copier_(copier), function_(copier.function_), dominators_(function_), frontiers_(function_.block_limit()) {
        for (const Block block : dominators_.reverse_post_order())
            for (Block above : function_[block].predecessors)
                for (; above != dominators_.parent(block); above = dominators_.parent(above)) {
                    if (!frontiers_[above].empty() && frontiers_[above].back() == block) break;
                    frontiers_[above].push_back(block);
                }
    }

    void run() {
        for (const Block block : dominators_.reverse_post_order())
            for (const Value user : function_[block].insts) rename_operands(user);
        for (size_t i = 0; i < new_phis_.size(); ++i) rename_operands(new_phis_[i]);
        for (const Value phi : new_phis_) {
            auto& insts = function_[function_[phi].block].insts;
            insts.insert(insts.begin(), phi);
        }
    }

private:
    void rename_operands(Value user) {
        const Inst& inst = function_[user];
        for (const auto [index, operand] : llvm::enumerate(function_.operands(user))) {
            if (std::as_const(copier_.homes_)[operand] == Block::None) continue;
            operand = reaching(operand, inst.op == Op::Phi ? function_[inst.block].predecessors[index] : inst.block);
        }
    }

    // The definition of the value that is in force at the end of the block.
    Value reaching(Value value, Block block) {
        const Block home = copier_.homes_[value];
        const Block source = copier_.original(block) == home ? block : nearest_source(home, block);
        if (source == home) return value;
        Value& twin = copier_.twins_[{value, source}];
        if (twin == Value::None) {
            const llvm::SmallVector<Value, 4> operands(function_[source].predecessors.size(), value);
            twin = function_.create({.op = Op::Phi, .type = function_[value].type, .block = source}, operands);
            new_phis_.push_back(twin);
        }
        return twin;
    }

    Block nearest_source(Block home, Block block) {
        Block nearest = Block::None;
        for (const Block source : sources_of(home))
            if (dominators_.dominates(source, block) &&
                (nearest == Block::None || dominators_.dominates(nearest, source)))
                nearest = source;
        require(nearest != Block::None, "no definition reaches a use of a copied value");
        return nearest;
    }

    // The blocks that define the values of `home`, or may merge them.
    llvm::ArrayRef<Block> sources_of(Block home) {
        auto& sources = sources_[home];
        if (sources.empty()) {
            sources.insert(home);
            sources.insert(copier_.copies_[home].begin(), copier_.copies_[home].end());
            sources.remove_if([&](Block block) { return !dominators_.is_reachable(block); });
            for (size_t i = 0; i < sources.size(); ++i)
                sources.insert(frontiers_[sources[i]].begin(), frontiers_[sources[i]].end());
        }
        return sources.getArrayRef();
    }

    BlockCopier& copier_;
    Function& function_;
    const Dominators dominators_;
    SideTable<Block, llvm::SmallVector<Block, 2>> frontiers_;
    llvm::DenseMap<Block, llvm::SmallSetVector<Block, 8>> sources_;
    llvm::SmallVector<Value, 16> new_phis_;
};

Block BlockCopier::copy_instructions(Block block) {
    require(original(block) == block, "a copy cannot be copied");
    const Block copy = function_.add_block(function_[block].region);
    originals_[copy] = block;
    copies_[block].push_back(copy);
    for (const Value value : function_[block].insts) {
        Inst inst = function_[value];
        inst.block = copy;
        const Value twin = function_.create(inst);
        if (inst.op != Op::Phi) function_.set_operands(twin, function_.operands(value));
        function_[copy].insts.push_back(twin);
        twins_[{value, copy}] = twin;
        homes_[value] = block;
    }
    return copy;
}

// Gives the phis of `target_copy`, which may be `target` itself, what those of `target` get from the block `from`.
void BlockCopier::add_incoming(Block target, Block from, Block target_copy) {
    const size_t index = function_.predecessor_index(target, from);
    for (const Value phi : function_.phis(target))
        function_.add_operand(target_copy == target ? phi : twin(phi, target_copy), function_.operand(phi, index));
}

// The copy of an EnterTry opens regions of its own.
void BlockCopier::copy_regions(llvm::ArrayRef<Block> blocks) {
    SideTable<Region, Region> twins;
    const auto twin_of = [&](Region region) { return twins[region] == Region::None ? region : twins[region]; };
    const size_t first_twin = function_.regions.size();
    for (const Block block : blocks) {
        Inst& last = function_[function_.terminator(last_copy(block))];
        if (last.op != Op::EnterTry) continue;
        for (const Edge edge : function_[block].successors) {
            require(llvm::is_contained(blocks, edge.to), "a try must be copied whole");
            const Region region = function_[edge.to].region;
            const RegionData data = function_.regions[index_of(region)];
            twins[region] = function_.add_region(data.kind, data.parent);
        }
        last.number = index_of(twin_of(Region(last.number)));
    }
    for (RegionData& data : llvm::drop_begin(function_.regions, first_twin)) data.parent = twin_of(data.parent);
    for (const Block block : blocks) function_[last_copy(block)].region = twin_of(function_[block].region);
}

Block BlockCopier::copy(llvm::ArrayRef<Block> blocks, llvm::ArrayRef<Block> entries) {
    for (const Block block : blocks) copy_instructions(block);
    copy_regions(blocks);
    for (const Block block : blocks) {
        for (const Edge edge : function_[block].successors) {
            const Block to = llvm::is_contained(blocks.drop_front(), edge.to) ? last_copy(edge.to) : edge.to;
            function_.add_edge(last_copy(block), to, edge.probability);
            add_incoming(edge.to, block, to);
        }
    }
    const Block first = last_copy(blocks.front());
    for (const Block from : entries) {
        add_incoming(blocks.front(), from, first);
        function_.redirect_edge(from, blocks.front(), first);
    }
    return first;
}

void BlockCopier::finish() {
    const std::vector<Block> order = prune_and_order(function_);
    Renaming(*this).run();
    remove_needless_phis(function_, order);
    function_.sweep();
}

unsigned cost_of_copying(const Function& function, Block block) {
    constexpr unsigned kCall = 5;
    unsigned cost = 0;
    for (const Value value : llvm::drop_end(function[block].insts)) {
        const Inst& inst = function[value];
        if (inst.op == Op::Phi) continue;
        cost += is_call(inst.op) || (inst.has(effect::Abstract) && inst.op != Op::GcStatics) ? kCall : 1;
    }
    return cost;
}

unsigned cost_of_copying_all(const Function& function, llvm::ArrayRef<Block> blocks) {
    unsigned cost = 0;
    for (const Block block : blocks) cost += cost_of_copying(function, block) + 1;
    return cost;
}

} // namespace aotc
