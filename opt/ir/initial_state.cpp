#include "opt/ir/initial_state.h"

#include "opt/ir/function.h"

#include <algorithm>

namespace aotc {

bool InitialBytes::are_constant(int64_t offset, uint32_t size) const {
    return offset >= 0 && offset + size <= is_constant.size() &&
           is_constant.find_first_unset_in(offset, offset + size) < 0;
}

const InitialBytes::Pointer* InitialBytes::pointer_in(int64_t offset, uint32_t size) const {
    const auto found = std::ranges::partition_point(
        pointers, [&](const Pointer& pointer) { return pointer.offset + kPointerSize <= offset; });
    return found != pointers.end() && found->offset < offset + size ? &*found : nullptr;
}

const InitialStatics* InitialState::find(const TypeDesc* type) const {
    const auto found = statics.find(type);
    return found == statics.end() ? nullptr : &found->second;
}

bool InitialState::is_initialized(const TypeDesc* type) const {
    const InitialStatics* found = find(type);
    return found && found->is_initialized;
}

const InitialStatics::HeapObject* InitialState::heap_object(const TypeDesc* type, int64_t offset) const {
    if (const InitialStatics* found = find(type))
        for (const InitialStatics::HeapObject& object : found->heap_objects)
            if (object.offset == offset) return &object;
    return nullptr;
}

const InitialBytes* InitialState::contents(const Symbol& symbol) const {
    if (symbol.kind == SymbolKind::Frozen) return &static_cast<const FrozenObject&>(symbol).contents;
    const InitialStatics* found = symbol.kind == SymbolKind::PlainStatics ? find(symbol.type) : nullptr;
    return found ? &found->plain : nullptr;
}

const InitialStatics::HeapObject* initial_object(const Function& function, Value value) {
    const Inst& load = function[value];
    if (load.op != Op::Load || load.type != Type::Ref || load.place != Place::Immutable || !function.initial_state)
        return nullptr;
    const Inst& area = function[function.operand(value, 0)];
    return area.op == Op::GcStatics ? function.initial_state->heap_object(area.type_desc(), load.number) : nullptr;
}

} // namespace aotc
