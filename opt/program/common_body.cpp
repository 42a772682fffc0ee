#include "opt/program/common_body.h"

#include "frontend/runtime/runtime.h"
#include "opt/ir/rewrite_uses.h"
#include "opt/program/key.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace aotc {
namespace {

class PatternWriter {
public:
    PatternWriter(const Function& function, llvm::function_ref<const Symbol*(const Symbol*)> entry_for)
        : function_(function), entry_for_(entry_for) {}

    Pattern run() {
        key_.put_all(function_.parameters);
        key_.put_all(function_.results);
        key_.put(function_.slots.size(), function_.switch_tables.size(), function_.regions.size(),
                 function_.block_limit());
        for (const SlotData& slot : function_.slots) {
            key_.put(slot.size, slot.alignment, slot.pins, slot.gc_words.size());
            for (const GcWord word : slot.gc_words) key_.put(word.offset, word.type);
        }
        for (const SwitchTable& table : function_.switch_tables) {
            key_.put(table.otherwise);
            key_.put_all(table.cases);
        }
        for (const RegionData& region : function_.regions) key_.put(region.kind, region.parent);
        for (const Block block : function_.all_blocks()) put_block(function_[block]);
        for (uint32_t index = 1; index < function_.value_limit(); ++index) put_value(Value(index));
        return {std::move(key_.bytes), std::move(blanks_)};
    }

private:
    void put_block(const BlockData& block) {
        key_.put(block.region, uint32_t(block.successors.size()));
        for (const Edge edge : block.successors) key_.put(edge.to);
        key_.put_all(block.predecessors);
        key_.put_all(block.insts);
    }

    // Statics and vtable slots are laid out for the whole program, so each instantiation has its own.
    [[nodiscard]] bool has_allotted_offset(Value value) const {
        const Inst& inst = function_[value];
        if ((inst.op != Op::Load && inst.op != Op::Store) || !llvm::isInt<32>(inst.number)) return false;
        return (inst.place == Place::Static || inst.place == Place::Immutable) &&
               function_[function_.operand(value, 0)].op != Op::SlotAddress;
    }

    void put_value(Value value) {
        const Inst& inst = function_[value];
        const bool is_offset_blank = has_allotted_offset(value);
        key_.put(inst.op, inst.type, inst.detail, inst.place, inst.flags, is_offset_blank ? 0 : inst.number);
        key_.put_all(function_.operands(value));
        if (is_offset_blank) blanks_.push_back({value, {.offset = int32_t(inst.number)}});
        if (inst.op == Op::Load || inst.op == Op::Store) return; // their field was for alias analysis
        const Symbol* entry = nullptr;
        if (inst.op == Op::Address) entry = entry_for_(inst.symbol());
        if (inst.op == Op::Call) entry = entry_for_(function_.runtime->symbols.get(SymbolKind::Method, inst.method()));
        if (entry) blanks_.push_back({value, {entry}});
        key_.put(entry ? nullptr : inst.subject);
    }

    const Function& function_;
    llvm::function_ref<const Symbol*(const Symbol*)> entry_for_;
    Key key_;
    decltype(Pattern::blanks) blanks_;
};

// An entry is read again for each use, which takes no more bytes than keeping it would.
class TableReader {
public:
    TableReader(Function& function, const llvm::DenseMap<Value, uint32_t>& entries)
        : function_(function), entries_(entries), builder_(function) {}

    void run() {
        const auto stays = [&](Value value) {
            if (entries_.contains(value)) fill_blank(value);
            return true;
        };
        rewrite_uses(builder_, llvm::to_vector(function_.all_blocks()),
                     {.begin = [&] { add_parameter(); },
                      .operand = [&](Value operand) { return read_operand(operand); },
                      .stays = stays});
    }

private:
    void fill_blank(Value value) {
        Inst& inst = function_[value];
        if (inst.op == Op::Call) {
            function_.add_operand(value, read_symbol(value));
            inst.op = Op::CallIndirect;
            inst.subject = nullptr;
            return;
        }
        Value& base = function_.operands(value)[0];
        base = builder_.binary(Op::Add, base, read_entry(value));
        inst.number = 0;
    }

    void add_parameter() {
        table_ = builder_.append({.op = Op::Param, .type = Type::I64, .number = std::ssize(function_.parameters)});
        function_.parameters.push_back(Type::I64);
    }

    Value read_operand(Value operand) {
        const Inst& inst = function_[operand];
        if (inst.op != Op::Address || !entries_.contains(operand)) return operand;
        const Value address = builder_.offset(read_symbol(operand), inst.number);
        return inst.type == Type::I64 ? address : builder_.append({.op = Op::Expose, .type = inst.type}, address);
    }

    Value read_symbol(Value user) { return builder_.binary(Op::Add, read_entry(user), table_); }

    Value read_entry(Value user) {
        const Location entry = {table_, int64_t(entries_.at(user)) * kTableEntrySize, Place::Immutable};
        return builder_.unary(Op::SignExtend, Type::I64, builder_.load(Access::I32, entry));
    }

    Function& function_;
    const llvm::DenseMap<Value, uint32_t>& entries_;
    Builder builder_;
    Value table_ = Value::None;
};

} // namespace

Pattern pattern_of(const Function& function, llvm::function_ref<const Symbol*(const Symbol*)> entry_for) {
    return PatternWriter(function, entry_for).run();
}

void read_from_table(Function& function, const llvm::DenseMap<Value, uint32_t>& entries) {
    TableReader(function, entries).run();
}

Function jump_to_body(const Function& method, const MethodDesc* body) {
    Function jump(method.runtime, method.method);
    jump.parameters = method.parameters;
    Builder builder(jump);
    llvm::SmallVector<Value, 8> arguments;
    for (const auto [index, type] : llvm::enumerate(jump.parameters))
        arguments.push_back(builder.append({.op = Op::Param, .type = type, .number = int64_t(index)}));
    arguments.push_back(jump.address(jump.runtime->symbols.get(SymbolKind::Method, jump.method)));
    builder.append({.op = Op::Call, .flags = kTail, .subject = body}, arguments);
    builder.append({.op = Op::Return});
    return jump;
}

} // namespace aotc
