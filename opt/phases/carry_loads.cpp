// Keeps a field, static or slot in a register round a loop that changes it, or that may change it on a rare path. The
// stores stay, so memory is always right, but a trip no longer waits for the last one's store to come back.
//
// The location gets a shadow slot, which is filled before the loop, written with each store, and filled again after
// anything else that may change the location. The loads read the shadow, and promotion makes phis of it.
#include "opt/phases/phases.h"

#include "opt/ir/builder.h"
#include "opt/phases/loop_survey.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace aotc {
namespace {

constexpr size_t kMostLocations = 12; // considered in one loop
constexpr double kLoadsPerRefill = 4; // the least that must be saved for each load that is added
constexpr int kRegistersKeptBack = 2; // from a location that is only read, which gains less

struct Shadowed {
    Inst load; // one of its loads
    Value base;
    Extent extent;
    Weight loads;
    Weight stores;
    Weight refills;
    Value shadow = Value::None;
};

struct Carrying {
    const Loop* loop;
    llvm::SmallVector<Block, 2> entries;
    llvm::SmallVector<Shadowed, 4> locations;
};

enum class Touch : uint8_t { None, Load, Store, Change };

Touch touch_of(const LoopSurvey& survey, Value value, const Shadowed& location) {
    const Inst& inst = survey.function[value];
    if ((inst.op == Op::Load || inst.op == Op::Store) && !inst.has(effect::Orders) &&
        inst.access() == location.load.access() && inst.number == location.load.number &&
        survey.function.operand(value, 0) == location.base)
        return inst.op == Op::Load ? Touch::Load : Touch::Store;
    if (!inst.has(effect::Writes | effect::Orders)) return Touch::None;
    WriteSet writes;
    survey.aliasing.add_writes(value, writes);
    return survey.aliasing.may_change(writes, location.extent) ? Touch::Change : Touch::None;
}

llvm::SmallVector<Shadowed, 4> find_locations(LoopSurvey& survey, const Loop& loop) {
    const Function& function = survey.function;
    llvm::SmallVector<Shadowed, 4> found;
    for (const Block block : loop.blocks) {
        if (function[function.terminator(block)].op == Op::EnterTry)
            return {}; // a handler would need the shadow itself
        for (const Value value : function[block].insts) {
            const Inst& inst = function[value];
            if (inst.op != Op::Load || inst.place == Place::Immutable || inst.has(effect::Orders)) continue;
            const Value base = function.operand(value, 0);
            const auto is_same = [&](const Shadowed& other) {
                return other.base == base && other.extent.meets(survey.aliasing.extent_of(value));
            };
            if (found.size() < kMostLocations && survey.is_outside(loop, base) && llvm::none_of(found, is_same) &&
                survey.can_load_early(loop, value))
                found.push_back({inst, base, survey.aliasing.extent_of(value)});
        }
    }
    return found;
}

// A load that follows a change in its own block is the refill, and neither saves nor costs anything.
void weigh(const LoopSurvey& survey, const Loop& loop, Shadowed& location) {
    location.refills = survey.entry_weight(loop);
    for (const Block block : loop.blocks) {
        bool is_stale = false;
        for (const Value value : survey.function[block].insts) {
            const Touch touch = touch_of(survey, value, location);
            if (touch == Touch::Load && !is_stale) location.loads += survey.weights[block];
            if (touch == Touch::Store) location.stores += survey.weights[block];
            if (touch != Touch::None) is_stale = touch == Touch::Change;
        }
        if (is_stale) location.refills += survey.weights[block];
    }
}

Carrying plan(LoopSurvey& survey, const Loop& loop) {
    Carrying carrying{&loop, survey.entries(loop), find_locations(survey, loop)};
    auto& locations = carrying.locations;
    const Weight trips = survey.weights[loop.header];
    for (Shadowed& location : locations) weigh(survey, loop, location);
    llvm::erase_if(locations, [&](const Shadowed& location) {
        return !location.loads.exceeds(location.refills * kLoadsPerRefill) ||
               !location.loads.exceeds(trips * LoopSurvey::kHot);
    });
    if (locations.empty()) return carrying;

    const auto key = [](const Shadowed& location) {
        return std::tuple((location.loads + location.stores).rank(), location.base, location.load.number);
    };
    std::ranges::sort(locations, std::greater(), key);
    SpareRegisters spare = survey.spare_registers(loop);
    llvm::erase_if(locations, [&](const Shadowed& location) {
        int& registers = spare[location.load.type];
        if (registers <= (location.stores.exceeds(trips * LoopSurvey::kWarm) ? 0 : kRegistersKeptBack)) return true;
        --registers;
        return false;
    });
    return carrying;
}

void refill(Builder& builder, const Shadowed& location) {
    Inst load = location.load;
    forget_claims(load);
    builder.store(load.access(), {location.shadow}, builder.append(load, location.base));
}

void shadow_block(const LoopSurvey& survey, Block block, const Shadowed& location) {
    Function& function = survey.function;
    Builder builder(function, block);
    const Access access = location.load.access();
    bool is_stale = false;
    for (const Value value : std::exchange(function[block].insts, {})) {
        const Inst& inst = function[value];
        const Touch touch = touch_of(survey, value, location);
        builder.attribute_to(inst);
        if (is_stale && (touch == Touch::Load || inst.has(effect::Terminates))) refill(builder, location);
        if (touch != Touch::None) is_stale = touch == Touch::Change;
        if (touch == Touch::Load) {
            function.replace(value, builder.load(access, {location.shadow}));
            continue;
        }
        builder.keep(value);
        if (touch == Touch::Store) builder.store(access, {location.shadow}, function.operand(value, 1));
    }
}

void carry_out(const LoopSurvey& survey, Carrying& carrying) {
    Function& function = survey.function;
    Builder builder(function, make_preheader(function, carrying.loop->header, carrying.entries));
    const Value jump = function[builder.block].insts.pop_back_val();
    for (Shadowed& location : carrying.locations) {
        const uint32_t size = size_of(location.load.access());
        SlotData slot{.size = size, .alignment = size};
        if (is_gc(location.load.type)) slot.gc_words.push_back({0, location.load.type});
        location.shadow = function.slot_address(function.add_slot(slot));
        refill(builder, location);
        for (const Block block : carrying.loop->blocks) shadow_block(survey, block, location);
    }
    builder.keep(jump);
}

} // namespace

Changes carry_loads(Function& function) {
    if (!may_have_loops(function)) return {};
    LoopSurvey survey(function);
    // Outer loops come first, as what is carried round one is carried round those inside it too.
    llvm::SmallVector<Carrying, 2> plans;
    llvm::SmallDenseSet<const Loop*, 4> served;
    for (const Loop& loop : llvm::reverse(survey.loops.all())) {
        if (!served.contains(loop.parent)) {
            Carrying carrying = plan(survey, loop);
            if (carrying.locations.empty()) continue;
            plans.push_back(std::move(carrying));
        }
        served.insert(&loop);
    }
    if (plans.empty()) return {};
    for (Carrying& carrying : plans) carry_out(survey, carrying);
    function.sweep();
    return change::Loops | promote_slots(function);
}

} // namespace aotc
