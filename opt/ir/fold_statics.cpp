// What follows from the static constructors that ran at build time.
#include "opt/ir/evaluate.h"
#include "opt/ir/fold_rules.h"
#include "opt/ir/initial_state.h"
#include "opt/ir/vectors.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/types/type_desc.h"

namespace aotc::folding {
namespace {

using enum Op;

Outcome load_from(const Match& m, const InitialBytes* contents, int64_t offset) {
    const uint32_t size = size_of(m.inst.access());
    if (!contents || !contents->are_constant(offset, size)) return kDeclined;
    if (const InitialBytes::Pointer* pointer = contents->pointer_in(offset, size)) {
        if (pointer->offset != offset) return kDeclined;
        const Value address = m.function.address(pointer->target, pointer->addend);
        return only_if(m.def(address).type == m.type, address);
    }
    const llvm::ArrayRef<uint8_t> bytes = llvm::ArrayRef(contents->bytes).slice(offset, size);
    if (is_vector(m.type))
        return vector_constant(m.function, m.type, Lane::U8, [&](uint32_t place) { return bytes[place]; });
    uint64_t bits = 0;
    for (const uint8_t byte : llvm::reverse(bytes)) bits = bits << 8 | byte;
    return is_gc(m.type) && bits != 0 ? kDeclined : m.number(extend_bits(m.inst.access(), bits));
}

Outcome load_at_symbol(const Match& m) {
    const InitialState* state = m.function.initial_state;
    return load_from(m, state ? state->contents(*m.def(m.a).symbol()) : nullptr, m.def(m.a).number + m.inst.number);
}

Outcome load_gc_static(const Match& m) {
    const InitialState* state = m.function.initial_state;
    const InitialStatics* statics = state ? state->find(m.def(m.a).type_desc()) : nullptr;
    if (!statics) return kDeclined;
    if (m.type != Type::Ref || !state->heap_object(m.def(m.a).type_desc(), m.inst.number))
        return load_from(m, &statics->gc, m.inst.number);
    m.inst.flags = kNotNull;
    return only_if(std::exchange(m.inst.place, Place::Immutable) != Place::Immutable, kRewritten);
}

Outcome length_of_static(const Match& m) {
    const InitialStatics::HeapObject* object = initial_object(m.function, m.a);
    const bool is_length = m.inst.number == layout::kLength && m.inst.access() == Access::I32;
    return object && is_length && object->type->is_array() ? m.number(object->length) : kDeclined;
}

Outcome initialize_again(const Match& m) {
    const InitialState* state = m.function.initial_state;
    return only_if(state && state->is_initialized(m.inst.type_desc()), kNeedless);
}

// clang-format off
constexpr Rule kRules[] = {
    {"load-initial-data", kAll, Load, Address, kAny,   load_at_symbol},
    {"load-gc-static",    kAll, Load, GcStatics, kAny, load_gc_static},
    {"length-of-static",  kAll, Load, Load, kAny,      length_of_static},
    {"initialized-class", kAll, InitClass, kAny, kAny, initialize_again},
};
// clang-format on

} // namespace

std::span<const Rule> static_rules() { return kRules; }

} // namespace aotc::folding
