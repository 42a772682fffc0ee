// Mark and sweep: an instruction lives if it has an effect or a live one uses it, so cycles of dead phis go too.
// A write into a new object counts as a part of that object, and lives only if something else needs the object.
#include "opt/phases/phases.h"

#include "frontend/types/type_desc.h"
#include "opt/ir/known.h"
#include "opt/phases/tidy.h"

namespace aotc {
namespace {

constexpr uint16_t kLastingEffects =
    effect::Writes | effect::Orders | effect::Throws | effect::Observable | effect::Terminates;

// Beyond this, running out of memory may be what the program expects.
constexpr Range kHarmlessLengths{0, 1 << 20};

bool must_stay(const Function& function, Value value) {
    const Inst& inst = function[value];
    switch (inst.op) {
    case Op::Param: return true;
    case Op::New: return inst.type_desc()->finalizer() != nullptr;
    case Op::NewArray: return !known_range(function, function.operand(value, 0)).is_within(kHarmlessLengths);
    default: return inst.has(kLastingEffects);
    }
}

// The allocation that a plain write goes into, or Value::None.
Value written_allocation(const Function& function, Value value) {
    const Inst& inst = function[value];
    if ((inst.op != Op::Store && inst.op != Op::Copy && inst.op != Op::Zero) || inst.has(effect::Orders))
        return Value::None;
    Value base = function.operand(value, 0);
    while (function[base].op == Op::Add && function[base].type == Type::ByRef) base = function.operand(base, 0);
    return function[base].has(effect::Allocates) ? base : Value::None;
}

struct Mark {
    bool is_live = false;
    Value next_write = Value::None; // an allocation heads the list of the writes into it
};

} // namespace

Changes remove_dead_code(Function& function) {
    const std::vector<Block> order = prune_and_order(function);
    SideTable<Value, Mark> marks(function.value_limit());
    llvm::SmallVector<Value, 128> work;
    const auto mark = [&](Value value) {
        if (!std::exchange(marks[value].is_live, true)) work.push_back(value);
    };

    for (const Block block : order) {
        for (const Value value : function[block].insts) {
            if (const Value allocation = written_allocation(function, value); allocation != Value::None)
                marks[value].next_write = std::exchange(marks[allocation].next_write, value);
            else if (must_stay(function, value))
                mark(value);
        }
    }
    while (!work.empty()) {
        const Value value = work.pop_back_val();
        for (const Value operand : function.operands(value)) mark(operand);
        if (marks[value].next_write != Value::None) mark(marks[value].next_write);
    }

    Changes changes;
    for (const Block block : order) {
        size_t left = function[block].insts.size();
        for (const Value value : function[block].insts) {
            if (marks[value].is_live || function[value].op == Op::Forward) continue;
            const bool frees_edges = --left == 1 || function[value].op == Op::Phi;
            changes |= removal_of(function[value]) | change::Flow.when(frees_edges);
            function.remove(value);
        }
    }
    function.sweep();
    return changes;
}

} // namespace aotc
