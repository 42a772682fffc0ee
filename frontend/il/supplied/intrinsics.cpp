// The pack's methods whose own IL is missing, a placeholder, or wrong for specialized code, and that other IL can
// replace. Those that need more than IL can say are the importer's.
#include "frontend/il/supplied/generators.h"
#include "frontend/il/supplied/reflection.h"
#include "frontend/il/supplied/shared_code.h"
#include "frontend/types/casting.h"

namespace aotc::il {
namespace {

const TypeDesc* type_argument(const Emitter& il) { return il.method()->arguments()[0]; }

// Activator

bool allocator_of(Emitter& il) {
    const TypeDesc* imports = core_type(il.types(), "System.Runtime.InternalCalls");
    const bool finalizable = type_argument(il)->is_reference_type() && type_argument(il)->finalizer();
    il.op(Opcode::Ldftn, imports->get_method(finalizable ? "RhpNewFinalizable" : "RhpNewFast")).ret();
    return true;
}

const MethodDesc* constructor_for_new(const TypeDesc* type, const TypeDesc* activator) {
    const MethodDesc* declared = type->is_named() ? type->default_constructor() : nullptr;
    if (declared && declared->is_public() && !type->is_abstract()) return declared;
    if (!declared && type->is_value_type())
        return activator->assembly()->find_nested_type(activator, "StructWithNoConstructor")->default_constructor();
    return activator->get_method("MissingConstructorMethod");
}

bool default_constructor_of(Emitter& il) {
    il.op(Opcode::Ldftn, constructor_for_new(type_argument(il), il.method()->owner())).ret();
    return true;
}

// Comparers

// The importer knows the one instance of each default comparer.
bool create_comparer(Emitter& il) {
    if (!il.method()->signature().parameters.empty()) return false;
    il.call(il.method()->owner()->get_method("get_Default")).ret();
    return true;
}

bool is_integer_enum(const TypeDesc* type) { return type->is_enum() && type->underlying()->kind() < TypeKind::R4; }

bool enum_equals(Emitter& il) {
    if (!is_integer_enum(type_argument(il))) return false;
    il.arguments_from(0).op(Opcode::Ceq).ret();
    return true;
}

bool enum_compare(Emitter& il) {
    if (!is_integer_enum(type_argument(il))) return false;
    const TypeDesc* integer = type_argument(il)->underlying();
    il.argument_address(0).argument(1).call(method_taking(integer, "CompareTo", integer)).ret();
    return true;
}

// Floating point. An estimate may be exact.

Emitter& one(Emitter& il) {
    il.float64(1);
    return il.method()->signature().result->kind() == TypeKind::R4 ? il.op(Opcode::ConvR4) : il;
}

bool reciprocal(Emitter& il) {
    one(il).argument(0).op(Opcode::Div).ret();
    return true;
}

bool reciprocal_square_root(Emitter& il) {
    one(il).argument(0).call(il.method()->owner()->get_method("Sqrt")).op(Opcode::Div).ret();
    return true;
}

bool multiply_add(Emitter& il) {
    il.argument(0).argument(1).op(Opcode::Mul).argument(2).op(Opcode::Add).ret();
    return true;
}

bool convert_to_integer(Emitter& il) {
    using enum Opcode;
    // From TypeKind::Char to TypeKind::UIntPtr.
    constexpr Opcode kConversions[] = {ConvU2, ConvI1, ConvU1, ConvI2, ConvU2, ConvI4,
                                       ConvU4, ConvI8, ConvU8, ConvI,  ConvU};
    const size_t index = size_t(type_argument(il)->kind()) - size_t(TypeKind::Char);
    if (index >= std::size(kConversions)) return false;
    il.argument(0).op(kConversions[index]).ret();
    return true;
}

// Streams

bool overrides_either(Emitter& il, std::string_view begin, std::string_view end) {
    const Label overridden = il.label();
    for (std::string_view name : {begin, end}) {
        const MethodDesc* own = il.method()->owner()->get_method(name);
        il.argument(0).op(Opcode::Ldvirtftn, own).op(Opcode::Ldftn, own).branch(Opcode::BneUn, overridden);
    }
    il.int32(0).ret().place(overridden).int32(1).ret();
    return true;
}

bool overrides_async_read(Emitter& il) { return overrides_either(il, "BeginRead", "EndRead"); }
bool overrides_async_write(Emitter& il) { return overrides_either(il, "BeginWrite", "EndWrite"); }

// The type loader and reflection

bool canon_type(Emitter& il) {
    il.op(Opcode::Ldtoken, il.type(WellKnown::Canon)).ret();
    return true;
}

// Reflection searches its maps by the canonical form of a type, and takes the first match. They list only exact
// code, so each type must be its own canonical form.
bool convert_to_canon(Emitter& il) {
    il.argument(0).ret();
    return true;
}

struct Intrinsic {
    std::string_view name_space, type, method;
    bool (*emit)(Emitter&);
};

constexpr Intrinsic kIntrinsics[] = {
    {"System", "Activator", "AllocatorOf", allocator_of},
    {"System", "Activator", "CreateInstance", emit_shared_activator},
    {"System", "Activator", "DefaultConstructorOf", default_constructor_of},
    {"System", "Array`1", "Contains", emit_guarded_array_search},
    {"System", "Array`1", "IndexOf", emit_guarded_array_search},
    {"System", "Array`1", "set_Item", emit_guarded_array_store},
    {"System", "Math", "ReciprocalEstimate", reciprocal},
    {"System", "MathF", "ReciprocalEstimate", reciprocal},
    {"System", "Math", "ReciprocalSqrtEstimate", reciprocal_square_root},
    {"System", "MathF", "ReciprocalSqrtEstimate", reciprocal_square_root},
    {"System", "Double", "MultiplyAddEstimate", multiply_add},
    {"System", "Single", "MultiplyAddEstimate", multiply_add},
    {"System", "Double", "ConvertToIntegerNative", convert_to_integer},
    {"System", "Single", "ConvertToIntegerNative", convert_to_integer},
    {"System.Collections.Generic", "Comparer`1", "Create", create_comparer},
    {"System.Collections.Generic", "EqualityComparer`1", "Create", create_comparer},
    {"System.IO", "Stream", "HasOverriddenBeginEndRead", overrides_async_read},
    {"System.IO", "Stream", "HasOverriddenBeginEndWrite", overrides_async_write},
    {"Internal.IntrinsicSupport", "ComparerHelpers", "EnumOnlyCompare", enum_compare},
    {"Internal.IntrinsicSupport", "EqualityComparerHelpers", "EnumOnlyEquals", enum_equals},
    {"Internal.Reflection.Execution", "ExecutionEnvironmentImplementation", "FindResourceWithName",
     emit_resource_reader},
    {"Internal.Reflection.Execution", "ExecutionEnvironmentImplementation", "GetManifestResourceNames",
     emit_resource_reader},
    {"Internal.Runtime.Augments", "RuntimeAugments", "GetCanonType", canon_type},
    {"Internal.TypeSystem", "StandardCanonicalizationAlgorithm", "ConvertToCanon", convert_to_canon},
};

} // namespace

bool emit_intrinsic(Emitter& il) {
    const MethodDesc* method = il.method();
    if (!is_in_runtime(method)) return false;
    for (const Intrinsic& row : kIntrinsics)
        if (method->name() == row.method && method->owner()->is(row.name_space, row.type)) return row.emit(il);
    return emit_reflection_intrinsic(il) || emit_hooked(il);
}

const TypeDesc* default_comparer(Runtime& runtime, const TypeDesc* comparer) {
    TypeSystem& types = runtime.types;
    const TypeDesc* compared = comparer->arguments()[0];
    const bool orders = comparer->name() == "Comparer`1";
    const auto subclass = [&](std::string prefix, const TypeDesc* argument) {
        return types.instantiate(types.core_type(comparer->name_space(), prefix.append(comparer->name())), argument);
    };
    if (compared->is_string() && !orders) return types.core_type(comparer->name_space(), "StringEqualityComparer");
    if (compared->is_nullable()) return subclass("Nullable", compared->arguments()[0]);
    if (compared->is_enum()) return subclass("Enum", compared);
    const TypeDesc* contract = types.core_type("System", orders ? "IComparable`1" : "IEquatable`1");
    return subclass(can_cast(compared, types.instantiate(contract, compared)) ? "Generic" : "Object", compared);
}

} // namespace aotc::il
