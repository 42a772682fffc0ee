#include "frontend/runtime/native_conventions.h"

#include "frontend/types/type_system.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {

Access word_access(const TypeDesc* type, uint32_t offset) {
    for (const GcSlot slot : type->gc_slots())
        if (slot.offset == offset) return slot.kind == GcKind::Object ? Access::Ref : Access::ByRef;
    return Access::I64;
}

Pieces words_of(const TypeDesc* type) {
    Pieces words;
    for (uint32_t offset = 0; offset < type->size(); offset += kPointerSize)
        words.push_back({offset, word_access(type, offset)});
    return words;
}

Pieces scalars_of(const TypeDesc* type) {
    if (const std::optional<Access> access = scalar_access(type)) return {{0, *access}};
    const auto fields = type->instance_fields();
    Pieces leaves;
    for (const FieldDesc* field : fields) {
        // A fixed buffer or an inline array declares only its first element.
        const uint32_t size = field->type()->size();
        const uint32_t count = fields.size() == 1 ? (type->size() - field->offset()) / size : 1;
        for (uint32_t index = 0; index < count; ++index)
            for (const Piece leaf : scalars_of(field->type()))
                leaves.push_back({field->offset() + index * size + leaf.offset, leaf.access});
    }
    return leaves;
}

size_t count_floats(const Pieces& pieces) {
    return llvm::count_if(pieces, [](Piece piece) { return uses_float_register(type_of(piece.access)); });
}

} // namespace aotc
