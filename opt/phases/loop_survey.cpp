#include "opt/phases/loop_survey.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/types/casting.h"
#include "frontend/types/field_desc.h"
#include "frontend/types/method_desc.h"
#include "opt/ir/builder.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

constexpr int kRegisters = 11;           // of each class, less a few for temporaries
constexpr int kRegistersOverCalls = 5;   // integer ones; floats do not outlive a call
constexpr unsigned kFarthestWitness = 8; // dominators searched for an access that shows an object's class

} // namespace

LoopSurvey::LoopSurvey(Function& function)
    : function(function), dominators(function), loops(function, dominators), aliasing(function),
      weights(loops.all().empty() ? BlockWeights() : block_weights(function, dominators, loops)) {}

Weight LoopSurvey::entry_weight(const Loop& loop) const {
    return flow_into(function, weights, loop.header, entries(loop));
}

// The loop holds its phis, and the values that its warm blocks take from outside.
SpareRegisters LoopSurvey::spare_registers(const Loop& loop) const {
    llvm::SmallDenseSet<Value, 16> held;
    Weight calls;
    for (const Value phi : function.phis(loop.header)) held.insert(phi);
    for (const Block block : loop.blocks) {
        if (!runs_on_share(loop, block, kWarm)) continue;
        for (const Value value : function[block].insts) {
            if (is_call(function[value].op)) calls += weights[block];
            if (function[value].op == Op::Phi) continue;
            for (const Value operand : function.operands(value))
                if (!function[operand].has(effect::Floats) && is_outside(loop, operand)) held.insert(operand);
        }
    }
    SpareRegisters spare{kRegisters, kRegisters, false};
    if (calls.exceeds(weights[loop.header] * kHot)) spare = {kRegistersOverCalls, 0, true};
    for (const Value value : held) --spare[function[value].type];
    return spare;
}

bool LoopSurvey::can_load_early(const Loop& loop, Value load, bool is_checked) {
    const Inst& inst = function[load];
    const Value base = function.operand(load, 0);
    const Op origin = function[base].op;
    if (origin == Op::SlotAddress) return true;
    if (inst.place == Place::Static)
        return origin == Op::Address || origin == Op::GcStatics || origin == Op::ThreadStatics;
    if (function[base].type != Type::Ref) return false;

    // Every object has these bytes, though only one of the right class has a reference in them.
    const bool is_in_any_object =
        !is_gc(inst.type) && inst.number >= 0 && inst.number + size_of(inst.access()) <= layout::kArrayElements;
    if (!is_in_any_object && (inst.place == Place::Immutable || !has_location(loop, base, inst))) return false;
    if (is_checked || !is_outside(loop, base)) return is_checked;
    if (!prover_) prover_.emplace(function, dominators);
    return prover_->truth(base, {loop.header}) == true;
}

// The object is `this` or a new one, of the field's class, or it is sure to have been used in that way before the loop.
bool LoopSurvey::has_location(const Loop& loop, Value object, const Inst& load) const {
    // A struct may lie anywhere in an object, so its fields say nothing of the class.
    const auto class_of = [](const Inst& access) {
        const bool is_own = access.place == Place::Field && access.field() && !access.field()->owner()->is_value_type();
        return is_own ? access.field()->owner() : nullptr;
    };
    const TypeDesc* owner = class_of(load);
    const Inst& origin = function[object];
    const MethodDesc* method = function.method;
    const bool is_this = origin.op == Op::Param && origin.number == 0 && method && !method->is_static();
    const TypeDesc* known = origin.op == Op::New ? origin.type_desc() : is_this ? method->owner() : nullptr;
    if (owner && known && derives_from(known, owner)) return true;

    const auto is_witness = [&](Value value) {
        const Inst& inst = function[value];
        if ((inst.op != Op::Load && inst.op != Op::Store) || function.operand(value, 0) != object) return false;
        if (inst.place == Place::Immutable) return false;
        return (inst.number == load.number && inst.access() == load.access()) || (owner && class_of(inst) == owner);
    };
    Block block = dominators.parent(loop.header);
    for (unsigned steps = 0; block != Block::None && steps < kFarthestWitness; ++steps) {
        if (llvm::any_of(function[block].insts, is_witness)) return true;
        block = dominators.parent(block);
    }
    return false;
}

void forget_claims(Inst& speculated) {
    speculated.flags &= ~kNotNull;
    if (speculated.place == Place::Field) speculated.subject = nullptr;
}

Block make_preheader(Function& function, Block header, llvm::ArrayRef<Block> entries) {
    if (entries.size() == 1) {
        const Block from = entries.front();
        const bool serves =
            function[function.terminator(from)].op == Op::Jump && function[from].region == function[header].region;
        return serves ? from : function.split_edge(from, header);
    }
    const Block preheader = function.add_block(function[header].region);
    for (const Value phi : function.phis(header)) {
        const Value merged = function.add_phi(preheader, function[phi].type);
        for (const Block from : entries)
            function.add_operand(merged, function.operand(phi, function.predecessor_index(header, from)));
        function.add_operand(phi, merged);
    }
    Builder(function, preheader).jump(header);
    for (const Block from : entries) function.redirect_edge(from, header, preheader);
    return preheader;
}

} // namespace aotc
