#include "opt/phases/inline_splice.h"

#include "frontend/errors.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

// Which of a function's results a Result names.
size_t result_index(llvm::ArrayRef<Type> results, const Inst& result) {
    int64_t place = 0;
    for (size_t index = 0; index < results.size(); ++index)
        if (uses_float_register(results[index]) == uses_float_register(result.type) && place++ == result.number)
            return index;
    bug("a Result names none of the callee's results");
}

// Blocks, values and slots are copied outright. Regions and frames are copied when first met, since a callee keeps
// those of code that it has lost.
class Splicer {
public:
    Splicer(Builder& builder, InstGroup call, const Function& callee)
        : builder_(builder), caller_(builder.function), callee_(callee), call_(call), returns_(builder),
          first_slot_(caller_.slots.size()), blocks_(callee.block_limit()), values_(callee.value_limit()),
          regions_(callee.regions.size()), frames_(callee.frames.size()) {
        regions_[0] = caller_[builder.block].region;
        frames_[0] = caller_.frames.size();
        caller_.frames.push_back({callee.method, builder.frame, builder.il_offset});
        llvm::append_range(caller_.slots, callee.slots);
    }

    void run() {
        blocks_[Function::kEntry] = builder_.block; // nothing else leads to the entry
        for (uint32_t index = 2; index < callee_.block_limit(); ++index)
            blocks_[Block(index)] = caller_.add_block(region(callee_[Block(index)].region));
        for (const Block block : callee_.all_blocks()) copy_block(block);
        for (const Value value : copied_)
            for (const Value operand : callee_.operands(value)) caller_.add_operand(values_[value], twin(operand));
        connect_returns();
    }

private:
    void copy_block(Block block) {
        const BlockData& data = callee_[block];
        builder_.block = blocks_[block];
        BlockData& copy = caller_[builder_.block];
        for (const Edge edge : data.successors) copy.successors.push_back({blocks_[edge.to], edge.probability});
        for (const Block from : data.predecessors) copy.predecessors.push_back(blocks_[from]);
        for (const Value value : data.insts) copy_inst(value);
    }

    void copy_inst(Value value) {
        Inst inst = callee_[value];
        switch (inst.op) {
        case Op::Param: values_[value] = caller_.operand(call_[0], inst.number); return;
        case Op::Return: return exits_.push_back(value);
        case Op::EnterTry: inst.number = index_of(region(Region(inst.number))); break;
        case Op::Switch:
            caller_.switch_tables.push_back(callee_.switch_tables[inst.number]);
            inst.number = int64_t(caller_.switch_tables.size() - 1);
            break;
        default: break;
        }
        if (!(caller_[call_[0]].flags & kTail)) inst.flags &= ~kTail;
        inst.frame = frame(inst.frame);
        values_[value] = caller_.create(inst);
        builder_.keep(values_[value]);
        copied_.push_back(value);
    }

    Value twin(Value value) {
        if (values_[value] != Value::None) return values_[value];
        const Inst& inst = callee_[value];
        if (inst.op != Op::SlotAddress) return values_[value] = caller_.floating(inst);
        return values_[value] = caller_.slot_address(Slot(first_slot_ + index_of(inst.slot())), inst.slot_offset());
    }

    Region region(Region original) {
        std::optional<Region>& copy = regions_[index_of(original)];
        const RegionData data = callee_.regions[index_of(original)];
        if (!copy) copy = caller_.add_region(data.kind, region(data.parent));
        return *copy;
    }

    uint32_t frame(uint32_t original) {
        if (frames_[original] == 0) {
            InlineFrame copy = callee_.frames[original];
            copy.caller = frame(copy.caller);
            frames_[original] = caller_.frames.size();
            caller_.frames.push_back(copy);
        }
        return frames_[original];
    }

    void connect_returns() {
        llvm::SmallVector<Value, 2> results;
        for (const Value exit : exits_) {
            builder_.block = blocks_[callee_[exit].block];
            results.clear();
            for (const Value operand : callee_.operands(exit)) results.push_back(twin(operand));
            if (exit != exits_.back()) returns_.arrive(results);
        }
        results = returns_.finish(results, callee_.results);
        unpin();

        for (const Value result : call_.drop_front())
            caller_.replace(result, results[result_index(callee_.results, caller_[result])]);
        if (caller_[call_[0]].type == Type::Void)
            caller_.remove(call_[0]);
        else
            caller_.replace(call_[0], results[0]);
    }

    // A method's pins end when it returns.
    void unpin() {
        for (const auto [index, slot] : llvm::enumerate(callee_.slots)) {
            if (!slot.pins) continue;
            const Value address = caller_.slot_address(Slot(first_slot_ + index));
            for (const GcWord word : slot.gc_words)
                builder_.store(access_of(word.type), {address, word.offset, Place::Stack},
                               caller_.constant(word.type, 0));
        }
    }

    Builder& builder_;
    Function& caller_;
    const Function& callee_;
    InstGroup call_;
    Join returns_;
    size_t first_slot_;
    SideTable<Block, Block> blocks_;
    SideTable<Value, Value> values_;
    llvm::SmallVector<std::optional<Region>, 4> regions_;
    llvm::SmallVector<uint32_t, 8> frames_; // 0, the caller's own, stands for "not yet"
    llvm::SmallVector<Value, 32> copied_;
    llvm::SmallVector<Value, 4> exits_;
};

} // namespace

void splice(Builder& builder, InstGroup call, const Function& callee) { Splicer(builder, call, callee).run(); }

} // namespace aotc
