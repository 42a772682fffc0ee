// The values of IL, and how they move in terms of the IR's scalars. All of import builds on this.
#pragma once

#include "frontend/runtime/call_shape.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/type_system.h"
#include "opt/ir/builder.h"

namespace aotc::import {

// One entry of the evaluation stack.
struct Operand {
    enum class Form : uint8_t {
        Scalar,   // one value
        Split,    // a struct, as the values of its pieces_of
        InMemory, // a struct at the address in the one value: a copy that nothing else uses
    };

    Operand() = default;
    // Implicit, as most operands are just a value.
    // NOLINTNEXTLINE(bugprone-throw-keyword-missing): it takes any SmallVector for one of ExceptionClauses
    Operand(Value value, const TypeDesc* type = nullptr) : values{value}, type(type) {}

    Form form = Form::Scalar;
    Place place = Place::Unknown; // what an address points into
    llvm::SmallVector<Value, 4> values;
    const TypeDesc* type = nullptr; // a struct's; or, if known, one that the object is declared to have

    // What made it, for the patterns of IL that span several instructions.
    const MethodDesc* function = nullptr; // ldftn or ldvirtftn
    const FieldDesc* field = nullptr;     // ldtoken
    Value boxed = Value::None;            // box: the scalar inside

    static Operand address(Value value, Place place) {
        Operand operand(value);
        operand.place = place;
        return operand;
    }
};

using Operands = llvm::SmallVector<Operand, 4>;

[[noreturn]] void invalid_il(const std::string& problem);

class Emitter : public Builder {
public:
    explicit Emitter(Function& function) : Builder(function), runtime(*function.runtime), types(runtime.types) {}

    Runtime& runtime;
    TypeSystem& types;

    Value scalar(const Operand& operand) const;
    // With the conversions that IL makes silently (ECMA-335 III.1.6).
    Value scalar(const Operand& operand, Type wanted);
    // The I32 that is not 0 when the operand is neither zero nor null.
    Value is_set(const Operand& operand);

    template <typename Subject> Value address(SymbolKind kind, const Subject* subject) {
        return function.address(runtime.symbols.get(kind, subject));
    }
    Value method_table(const TypeDesc* type) { return function.method_table(type); }
    Value external(std::string_view name) { return function.address(runtime.symbols.external(name)); }
    Operand string(std::u16string_view text);

    Location temporary(const TypeDesc* type, bool pins = false);
    Location temporary(Type type);
    // Where a pointer points, after testing it for null.
    Location dereference(const Operand& pointer);
    Value checked_object(const Operand& reference);
    Value address_of(const Location& location) { return offset(location.base, location.offset); }
    Operand pointer_to(const Location& location) { return Operand::address(address_of(location), location.place); }
    // A struct's bytes, put in a temporary unless they are in memory already.
    Location spill(const Operand& value);

    // With `borrow`, a large struct is not copied: its user comes before anything can change it.
    Operand load_value(const TypeDesc* type, const Location& from, bool borrow = false);
    void store_value(const TypeDesc* type, const Location& to, const Operand& value);
    void clear(const TypeDesc* type, const Location& location);

    void store_pieces(const Location& to, const Pieces& pieces, llvm::ArrayRef<Value> values);
    llvm::SmallVector<Value, 4> load_pieces(const Location& from, const Pieces& pieces);
    void clear_pieces(const Location& location, const Pieces& pieces);

    // Between an operand and the scalars of a call.
    llvm::SmallVector<Value, 4> split(const Operand& value, const TypeDesc* type, const Pieces& pieces);
    Operand join(llvm::ArrayRef<Value> values, const TypeDesc* type, const Pieces& pieces);

    // Runs `then` only if `test` is not 0, and goes on after it.
    void when(Value test, float probability, llvm::function_ref<void()> then);

private:
    void copy(const TypeDesc* type, const Location& to, const Location& from);
};

// A part of what is at `whole`.
inline Location part_of(const Location& whole, int64_t offset, const FieldDesc* field = nullptr) {
    return {whole.base, whole.offset + offset, whole.place, field, whole.flags};
}

// The type of the field or element that holds such a scalar.
const TypeDesc* storage_type(TypeSystem& types, Access access);

} // namespace aotc::import
