// A call of a method that takes or gives vectors, as its expansion sees it.
#pragma once

#include "opt/import/intrinsic_table.h"
#include "opt/ir/vectors.h"

namespace aotc::import {

// Of a number that can be a vector's element, or of a vector of those that lives in a register.
std::optional<Lane> lane_in(const TypeDesc* type);

struct VectorSite : Site {
    // Nothing unless the method is static, and all its vectors live in registers.
    static std::optional<VectorSite> of(const Site& site);

    Vectors v; // as its first vector is, or else its result

    [[nodiscard]] bool is_vector(size_t index) const;
    // A vector's value, or a scalar's.
    [[nodiscard]] Value operator[](size_t index) const;
    // The same, with a scalar in every lane.
    [[nodiscard]] Value vector(size_t index) const {
        return is_vector(index) ? (*this)[index] : v(Op::Broadcast, (*this)[index]);
    }
    [[nodiscard]] Vectors of_result() const;
    // The method's result, from its one value.
    [[nodiscard]] Operand give(Value value) const;
};

// Nothing declines, and must then have emitted nothing that has an effect.
using VectorResult = std::optional<Value>;

// The methods of Vector128, Vector256 and Vector, which every target with vectors has.
Expansion expand_portable(const Site& site);

// The classes of System.Runtime.Intrinsics.X86.
bool is_x86_instruction(const MethodDesc* method);
Expansion expand_x86(const Site& site);

} // namespace aotc::import
