// Slots are numbered by greedy colouring: two conflict when some constructed type answers both, and each takes the
// lowest index that is free in all its receivers. The most widely shared go first, which keeps the tables dense.
#include "opt/program/dispatch_tables.h"

#include "frontend/runtime/symbol.h"
#include "frontend/types/type_system.h"
#include "frontend/types/virtuals.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallBitVector.h>

#include <algorithm>

namespace aotc {
namespace {

// Slots that take one index.
struct SlotGroup {
    llvm::SmallVector<const CalledSlot*, 1> slots;
    size_t receiver_count = 0;
};

// No class derives from two instantiations of one definition, so their slots can share an index, and code that differs
// only in its type arguments stays the same.
const MethodDesc* group_key(const MethodDesc* slot) {
    return slot->owner()->is_interface() || slot->is_generic() ? slot : slot->definition();
}

std::vector<SlotGroup> most_shared_first(llvm::ArrayRef<CalledSlot> slots) {
    llvm::MapVector<const MethodDesc*, SlotGroup> by_key;
    for (const CalledSlot& called : slots) {
        SlotGroup& group = by_key[group_key(called.slot)];
        group.slots.push_back(&called);
        group.receiver_count += called.receivers.size();
    }
    std::vector<SlotGroup> groups;
    for (auto& [key, group] : by_key) groups.push_back(std::move(group));
    std::ranges::sort(groups, std::greater(), [](const SlotGroup& group) {
        return std::pair(group.receiver_count, group.slots[0]->slot->stable_hash());
    });
    return groups;
}

} // namespace

DispatchTables::DispatchTables(const Reachable& reachable, SymbolTable& symbols, uint32_t reserved) {
    // The runtime refuses to allocate a type without slots.
    for (const TypeDesc* type : reachable.constructed) vtables_[type].resize(1);

    llvm::DenseMap<const TypeDesc*, llvm::SmallBitVector> taken;
    for (const SlotGroup& group : most_shared_first(reachable.slots)) {
        llvm::SmallBitVector conflicts(reserved, true);
        for (const CalledSlot* called : group.slots)
            for (const Receiver& receiver : called->receivers) conflicts |= taken[receiver.type];
        conflicts.push_back(false);
        const auto index = uint32_t(conflicts.find_first_unset());
        if (index >= UINT16_MAX)
            throw InputError(group.slots[0]->slot->full_name() + ": a vtable would need more than 65,535 slots");

        for (const CalledSlot* called : group.slots) {
            indexes_[called->slot] = index;
            for (const Receiver& receiver : called->receivers) {
                std::vector<const Symbol*>& vtable = vtables_[receiver.type];
                if (vtable.size() <= index) vtable.resize(index + 1);
                vtable[index] = entry_for_object(symbols, receiver.target);
                llvm::SmallBitVector& bits = taken[receiver.type];
                bits.resize(vtable.size());
                bits.set(index);
            }
        }
    }
}

llvm::ArrayRef<const Symbol*> DispatchTables::vtable(const TypeDesc* type) const {
    const auto found = vtables_.find(type);
    if (found == vtables_.end()) return {};
    return found->second;
}

uint32_t DispatchTables::slot_index(const MethodDesc* method) const {
    const auto found = indexes_.find(slot_of(method));
    require(found != indexes_.end(), "reachability did not see this virtual call");
    return found->second;
}

const Symbol* entry_for_object(SymbolTable& symbols, const MethodDesc* target) {
    return symbols.get(target->owner()->is_value_type() ? SymbolKind::UnboxingStub : SymbolKind::Method, target);
}

} // namespace aotc
