// The native copy of a struct needs a type, to be a local and to be passed by value. No type is invented for it: it is
// put together from CoreLib's pairs and inline arrays, in units of one size so that they add no padding. C's
// conventions ask only for the size of a struct, and, of a small one, which of its words hold nothing but
// floating-point numbers.
#include "frontend/il/interop/form.h"
#include "frontend/runtime/native_conventions.h"

#include <llvm/Support/MathExtras.h>

namespace aotc::il {
namespace {

using Kind = Form::Kind;

constexpr uint32_t kLargestInRegisters = 32;

const TypeDesc* integer_of_size(TypeSystem& types, uint32_t size) {
    constexpr WellKnown kBySize[] = {WellKnown::Byte, WellKnown::Int16, WellKnown::Int32, WellKnown::Int64};
    return types.well_known(kBySize[llvm::Log2_32(size)]);
}

const TypeDesc* pair(const TypeDesc* first, const TypeDesc* second) {
    TypeSystem& types = first->system();
    return types.instantiate(types.core_type("System.Collections.Generic", "KeyValuePair`2"), {first, second});
}

const TypeDesc* repeated(const TypeDesc* unit, uint32_t count) {
    constexpr uint32_t kLongest = 16;
    TypeSystem& types = unit->system();
    if (count == 1) return unit;
    if (count <= kLongest)
        return types.instantiate(types.core_type(kCompilerServices, "InlineArray" + std::to_string(count) + "`1"),
                                 unit);
    const TypeDesc* whole = repeated(repeated(unit, kLongest), count / kLongest);
    return count % kLongest == 0 ? whole : pair(whole, repeated(unit, count % kLongest));
}

void add_leaves(const Form& form, uint32_t start, Pieces& leaves) {
    if (form.kind == Kind::Record || form.kind == Kind::FixedArray) {
        for (const Form& part : form.parts)
            for (uint32_t index = 0; index < form.count; ++index)
                add_leaves(part, start + part.offset + index * part.size, leaves);
    } else if (form.kind == Kind::FixedString) {
        for (uint32_t offset = 0; offset < form.size; ++offset) leaves.push_back({start + offset, Access::U8});
    } else {
        for (const Piece leaf : scalars_of(passed_type(form))) leaves.push_back({start + leaf.offset, leaf.access});
    }
}

const TypeDesc* unit_at(TypeSystem& types, const Pieces& leaves, uint32_t offset, uint32_t size) {
    const Pieces inside(
        llvm::make_filter_range(leaves, [&](Piece leaf) { return leaf.offset / size == offset / size; }));
    if (inside.empty() || count_floats(inside) != inside.size()) return integer_of_size(types, size);
    if (inside[0].access == Access::F64) return types.well_known(WellKnown::Double);
    return repeated(types.well_known(WellKnown::Single), size / sizeof(float));
}

const TypeDesc* passed_record(const Form& record) {
    TypeSystem& types = record.type->system();
    const auto unit = uint32_t(llvm::MinAlign(record.size, kPointerSize));
    Pieces leaves;
    if (record.size <= kLargestInRegisters) add_leaves(record, 0, leaves);
    const auto is_awkward = [&](Piece leaf) {
        const uint32_t size = size_of(leaf.access);
        return record.size <= 2 * kPointerSize &&
               (leaf.offset % size != 0 || (size > unit && is_float(type_of(leaf.access))));
    };
    if (record.alignment > kPointerSize || llvm::any_of(leaves, is_awkward))
        unmarshallable(record.type->full_name() + " needs converting and is oddly aligned; pass it by reference");
    if (count_floats(leaves) == 0 || unit < sizeof(float))
        return repeated(integer_of_size(types, unit), record.size / unit);

    const TypeDesc* type = unit_at(types, leaves, 0, unit);
    for (uint32_t offset = unit; offset < record.size; offset += unit)
        type = pair(type, unit_at(types, leaves, offset, unit));
    return type;
}

} // namespace

const TypeDesc* passed_type(const Form& form) {
    TypeSystem& types = form.type->system();
    switch (form.kind) {
    case Kind::Bits: return form.type;
    case Kind::Boolean: return integer_of_size(types, form.size);
    case Kind::Coded: return types.well_known(form.codec->native);
    case Kind::Record: return passed_record(form);
    default: return types.well_known(WellKnown::IntPtr);
    }
}

const TypeDesc* storage_type(const Form& form) {
    if (form.kind != Kind::Record) return passed_type(form);
    return repeated(form.type->system().well_known(WellKnown::Int64), llvm::divideCeil(form.size, sizeof(int64_t)));
}

} // namespace aotc::il
