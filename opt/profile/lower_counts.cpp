// Counts run together unless a call comes between them. A guard that fails may so count the rest of its block once.
#include "opt/profile/lower_counts.h"

#include "frontend/runtime/runtime.h"
#include "opt/phases/expand.h"
#include "opt/profile/instrument.h"

namespace aotc {
namespace {

// Returns the address of the counter that stands for all the Counts, and removes all but the first.
Value share_counter(Function& function, llvm::ArrayRef<Value> counts, MethodProbes& own) {
    const uint32_t offset = own.allocate(sizeof(uint64_t));
    ++own.shared_counters;
    for (const Value count : counts) {
        const Inst& counter = function[function.operand(count, 0)];
        own.shares.push_back({offset, counter.symbol()->method, uint32_t(counter.number)});
        if (count != counts.front()) function.remove(count);
    }
    return function.address(function.runtime->symbols.get(SymbolKind::Counters, own.method), offset);
}

void share_counters(Function& function, Block block, MethodProbes& own) {
    llvm::SmallVector<Value, 16> together;
    for (const Value value : function[block].insts) {
        const Inst& inst = function[value];
        if (inst.op == Op::Count && function[function.operand(value, 0)].op == Op::Address) together.push_back(value);
        if (!is_call(inst.op) && !inst.has(effect::Terminates)) continue;
        if (together.size() > 1) function.set_operands(together.front(), share_counter(function, together, own));
        together.clear();
    }
}

} // namespace

void lower_counts(Function& function, MethodProbes* own) {
    for (const Block block : function.reverse_post_order()) {
        if (own) share_counters(function, block, *own);
        expand_block(function, block, [&](Builder& builder, InstGroup group) {
            if (function[group[0]].op != Op::Count) return;
            const Location counter{.base = function.operand(group[0], 0), .place = Place::Static};
            builder.store(Access::I64, counter, builder.offset(builder.load(Access::I64, counter), 1));
            function.remove(group[0]);
        });
    }
    function.sweep();
}

void remove_counts(Function& function) {
    for (uint32_t index = 1; index < function.value_limit(); ++index)
        if (function[Value(index)].op == Op::Count) function.remove(Value(index));
    function.sweep();
}

} // namespace aotc
