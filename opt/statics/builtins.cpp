#include "opt/statics/builtins.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/symbol.h"
#include "frontend/types/type_system.h"

namespace aotc::statics {
namespace {

struct Call {
    Arena& arena;
    const MethodDesc* method;
    llvm::ArrayRef<Datum> arguments;

    [[nodiscard]] Datum operator[](size_t index) const { return arguments[index]; }
    [[nodiscard]] uint64_t number(size_t index) const { return arguments[index].number(); }
};

using Result = std::optional<Datum>;

Result move(const Call& call) {
    move_bytes(call[0], call[1], call.number(2));
    return Datum();
}

template <uint32_t unit> Result clear(const Call& call) {
    fill_bytes(call[0], 0, call.number(1) * unit);
    return Datum();
}

Result fill(const Call& call) {
    if (call.method->is_generic()) return std::nullopt;
    fill_bytes(call[0], call.number(1), call.number(2));
    return Datum();
}

Datum elements(Datum array, uint64_t start, uint64_t count) {
    const Storage& object = array.object();
    if (!object.type->is_array() || start > object.length() || count > object.length() - start) decline("throws");
    return array + int64_t(first_element(object.type) + start * element_size(object.type));
}

Result copy_elements(Datum from, uint64_t from_start, Datum to, uint64_t to_start, uint64_t count) {
    if (from.object().type != to.object().type) decline("copies between arrays of two types");
    const Datum target = elements(to, to_start, count);
    move_bytes(target, elements(from, from_start, count), count * element_size(to.object().type));
    return Datum();
}

Result clear_elements(Datum array, uint64_t start, uint64_t count) {
    const Datum target = elements(array, start, count);
    fill_bytes(target, 0, count * element_size(array.object().type));
    return Datum();
}

Result copy_array(const Call& call) { return copy_elements(call[0], 0, call[1], 0, call.number(2)); }

Result copy_range(const Call& call) {
    return copy_elements(call[0], call.number(1), call[2], call.number(3), call.number(4));
}

Result clear_array(const Call& call) { return clear_elements(call[0], 0, call[0].object().length()); }
Result clear_range(const Call& call) { return clear_elements(call[0], call.number(1), call.number(2)); }

Result new_string(const Call& call) {
    return Datum{call.arena.new_array(call.method->system().well_known(WellKnown::String), call.number(0))};
}

// Its arguments are the MethodTable, and the count and the address of the dimensions.
Result new_md_array(const Call& call) {
    const TypeDesc* type = type_at(call[0]);
    if (type->is_vector() || call.number(1) != type->rank()) decline("makes an array with lower bounds");
    uint64_t length = 1;
    for (uint32_t index = 0; index < type->rank(); ++index) {
        const uint64_t dimension = load(call[2] + int64_t(index * sizeof(int32_t)), Access::I32).number();
        if (dimension > UINT16_MAX || (length *= dimension) > INT32_MAX) decline("takes too much memory");
    }
    const Datum array{call.arena.new_array(type, length)};
    move_bytes(array + layout::kMdArrayLengths, call[2], type->rank() * sizeof(int32_t));
    return array;
}

Result clone(const Call& call) {
    const Storage& original = call[0].object();
    const bool has_length = original.type->is_array() || original.type->is_string();
    const Datum copy{has_length ? call.arena.new_array(original.type, original.length())
                                : call.arena.new_object(original.type)};
    move_bytes(copy + layout::kFirstField, call[0] + layout::kFirstField,
               copy.base->bytes.size() - layout::kFirstField);
    return copy;
}

struct Builtin {
    std::string_view type;
    std::string_view name;
    size_t arguments;
    Result (*run)(const Call&);
};

constexpr Builtin kBuiltins[] = {
    {"SpanHelpers", "Memmove", 3, move},
    {"SpanHelpers", "ClearWithoutReferences", 2, clear<1>},
    {"SpanHelpers", "ClearWithReferences", 2, clear<kPointerSize>},
    {"SpanHelpers", "Fill", 3, fill},
    {"Buffer", "BulkMoveWithWriteBarrier", 3, move},
    {"Array", "Copy", 3, copy_array},
    {"Array", "Copy", 5, copy_range},
    {"Array", "Clear", 1, clear_array},
    {"Array", "Clear", 3, clear_range},
    {"String", "FastAllocateString", 1, new_string},
    {"ArrayHelpers", "NewObjArray", 3, new_md_array},
    {"Object", "MemberwiseClone", 1, clone},
};

} // namespace

std::optional<Datum> call_builtin(Arena& arena, const MethodDesc* method, llvm::ArrayRef<Datum> arguments) {
    if (method->assembly() != method->system().core_library()) return std::nullopt;
    for (const Builtin& row : kBuiltins)
        if (row.arguments == arguments.size() && row.name == method->name() && row.type == method->owner()->name())
            return row.run({arena, method, arguments});
    return std::nullopt;
}

const TypeDesc* type_at(Datum table) {
    if (!table.base || table.bits != 0 || !table.base->symbol || !table.base->symbol->is_method_table())
        decline("uses a MethodTable that is none");
    return table.base->symbol->type;
}

} // namespace aotc::statics
