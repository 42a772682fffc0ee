// Where each trip of a hot loop loads the element that the trip before has stored, as in `a[i + 1] = a[i] + x`, the
// value stays in a register. That takes the wait for the store out of the loop's longest chain.
#include "opt/phases/phases.h"

#include "opt/phases/loop_prologue.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace aotc {
namespace {

// The loop's one store, if nothing else in it changes memory and each trip makes it.
Value only_store(const LoopTrips& trips) {
    Value store = Value::None;
    for (const Block block : trips.loop.blocks) {
        for (const Value value : trips.function[block].insts) {
            const Inst& inst = trips.function[value];
            if (!inst.has(effect::Writes | effect::Orders)) continue;
            if (store != Value::None || inst.op != Op::Store || inst.has(effect::Orders) ||
                !is_on_every_trip(trips.survey.dominators, trips.loop, block))
                return Value::None;
            store = value;
        }
    }
    return store;
}

// Such a load would need a test before the loop.
bool rests_on_load(const LoopTrips& trips, Value value) {
    llvm::SmallSetVector<Value, 16> parts;
    parts.insert(value);
    for (size_t index = 0; index < parts.size(); ++index) {
        const Value part = parts[index];
        if (trips.survey.is_outside(trips.loop, part) || trips.is_header_phi(part)) continue;
        if (trips.function[part].op == Op::Load) return true;
        for (const Value operand : trips.function.operands(part)) parts.insert(operand);
    }
    return false;
}

// It must be safe to load before the loop, and so come before anything that can stop the first trip.
Value find_follower(LoopTrips& trips, Value store) {
    const Function& function = trips.function;
    const std::optional<Element> stored = trips.element_of(store);
    const std::optional<int64_t> step = stored ? trips.constant_step(stored->index) : std::nullopt;
    if (!step || rests_on_load(trips, stored->index)) return Value::None;
    for (const Block block : trips.loop.blocks) {
        for (const Value value : function[block].insts) {
            const Inst& inst = function[value];
            if (value == store || inst.has(effect::Throws)) return Value::None;
            if (inst.op != Op::Load || inst.access() != function[store].access() ||
                inst.number != function[store].number || !is_on_every_trip(trips.survey.dominators, trips.loop, block))
                continue;
            if (const std::optional<Element> loaded = trips.element_of(value);
                loaded && trips.distance(*loaded, *stored) == step)
                return value;
        }
        for (const Edge edge : function[block].successors)
            if (!trips.survey.loops.contains(trips.loop, edge.to)) return Value::None;
    }
    return Value::None;
}

bool carry(LoopSurvey& survey, const Loop& loop) {
    Function& function = survey.function;
    LoopTrips trips(survey, loop);
    const Value store = only_store(trips);
    const Value load = store == Value::None ? store : find_follower(trips, store);
    if (load == Value::None || function[function.operand(store, 1)].type != function[load].type) return false;

    LoopPrologue prologue(trips, make_preheader(function, loop.header, survey.entries(loop)));
    Inst first_load = function[load];
    forget_claims(first_load);
    const Value first = prologue.builder.emit(first_load, prologue.first(function.operand(load, 0)));
    prologue.builder.jump(prologue.fallback);
    const Value phi = function.add_phi(loop.header, function[load].type);
    for (const Block from : function[loop.header].predecessors)
        function.add_operand(phi, from == prologue.fallback ? first : function.operand(store, 1));
    if (is_small(function[load].access())) {
        function[load] = {
            .op = Op::Extend, .type = Type::I32, .detail = function[load].detail, .block = function[load].block};
        function.set_operands(load, phi);
    } else {
        function.replace(load, phi);
    }
    function.sweep();
    return true;
}

} // namespace

Changes carry_elements(Function& function) {
    return (change::Values | change::Memory | change::Flow | change::Uses).when(change_hot_loops(function, carry));
}

} // namespace aotc
