// A call of a method that takes or gives vectors, as its expansion sees it.
#pragma once

#include "opt/import/intrinsic_table.h"
#include "opt/ir/vectors.h"

namespace aotc::import {

// Of a number that can be a vector's element, or of a vector of those that lives in a register.
std::optional<Lane> lane_in(const TypeDesc* type);

struct VectorSite : Site {
    // Nothing unless the method is static, and all its vectors, which may come in tuples, live in registers.
    static std::optional<VectorSite> of(const Site& site);

    Vectors v; // as its first vector is, or else its result

    [[nodiscard]] bool is_vector(size_t index) const;
    // A vector's value, or a scalar's.
    [[nodiscard]] Value operator[](size_t index) const;
    // The same, with a scalar in every lane.
    [[nodiscard]] Value vector(size_t index) const {
        return is_vector(index) ? (*this)[index] : v(Op::Broadcast, (*this)[index]);
    }
    // The vectors of a tuple, or the one vector.
    [[nodiscard]] llvm::SmallVector<Value, 4> list(size_t index) const;
    [[nodiscard]] Vectors of_parameter(size_t index) const;
    [[nodiscard]] Vectors of_result() const;
    [[nodiscard]] size_t result_count() const;
    // The method's result, from its one value or those of a tuple.
    [[nodiscard]] Operand give(llvm::ArrayRef<Value> values) const;
};

// Nothing declines, and must then have emitted nothing that has an effect.
using VectorResult = std::optional<Value>;

// A Machine or a MachineAccess.
Value instruction(Emitter& e, Op op, std::string_view name, Type result, llvm::ArrayRef<Value> operands,
                  std::optional<int64_t> immediate = std::nullopt);
// A Machine whose immediate is its last operand, which is below `choices` and may not be a constant.
Value choice_of_instructions(Emitter& e, std::string_view name, Type result, llvm::ArrayRef<Value> operands,
                             int64_t choices);
void throw_out_of_range_if(Emitter& e, Value test);

// The methods of Vector64, Vector128, Vector256 and Vector, which every target with vectors has.
Expansion expand_portable(const Site& site);
// Those of them that the IR has no op for, and the target's AdvSimd an instruction.
Expansion expand_portable_for_arm(const Site& site);

// The classes of System.Runtime.Intrinsics.X86 and .Arm.
Expansion expand_x86(const Site& site);
Expansion expand_arm(const Site& site);

} // namespace aotc::import
