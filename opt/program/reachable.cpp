#include "opt/program/reachable.h"

#include "frontend/types/type_system.h"
#include "frontend/types/virtuals.h"
#include "opt/program/templates.h"

#include <algorithm>

namespace aotc {
namespace {

const CalledSlot& find_slot(llvm::ArrayRef<CalledSlot> slots, const MethodDesc* method) {
    const MethodDesc* slot = slot_of(method);
    const auto* found = std::ranges::lower_bound(slots, slot, ByStableHash(), &CalledSlot::slot);
    require(found != slots.end() && found->slot == slot, "reachability did not see this virtual call");
    return *found;
}

} // namespace

void Reachable::set_templates(std::shared_ptr<const Templates> found) {
    templates = std::move(found);
    if (!templates || templates->views.empty()) return;
    for (CalledSlot& called : slots) called.is_open = !templates->answerers(called.slot).empty();
}

bool Reachable::has_code(const MethodDesc* method) const {
    return std::ranges::binary_search(methods, method, ByStableHash());
}

bool Reachable::is_constructed(const TypeDesc* type) const {
    return std::ranges::binary_search(constructed, type, ByStableHash());
}

bool Reachable::is_lazily_initialized(const TypeDesc* type) const {
    return std::ranges::binary_search(lazily_initialized, type, ByStableHash());
}

llvm::ArrayRef<Receiver> Reachable::receivers(const MethodDesc* method) const {
    return find_slot(slots, method).receivers;
}

bool Reachable::is_open(const MethodDesc* method) const { return templates && find_slot(slots, method).is_open; }

} // namespace aotc
