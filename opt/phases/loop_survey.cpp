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
    return flow_into(function, weights, loop.header, entries_of(function, loops, loop));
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
    if (function[base].type != Type::Ref || (inst.place != Place::Field && inst.place != Place::Immutable))
        return false;

    // Every object has these bytes, though only one of the right class has a reference in them.
    const bool is_in_any_object =
        !is_gc(inst.type) && inst.number >= 0 && inst.number + size_of(inst.access()) <= layout::kArrayElements;
    const bool names_field = inst.place == Place::Field && inst.field() != nullptr;
    if (!is_in_any_object && !(names_field && is_known_instance(loop, base, inst.field()->owner()))) return false;
    if (is_checked || !is_outside(loop, base)) return is_checked;
    if (!prover_) prover_.emplace(function, dominators);
    return prover_->truth(base, {loop.header}) == true;
}

// It is `this` or a new object, or a field of the class is sure to have been accessed through it before the loop.
bool LoopSurvey::is_known_instance(const Loop& loop, Value object, const TypeDesc* type) const {
    const Inst& origin = function[object];
    const MethodDesc* method = function.method;
    if (origin.op == Op::New) return origin.type_desc()->is_reference_type() && derives_from(origin.type_desc(), type);
    if (origin.op == Op::Param && origin.number == 0 && method && !method->is_static() &&
        derives_from(method->owner(), type))
        return true;
    const auto is_witness = [&](Value value) {
        const Inst& inst = function[value];
        return inst.place == Place::Field && (inst.op == Op::Load || inst.op == Op::Store) && inst.field() &&
               function.operand(value, 0) == object && inst.field()->owner() == type;
    };
    if (type->is_value_type()) return false; // a struct may lie anywhere in an object
    Block block = dominators.parent(loop.header);
    for (unsigned steps = 0; block != Block::None && steps < kFarthestWitness; ++steps) {
        if (llvm::any_of(function[block].insts, is_witness)) return true;
        block = dominators.parent(block);
    }
    return false;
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
