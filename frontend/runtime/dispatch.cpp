// CoreLib declares two virtual methods that it expects the compiler to override: ValueType.__GetFieldHelper and
// Delegate.GetThunk. Marshal's questions and the slots of thunks are the compiler's own. Every other answer is the type
// system's.
#include "frontend/runtime/dispatch.h"

#include "frontend/il/supplied/reflection.h"
#include "frontend/il/supplied/synthetic.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/casting.h"
#include "frontend/types/virtuals.h"

namespace aotc {
namespace {

const MethodDesc* with_supplied_override(Runtime& runtime, const TypeDesc* receiver, const MethodDesc* target) {
    if (target->assembly() != runtime.types.core_library()) return target;
    if (target->name() == "__GetFieldHelper") return il::field_helper_override(receiver, target);
    if (target->name() == "GetThunk" && receiver->is_delegate()) return il::get_thunk_override(receiver, target);
    return target;
}

} // namespace

const MethodDesc* dispatch_target(Runtime& runtime, const TypeDesc* receiver, const MethodDesc* called) {
    if (il::kind_of(called) == il::Synthetic::ThunkSlot) return il::thunk_in_slot(receiver, called);
    if (il::kind_of(called) == il::Synthetic::MarshalQuestion)
        return il::marshal_answer(receiver, called, runtime.target);
    if (!called->owner()->is_interface() && !can_cast(receiver, called->owner())) return nullptr;
    const VirtualTarget target = resolve_virtual(receiver, called);
    switch (target.status) {
    case VirtualTarget::Status::Found: return with_supplied_override(runtime, receiver, target.method);
    case VirtualTarget::Status::NotImplemented:
        return !called->is_static() && called->owner()->is_interface() && casts_dynamically(receiver)
                   ? il::dynamic_dispatcher(runtime, called)
                   : nullptr;
    case VirtualTarget::Status::Reabstracted: return il::stand_in(called, il::Synthetic::Reabstracted);
    case VirtualTarget::Status::Ambiguous: return il::stand_in(called, il::Synthetic::Ambiguous);
    }
    bug("virtual resolution gave no status");
}

bool casts_dynamically(const TypeDesc* type) {
    return llvm::is_contained(type->interfaces(), type->system().well_known(WellKnown::IDynamicInterfaceCastable));
}

} // namespace aotc
