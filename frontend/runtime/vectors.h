// Which of the class library's vector types the target keeps in registers, and which classes of hardware intrinsics it
// has. All other vectors are plain structs, and run the library's software code.
#pragma once

#include "frontend/runtime/scalar.h"
#include "frontend/runtime/target_facts.h"

#include <optional>

namespace aotc {

class TypeDesc;

// Of Vector64<T>, which is an F64, Vector128<T>, Vector256<T>, Vector<T>, and the structs of four floats in
// System.Numerics.
std::optional<Access> vector_access(const TypeDesc* type);

// The IsHardwareAccelerated of a class such as Vector128 or Vector128<T>. Nothing for any other type.
std::optional<bool> is_accelerated(const TypeDesc* type);

// Such as System.Runtime.Intrinsics.X86.Sse2, and the classes nested in it.
bool is_instruction_set(const TypeDesc* type);
// Null if the type is no instruction set that the program may use.
const InstructionSet* find_instruction_set(const TargetFacts& target, const TypeDesc* type);
// Whether every CPU that may run the program has the class of this name.
bool has_instruction_set(const TargetFacts& target, std::string_view name);

} // namespace aotc
