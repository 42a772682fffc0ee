// The rows that say how a CoreLib method is expanded. Each subject has a table in a file of its own.
#pragma once

#include "opt/import/emitter.h"

namespace aotc::import {

struct Site {
    Emitter& e;
    const MethodDesc* method;
    llvm::ArrayRef<Operand> arguments;

    [[nodiscard]] Value value(size_t index) const { return e.scalar(arguments[index]); }
    [[nodiscard]] Value value(size_t index, Type type) const { return e.scalar(arguments[index], type); }
    // The first argument, after a null check.
    [[nodiscard]] Value object() const { return e.checked_object(arguments[0]); }
    // The argument as the parameter's type has it. For static methods.
    [[nodiscard]] Value declared(size_t index) const { return value(index, type_of(*scalar_access(parameter(index)))); }
    [[nodiscard]] const TypeDesc* parameter(size_t index) const { return method->signature().parameters[index]; }
    [[nodiscard]] const TypeDesc* type_argument(size_t index = 0) const { return method->arguments()[index]; }
    [[nodiscard]] const TypeDesc* result_type() const { return method->signature().result; }
    [[nodiscard]] Operand truth(bool holds) const { return e.i32(holds); }
};

// Nothing declines, and must then have emitted nothing that has an effect.
using Expansion = std::optional<Operand>;

inline Expansion no_result() { return Operand(); }

struct Intrinsic {
    enum class When : uint8_t { Always, Sometimes };

    std::string_view type; // with its namespace
    std::string_view name; // all overloads
    Expansion (*expand)(const Site&);
    When when = When::Always;
};

constexpr auto kSometimes = Intrinsic::When::Sometimes;

llvm::ArrayRef<Intrinsic> memory_intrinsics();
llvm::ArrayRef<Intrinsic> number_intrinsics();
llvm::ArrayRef<Intrinsic> type_intrinsics();

} // namespace aotc::import
