// One instruction of the IR, which is also the value that it gives. ops.def says what each op means.
#pragma once

#include "frontend/runtime/scalar.h"

#include <cstdint>
#include <string_view>

namespace aotc {

class FieldDesc;
class MethodDesc;
class TypeDesc;
struct Symbol;

enum class Value : uint32_t { None };
enum class Block : uint32_t { None };
enum class Slot : uint32_t {};
enum class Region : uint32_t { None }; // None is the method's body, outside any try or handler

template <typename Id> constexpr uint32_t index_of(Id id) { return static_cast<uint32_t>(id); }

enum class Op : uint8_t {
#define OP(name, text, operands, effects) name,
#include "opt/ir/ops.def"
};

namespace effect {

enum : uint16_t {
    Commutes = 1U << 0,
    Floats = 1U << 1,           // in no block
    Pinned = 1U << 2,           // means something only where it stands
    StaysBelowGuards = 1U << 3, // may be shared and dropped, but not run where it would not have run
    Reads = 1U << 4,
    Writes = 1U << 5,
    Orders = 1U << 6, // no access to memory moves across it
    Throws = 1U << 7,
    Allocates = 1U << 8,  // gives a new object each time, and may be dropped unless the object has a finalizer
    Observable = 1U << 9, // stays although it changes nothing that the IR can see
    Terminates = 1U << 10,
    Abstract = 1U << 11, // lowered before code generation
    Calls = Reads | Writes | Orders | Throws,
};

constexpr uint8_t Any = 255; // operands

struct OpInfo {
    std::string_view name;
    uint8_t operands;
    uint16_t effects;
};

constexpr OpInfo kOps[] = {
#define OP(name, text, operands, effects) {text, operands, effects},
#include "opt/ir/ops.def"
};

} // namespace effect

constexpr const effect::OpInfo& info(Op op) { return effect::kOps[uint8_t(op)]; }
constexpr bool is_call(Op op) { return op >= Op::Call && op <= Op::CallNative; }
constexpr bool is_vector_op(Op op) { return op >= Op::Broadcast && op <= Op::AnySet; }
constexpr bool is_machine(Op op) { return op >= Op::Machine && op <= Op::MachineAccess; }

// Whether a value of type `given` may be used where `wanted` is. This is what keeps references out of integers.
constexpr bool is_usable_as(Type given, Type wanted) {
    return given == wanted || (wanted == Type::ByRef && (given == Type::Ref || given == Type::I64));
}

// The widest integer of at most that many bytes, or of 8.
constexpr Access unsigned_access(uint32_t size) {
    return size >= 8 ? Access::I64 : size >= 4 ? Access::I32 : size >= 2 ? Access::U16 : Access::U8;
}

// For floats, Eq and the signed orders are false on NaN; Ne and the unsigned orders are true.
enum class Condition : uint8_t { Eq, Ne, Lt, Le, Gt, Ge, Below, BelowEq, Above, AboveEq };

Condition negated(Condition condition, Type operands);
Condition mirrored(Condition condition); // the same test with its operands exchanged

enum class Fault : uint8_t { NullReference, IndexOutOfRange, Overflow, DivideByZero, ArrayTypeMismatch };
enum class FenceKind : uint8_t { Full, Acquire, Release };

// What an access is known to touch. The class library puns types, so this says nothing of declared types. Two different
// places other than Unknown never overlap; two Field accesses overlap only if their offsets do; and within Field or
// Element, a reference never overlaps anything but a reference. Nor does a float or a part of a word, wherever it is
// stored, overlap a reference in the heap: the collector could not survive that.
enum class Place : uint8_t {
    Unknown,   // through a pointer or a ByRef, so it may be any of the others
    Field,     // `a` is the object itself, which is neither an array nor a string
    Element,   // of an array
    Static,    // of any of the three static areas
    Stack,     // of this or a calling frame, so a reference needs no barrier
    Immutable, // never changes once it can be seen: an object's MethodTable, a length, a vtable slot
};

enum InstFlag : uint8_t {
    kVolatile = 1U << 0,   // Load acquires, Store releases
    kNoBarrier = 1U << 1,  // Store
    kTransition = 1U << 2, // CallNative
    kPure = 1U << 3,       // CallNative
    kNotNull = 1U << 4,    // any pointer value, wherever it is available
    kGuarded = 1U << 5,    // a call or a cast that is left for what the tests for its likely cases miss
    kTail = 1U << 6,       // a managed call whose results are the method's, and which needs nothing in its frame
};

constexpr uint32_t kNoIlOffset = UINT32_MAX;

struct Inst {
    Op op = Op::Removed;
    Type type = Type::Void;
    uint8_t detail = 0;
    Place place = Place::Unknown;
    uint8_t flags = 0;
    Block block = Block::None;
    uint32_t il_offset = kNoIlOffset;
    uint32_t frame = 0; // into Function::frames: whose IL that offset is in
    int64_t number = 0;
    const void* subject = nullptr;

    [[nodiscard]] Access access() const { return Access(detail); }
    [[nodiscard]] Condition condition() const { return Condition(detail); }
    [[nodiscard]] Fault fault() const { return Fault(detail); }
    [[nodiscard]] const Symbol* symbol() const { return static_cast<const Symbol*>(subject); }
    [[nodiscard]] const MethodDesc* method() const { return static_cast<const MethodDesc*>(subject); }
    [[nodiscard]] const TypeDesc* type_desc() const { return static_cast<const TypeDesc*>(subject); }
    [[nodiscard]] const FieldDesc* field() const { return static_cast<const FieldDesc*>(subject); }

    // A SlotAddress packs its slot and its offset into `number`.
    [[nodiscard]] Slot slot() const { return Slot(uint64_t(number) >> 32); }
    [[nodiscard]] int32_t slot_offset() const { return int32_t(number); }

    // Whether it was replaced or removed, and only waits for the next sweep.
    [[nodiscard]] bool is_gone() const { return op == Op::Forward || op == Op::Removed; }
    // How many bytes a Load, Store, Copy or Zero covers.
    [[nodiscard]] uint32_t accessed_size() const;

    // The op's effects, as this instruction's place and flags sharpen them.
    [[nodiscard]] uint16_t effects() const {
        if (flags & kVolatile) return info(op).effects | effect::Orders;
        if (flags & kPure) return 0;
        if (op == Op::Load && place == Place::Immutable) return effect::StaysBelowGuards;
        if (type == Type::ByRef && (op == Op::Add || op == Op::Sub)) return effect::StaysBelowGuards;
        return info(op).effects;
    }
    [[nodiscard]] bool has(uint16_t any_effect) const { return (effects() & any_effect) != 0; }
};

} // namespace aotc
