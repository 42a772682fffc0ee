// What is known of a value in a form that means the same in another method: for results and arguments.
#pragma once

#include "opt/ir/function.h"

namespace aotc {

struct ValueFacts {
    // From the value's definition alone.
    static ValueFacts of(const Function& function, Value value);

    // Keeps only what is true of the other value too. Returns whether anything was lost.
    bool merge(const ValueFacts& other);
    [[nodiscard]] bool is_constant() const { return constant_op != Op::Removed; }
    [[nodiscard]] bool says_anything() const { return is_constant() || is_not_null || exact_type; }
    Value make_constant(Function& function) const;

    bool operator==(const ValueFacts&) const = default;

    Type type = Type::Void;       // the facts apply only to a value of this type
    Op constant_op = Op::Removed; // or Const, or Address
    bool is_not_null = false;
    int64_t number = 0;
    const Symbol* symbol = nullptr;
    const TypeDesc* exact_type = nullptr; // of the object, if there is one
};

} // namespace aotc
