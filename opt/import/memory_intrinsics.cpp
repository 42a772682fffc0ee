// Unsafe, atomics, and the accessors of strings, spans and arrays. The accessors could be inlined, but they are so
// common that expanding them saves much of the inliner's work, and their bounds checks become guards that phases know.
#include "frontend/runtime/object_layout.h"
#include "opt/import/arithmetic.h"
#include "opt/import/calls.h"
#include "opt/import/field_notes.h"
#include "opt/import/intrinsic_table.h"
#include "opt/import/intrinsics.h"
#include "opt/import/objects.h"

namespace aotc::import {
namespace {

constexpr int64_t kMostBytesInline = 64;

// Covers `count` bytes with moves of one size, of which the last may overlap the one before.
Pieces cover(int64_t count) {
    Pieces pieces;
    if (count == 0) return pieces;
    const Access access = count >= size_of(Access::V128) ? Access::V128 : unsigned_access(count);
    for (int64_t offset = 0; offset < count; offset += size_of(access))
        pieces.push_back({uint32_t(std::min(offset, count - size_of(access))), access});
    return pieces;
}

std::optional<Pieces> cover_if_small(const Emitter& e, Value count) {
    const int64_t bytes = e.function.constant_bits(count).value_or(-1);
    return bytes >= 0 && bytes <= kMostBytesInline ? std::optional(cover(bytes)) : std::nullopt;
}

// Whatever was known of the declared type or the place is gone.
Expansion reinterpret(const Site& s) { return s.value(0); }

Expansion pun(const Site& s) {
    const TypeList types = s.method->arguments();
    note_pun(s.e.function, types.size() == 2 ? types[0] : s.arguments[0].type, types.back());
    return reinterpret(s);
}

template <Op op, bool scaled> Expansion move_pointer(const Site& s) {
    const Value bytes = s.e.binary(Op::Mul, s.value(1, Type::I64), s.e.i64(scaled ? s.type_argument()->size() : 1));
    return s.e.binary(op, s.declared(0), bytes);
}

template <Condition condition> Expansion compare_addresses(const Site& s) {
    return s.e.compare(condition, s.declared(0), s.declared(1));
}

Expansion byte_offset(const Site& s) { return arithmetic(s.e, Op::Sub, s.declared(1), s.declared(0)); }

Expansion read(const Site& s) { return s.e.load_value(s.type_argument(), s.e.dereference(s.value(0))); }

Expansion write(const Site& s) {
    s.e.store_value(s.type_argument(), s.e.dereference(s.value(0)), s.arguments[1]);
    return no_result();
}

Expansion copy(const Site& s) {
    const Operand value = s.e.load_value(s.type_argument(), s.e.dereference(s.value(1)));
    s.e.store_value(s.type_argument(), s.e.dereference(s.value(0)), value);
    return no_result();
}

Expansion bit_cast(const Site& s) {
    const TypeDesc* from = s.type_argument(0);
    const TypeDesc* to = s.type_argument(1);
    if (!from->is_value_type() || !to->is_value_type() || from->size() != to->size()) return std::nullopt;
    const Location slot = s.e.temporary(from);
    s.e.store_value(from, slot, s.arguments[0]);
    return s.e.load_value(to, slot);
}

template <void (*operation)(Emitter&, const Operand&, const Operand&, const Operand&)> Expansion block(const Site& s) {
    operation(s.e, s.value(0), s.arguments[1], s.arguments[2]);
    return no_result();
}

template <Op op> Expansion atomic(const Site& s) {
    if (s.method->is_generic()) return std::nullopt;
    const Access access = *scalar_access(s.result_type());
    if (!is_integer(type_of(access))) return std::nullopt;
    llvm::SmallVector<Value, 3> operands{s.e.dereference(s.value(0)).base};
    for (size_t i = 1; i < s.arguments.size(); ++i) operands.push_back(s.declared(i));
    return s.e.emit({.op = op, .type = type_of(access), .detail = uint8_t(access)}, operands);
}

template <Op op, uint8_t detail = 0> Expansion instruction(const Site& s) {
    llvm::SmallVector<Value, 1> operands;
    if (!s.arguments.empty()) operands.push_back(s.value(0));
    s.e.emit({.op = op, .detail = detail}, operands);
    return no_result();
}

template <FenceKind kind> constexpr auto kFence = instruction<Op::Fence, uint8_t(kind)>;

Expansion length(const Site& s) { return s.e.length_of(s.object()); }

Expansion native_length(const Site& s) { return s.e.unary(Op::ZeroExtend, Type::I64, s.e.scalar(*length(s))); }

Expansion dimension_length(const Site& s) {
    const TypeDesc* type = s.arguments[0].type;
    const int64_t dimension = s.e.function.constant_bits(s.value(1)).value_or(-1);
    if (!type || !type->is_array() || dimension < 0 || dimension >= type->rank()) return std::nullopt;
    if (type->rank() == 1) return length(s);
    const int64_t at = layout::kMdArrayLengths + dimension * int64_t(sizeof(int32_t));
    return s.e.load(Access::I32, {s.object(), at, Place::Immutable});
}

Expansion array_data(const Site& s) {
    if (!s.method->is_generic()) return std::nullopt;
    return s.e.offset(s.object(), layout::kArrayElements);
}

// CoreLib fills a new string through pointers, so its characters are not Immutable.
Expansion character(const Site& s) {
    const Value string = s.object();
    const Value index = s.value(1, Type::I32);
    s.e.emit({.op = Op::CheckBounds}, {index, s.e.length_of(string)});
    return s.e.load(Access::U16, {scaled_address(s.e, string, index, sizeof(char16_t)), layout::kStringCharacters});
}

Expansion span_length(const Site& s) { return field_of(s.e, s.arguments[0], s.method->owner(), "_length"); }

Expansion span_element(const Site& s) {
    const TypeDesc* span = s.method->owner();
    const Value index = s.value(1, Type::I32);
    s.e.emit({.op = Op::CheckBounds}, {index, s.e.scalar(*span_length(s))});
    const Value first = s.e.scalar(field_of(s.e, s.arguments[0], span, "_reference"));
    return scaled_address(s.e, first, index, span->arguments()[0]->size());
}

const FieldDesc* data_field(const Operand& handle) {
    if (!handle.field || !handle.field->has_rva())
        throw InputError("constant data is not named by an ldtoken of its field");
    return handle.field;
}

Expansion initialize_array(const Site& s) {
    const FieldDesc* data = data_field(s.arguments[1]);
    const TypeDesc* type = s.arguments[0].type;
    if (!type || !type->is_array() || type->element()->contains_gc_pointers())
        throw InputError("InitializeArray is given something other than a new array of numbers");
    const Value array = s.object();
    const Value bytes = scaled_address(s.e, s.e.i64(0), s.e.length_of(array), type->element()->size());
    s.e.throw_if(s.e.compare(Condition::Above, bytes, s.e.i64(data->type()->size())), Fault::IndexOutOfRange);
    const int32_t start = type->rank() == 1 ? layout::kArrayElements : layout::md_array_elements(type->rank());
    copy_bytes(s.e, Operand::address(s.e.offset(array, start), Place::Element),
               s.e.address(SymbolKind::FieldData, data), bytes);
    return no_result();
}

Expansion create_span(const Site& s) {
    const FieldDesc* data = data_field(s.arguments[0]);
    return make_struct(s.e, s.result_type(),
                       {{"_reference", s.e.address(SymbolKind::FieldData, data)},
                        {"_length", s.e.i32(data->type()->size() / s.type_argument()->size())}});
}

constexpr std::string_view kUnsafe = "System.Runtime.CompilerServices.Unsafe";
constexpr std::string_view kHelpers = "System.Runtime.CompilerServices.RuntimeHelpers";
constexpr std::string_view kInterlocked = "System.Threading.Interlocked";

constexpr Intrinsic kRows[] = {
    {kUnsafe, "As", pun},
    {kUnsafe, "AsRef", reinterpret},
    {kUnsafe, "AsPointer", [](const Site& s) -> Expansion { return s.value(0, Type::I64); }},
    {kUnsafe, "BitCast", bit_cast, kSometimes},
    {kUnsafe, "SizeOf", [](const Site& s) -> Expansion { return s.e.i32(s.type_argument()->size()); }},
    {kUnsafe, "SkipInit", [](const Site&) { return no_result(); }},
    {kUnsafe, "NullRef", [](const Site& s) -> Expansion { return s.e.function.constant(Type::ByRef, 0); }},
    {kUnsafe, "IsNullRef",
     [](const Site& s) -> Expansion { return s.e.compare(Condition::Eq, s.e.is_set(s.arguments[0]), s.e.i32(0)); }},
    {kUnsafe, "Add", move_pointer<Op::Add, true>},
    {kUnsafe, "AddByteOffset", move_pointer<Op::Add, false>},
    {kUnsafe, "Subtract", move_pointer<Op::Sub, true>},
    {kUnsafe, "SubtractByteOffset", move_pointer<Op::Sub, false>},
    {kUnsafe, "ByteOffset", byte_offset},
    {kUnsafe, "AreSame", compare_addresses<Condition::Eq>},
    {kUnsafe, "IsAddressGreaterThan", compare_addresses<Condition::Above>},
    {kUnsafe, "IsAddressLessThan", compare_addresses<Condition::Below>},
    {kUnsafe, "Read", read},
    {kUnsafe, "ReadUnaligned", read},
    {kUnsafe, "Write", write},
    {kUnsafe, "WriteUnaligned", write},
    {kUnsafe, "Copy", copy},
    {kUnsafe, "CopyBlock", block<copy_bytes>},
    {kUnsafe, "CopyBlockUnaligned", block<copy_bytes>},
    {kUnsafe, "InitBlock", block<fill_bytes>},
    {kUnsafe, "InitBlockUnaligned", block<fill_bytes>},
    {kUnsafe, "Unbox",
     [](const Site& s) -> Expansion { return s.e.pointer_to(unbox(s.e, s.type_argument(), s.arguments[0])); }},

    {kInterlocked, "Exchange", atomic<Op::Exchange>, kSometimes},
    {kInterlocked, "ExchangeAdd", atomic<Op::ExchangeAdd>, kSometimes},
    {kInterlocked, "CompareExchange", atomic<Op::CompareExchange>, kSometimes},
    {kInterlocked, "MemoryBarrier", kFence<FenceKind::Full>},
    {"System.Threading.Volatile", "ReadBarrier", kFence<FenceKind::Acquire>},
    {"System.Threading.Volatile", "WriteBarrier", kFence<FenceKind::Release>},
    {"System.Threading.Thread", "FastPollGC", instruction<Op::Poll>},
    {"System.GC", "KeepAlive", instruction<Op::KeepAlive>},
    {"System.Diagnostics.Debug", "DebugBreak", instruction<Op::Trap>},

    {kHelpers, "GetMethodTable", [](const Site& s) -> Expansion { return s.e.method_table_of(s.object()); }},
    {kHelpers, "InitializeArray", initialize_array, kSometimes},
    {kHelpers, "CreateSpan", create_span, kSometimes},
    {"System.Runtime.InteropServices.MemoryMarshal", "GetArrayDataReference", array_data, kSometimes},
    {"System.Array", "get_Length", length},
    {"System.Array", "get_NativeLength", native_length},
    {"System.Array", "GetLength", dimension_length, kSometimes},
    {"System.String", "get_Length", length},
    {"System.String", "get_Chars", character},
    {"System.Span`1", "get_Length", span_length},
    {"System.Span`1", "get_Item", span_element},
    {"System.ReadOnlySpan`1", "get_Length", span_length},
    {"System.ReadOnlySpan`1", "get_Item", span_element},
};

} // namespace

llvm::ArrayRef<Intrinsic> memory_intrinsics() { return kRows; }

void copy_bytes(Emitter& e, const Operand& to, const Operand& from, const Operand& count) {
    const Value bytes = convert(e, {TypeKind::U8}, count);
    const std::optional<Pieces> pieces = cover_if_small(e, bytes);
    if (!pieces) {
        call_helper(e, Helper::MoveBytes, {to, from, bytes});
    } else if (!pieces->empty()) {
        const Location source = e.dereference(from);
        const Location target = e.dereference(to);
        e.store_pieces(target, *pieces, e.load_pieces(source, *pieces));
    }
}

void fill_bytes(Emitter& e, const Operand& to, const Operand& byte, const Operand& count) {
    const Value bytes = convert(e, {TypeKind::U8}, count);
    const std::optional<Pieces> pieces = cover_if_small(e, bytes);
    if (e.function.constant_bits(e.scalar(byte)) != 0) {
        call_helper(e, Helper::FillBytes, {to, byte, bytes});
    } else if (!pieces) {
        call_helper(e, Helper::ClearBytes, {to, bytes});
    } else if (!pieces->empty()) {
        e.clear_pieces(e.dereference(to), *pieces);
    }
}

} // namespace aotc::import
