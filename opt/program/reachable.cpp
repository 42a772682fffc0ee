#include "opt/program/reachable.h"

#include "frontend/types/type_system.h"
#include "frontend/types/virtuals.h"

#include <algorithm>

namespace aotc {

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
    const MethodDesc* slot = slot_of(method);
    const auto found = std::ranges::lower_bound(slots, slot, ByStableHash(), &CalledSlot::slot);
    require(found != slots.end() && found->slot == slot, "reachability did not see this virtual call");
    return found->receivers;
}

} // namespace aotc
