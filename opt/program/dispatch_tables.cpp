// Slots are numbered by greedy colouring: two conflict when some constructed type answers both, and each takes the
// lowest index that is free in all its receivers. The most widely shared go first, which keeps the tables dense.
//
// A template counts as a receiver of all the slots that any of its instantiations may answer. Those for which it has
// the same code do not conflict, so its vtable does not grow with the instantiations of an interface. The same goes
// for the slots in which an IDynamicInterfaceCastable only throws.
#include "opt/program/dispatch_tables.h"

#include "frontend/il/supplied/shared_code.h"
#include "frontend/il/supplied/synthetic.h"
#include "frontend/runtime/symbol.h"
#include "frontend/types/canonical.h"
#include "frontend/types/type_system.h"
#include "frontend/types/virtuals.h"
#include "opt/program/templates.h"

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

bool only_throws(const Receiver& receiver) { return il::kind_of(receiver.target) == il::Synthetic::NoImplementation; }

// Finds the entries of vtables that may serve several slots at one index.
class CommonEntries {
public:
    using Entry = std::pair<const TypeDesc*, const Symbol*>;

    CommonEntries(const Reachable& reachable, SymbolTable& symbols) : reachable_(reachable), symbols_(symbols) {}

    std::vector<Entry> of(const SlotGroup& group) {
        std::vector<Entry> entries;
        for (const CalledSlot* called : group.slots) {
            for (const Receiver& receiver : llvm::make_filter_range(called->receivers, only_throws)) {
                if (!thrower_) thrower_ = entry_for_object(symbols_, receiver.target);
                entries.emplace_back(receiver.type, thrower_);
            }
            if (!called->is_open) continue;
            for (const auto [shape, code] : reachable_.templates->answerers(called->slot))
                entries.emplace_back(shape, code ? code : symbols_.get(SymbolKind::SlotRecipe, called->slot));
        }
        return entries;
    }

private:
    const Reachable& reachable_;
    SymbolTable& symbols_;
    const Symbol* thrower_ = nullptr; // it reads no argument, so one suits every signature
};

} // namespace

DispatchTables::DispatchTables(const Reachable& reachable, SymbolTable& symbols, uint32_t reserved) {
    // The runtime refuses to allocate a type without slots.
    for (const TypeDesc* type : reachable.constructed) vtables_[type].resize(1);
    if (reachable.templates)
        for (const auto& [shape, its] : reachable.templates->by_type)
            if (its.is_constructed) vtables_[shape].resize(1);

    llvm::DenseMap<const TypeDesc*, llvm::SmallBitVector> taken;
    CommonEntries common_entries(reachable, symbols);
    for (const SlotGroup& group : most_shared_first(reachable.slots)) {
        llvm::SmallBitVector conflicts(reserved, true);
        for (const CalledSlot* called : group.slots)
            for (const Receiver& receiver : called->receivers)
                if (!only_throws(receiver)) conflicts |= taken[receiver.type];
        const std::vector<CommonEntries::Entry> common = common_entries.of(group);
        for (const auto [type, code] : common) {
            const std::vector<const Symbol*>& vtable = vtables_[type];
            conflicts.resize(std::max(conflicts.size(), vtable.size()));
            for (const auto [index, held] : llvm::enumerate(vtable))
                if (held && held != code) conflicts.set(index);
        }
        conflicts.push_back(false);
        const auto index = uint32_t(conflicts.find_first_unset());
        if (index >= UINT16_MAX)
            throw InputError(group.slots[0]->slot->full_name() + ": a vtable would need more than 65,535 slots");

        const auto put = [&](const TypeDesc* type, const Symbol* code) {
            std::vector<const Symbol*>& vtable = vtables_[type];
            if (vtable.size() <= index) vtable.resize(index + 1);
            vtable[index] = code;
            llvm::SmallBitVector& bits = taken[type];
            bits.resize(vtable.size());
            bits.set(index);
        };
        for (const CalledSlot* called : group.slots) {
            indexes_[called->slot] = index;
            for (const Receiver& receiver : called->receivers)
                put(receiver.type, entry_for_object(symbols, receiver.target));
        }
        for (const auto [type, code] : common) put(type, code);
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
    return code_for(symbols, target, true);
}

const Symbol* code_for(SymbolTable& symbols, const MethodDesc* method, bool takes_object) {
    using enum SymbolKind;
    const bool is_boxed = takes_object && method->owner()->is_value_type();
    if (is_canonical(method)) return symbols.get(is_boxed ? BoxedCodeRecipe : CodeRecipe, method);
    return symbols.get(is_boxed ? UnboxingStub : Method, method);
}

const MethodDesc* entry_of(const Symbol& recipe) {
    return il::shared_entry(shape_of(recipe.method), recipe.kind == SymbolKind::BoxedCodeRecipe);
}

} // namespace aotc
