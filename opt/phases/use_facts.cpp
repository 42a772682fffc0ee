// Brings in what the rest of the program says of a function's parameters and of the results of its calls. A constant
// takes the value's place in each use, while the call stays for its effects; a reference that is never null is marked.
// Exact types have no place in the IR, so devirtualization asks for them itself.
#include "frontend/runtime/object_layout.h"
#include "opt/phases/program_phases.h"
#include "opt/program/summary.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

using FactTable = llvm::SmallDenseMap<uint32_t, const ValueFacts*, 8>; // by value

FactTable collect_facts(const Function& function, const Surroundings& surroundings) {
    FactTable table;
    for (const Block block : function.all_blocks())
        for (const Value value : function[block].insts)
            if (const ValueFacts* facts = facts_from_outside(function, value, surroundings))
                table[index_of(value)] = facts;
    return table;
}

struct Use {
    Value user;
    size_t position;
    Value value;
    const ValueFacts* facts;
};

llvm::SmallVector<Use, 8> find_uses(const Function& function, const FactTable& table) {
    llvm::SmallVector<Use, 8> uses;
    if (table.empty()) return uses;
    for (const Block block : function.all_blocks()) {
        for (const Value user : function[block].insts) {
            if (function[user].op == Op::Result) continue; // it names the call, not the call's value
            for (const auto [position, value] : llvm::enumerate(function.operands(user)))
                if (const ValueFacts* facts = table.lookup(index_of(value)))
                    uses.push_back({user, position, value, facts});
        }
    }
    return uses;
}

bool settles_null_test(const Function& function, const Use& use) {
    const Op op = function[use.user].op;
    return use.facts->is_not_null && !(function[use.value].flags & kNotNull) &&
           (op == Op::CheckNull || op == Op::Compare);
}

// Most null checks cost nothing, and a constant that is only stored or passed on saves nothing.
bool is_worth_reopening(const Function& function, const Use& use, Effort effort) {
    const Inst& user = function[use.user];
    const bool asks_type =
        user.op == Op::CallVirtual || user.op == Op::VirtualTarget || user.op == Op::IsInstance ||
        user.op == Op::CheckCast ||
        (user.op == Op::Load && user.place == Place::Immutable && user.number == layout::kMethodTable);
    if (use.facts->exact_type && asks_type && use.position == 0) return true;
    if (effort == Effort::Full) return use.facts->is_constant() || settles_null_test(function, use);
    if (use.facts->is_constant()) return user.op != Op::Store && user.op != Op::Call && user.op != Op::CheckNull;
    return user.op == Op::Compare && settles_null_test(function, use);
}

} // namespace

const ValueFacts* facts_from_outside(const Function& function, Value value, const Surroundings& surroundings) {
    const Inst& inst = function[value];
    const ValueFacts* facts = nullptr;
    if (inst.op == Op::Param && !surroundings.arguments.empty()) facts = &surroundings.arguments[inst.number];
    if (inst.op == Op::Call && inst.type != Type::Void) facts = &surroundings.callee(inst.method()).summary.result;
    return facts && facts->type == inst.type && facts->says_anything() ? facts : nullptr;
}

bool has_use_for_facts(const Function& function, const Surroundings& surroundings) {
    return llvm::any_of(find_uses(function, collect_facts(function, surroundings)),
                        [&](const Use& use) { return is_worth_reopening(function, use, surroundings.effort); });
}

Changes use_facts(Function& function, const Surroundings& surroundings) {
    const llvm::SmallVector<Use, 8> uses = find_uses(function, collect_facts(function, surroundings));
    Changes changes;
    for (const Use& use : uses) {
        if (use.facts->is_constant()) {
            function.operands(use.user)[use.position] = use.facts->make_constant(function);
            changes |= change::Constants | change::Types.when(use.facts->type == Type::Ref);
        } else if (settles_null_test(function, use)) {
            changes |= change::Values;
        }
    }
    for (const Use& use : uses)
        if (use.facts->is_not_null) function[use.value].flags |= kNotNull;
    return changes;
}

} // namespace aotc
