// Questions about types. Generic code asks them to pick one of many bodies, so they are answered during import, before
// the other bodies can pull anything in.
#include "frontend/il/emitter.h"
#include "frontend/il/supplied.h"
#include "frontend/il/supplied/shared_code.h"
#include "frontend/types/casting.h"
#include "opt/import/calls.h"
#include "opt/import/intrinsic_table.h"
#include "opt/import/objects.h"

#include <llvm/ADT/StringRef.h>

namespace aotc::import {
namespace {

const TypeDesc* type_named_by(const Site& s, size_t argument, SymbolKind kind) {
    const Inst& inst = s.e.function[s.value(argument)];
    return inst.op == Op::Address && inst.number == 0 && inst.symbol()->kind == kind ? inst.symbol()->type : nullptr;
}

// The T of an argument that is `typeof(T)`, for a closed T.
const TypeDesc* known_type(const Site& s, size_t argument = 0) {
    const TypeDesc* type = type_named_by(s, argument, SymbolKind::RuntimeType);
    return type && !type->is_generic_definition() ? type : nullptr;
}

Operand type_object(const Site& s, const TypeDesc* type) { return s.e.address(SymbolKind::RuntimeType, type); }

Expansion type_from_handle(const Site& s) {
    const TypeDesc* type = type_named_by(s, 0, SymbolKind::Constructible);
    return type ? Expansion(type_object(s, type)) : std::nullopt;
}

Expansion type_of_object(const Site& s) {
    return s.e.emit({.op = Op::TypeObject, .type = Type::Ref, .flags = kNotNull}, s.e.method_table_of(s.object()));
}

// A RuntimeType equals only itself, and so does null.
template <Condition condition> Expansion compare_types(const Site& s) {
    const auto is_unique = [&](const Operand& operand) {
        const Op op = s.e.function[s.e.scalar(operand)].op;
        return op == Op::Address || op == Op::TypeObject || op == Op::Const;
    };
    if (llvm::none_of(s.arguments, is_unique)) return std::nullopt;
    return s.e.compare(condition, s.value(0, Type::Ref), s.value(1, Type::Ref));
}

template <bool (TypeDesc::*test)() const> Expansion ask(const Site& s) {
    const TypeDesc* type = known_type(s);
    return type ? Expansion(s.truth((type->*test)())) : std::nullopt;
}

// For what differs among the reference types that a placeholder stands for.
template <Expansion (*expand)(const Site&)> Expansion unless_placeholder(const Site& s) {
    const TypeDesc* type = known_type(s);
    return type && type->is_placeholder() ? std::nullopt : expand(s);
}

template <size_t from, size_t to> Expansion is_assignable(const Site& s) {
    const TypeDesc* source = known_type(s, from);
    const TypeDesc* target = known_type(s, to);
    const auto is_plain = [](const TypeDesc* type) {
        return type && !type->is_nullable() && !type->is_void() && (type->is_value_type() || type->is_reference_type());
    };
    if (!is_plain(source) || !is_plain(target)) return std::nullopt;
    const bool fits = can_cast(source, target);
    return fits || (!source->is_canonical() && !target->is_canonical()) ? Expansion(s.truth(fits)) : std::nullopt;
}

Expansion enum_underlying_type(const Site& s) {
    const TypeDesc* type = known_type(s);
    return type && type->is_enum() ? Expansion(type_object(s, type->underlying())) : std::nullopt;
}

Expansion generic_definition(const Site& s) {
    const TypeDesc* type = known_type(s);
    return type && type->is_instantiation() ? Expansion(type_object(s, type->definition())) : std::nullopt;
}

Expansion handle_of_type(const Site& s) {
    const TypeDesc* type = known_type(s);
    return type ? Expansion(type_handle(s.e, type)) : std::nullopt;
}

Expansion type_code(const Site& s) {
    // System.TypeCode, in the order of TypeKind. The native integers are just objects.
    constexpr int kCodes[] = {1, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 1, 1, 13, 14};
    const TypeDesc* type = known_type(s);
    if (!type || !type->underlying()->is_primitive()) return std::nullopt;
    return s.e.i32(kCodes[size_t(type->underlying()->kind())]);
}

Expansion is_bitwise_equatable(const Site& s) {
    const TypeDesc* type = s.type_argument()->underlying();
    return s.truth(type->is_primitive() && type->kind() != TypeKind::R4 && type->kind() != TypeKind::R8);
}

Expansion has_flag(const Site& s) {
    const Operand& value = s.arguments[0];
    const Operand& flag = s.arguments[1];
    if (value.boxed == Value::None || flag.boxed == Value::None || value.type != flag.type || !value.type->is_enum())
        return std::nullopt;
    const Pieces pieces = {{0, *scalar_access(value.type)}};
    const Value bits = s.e.split(flag.boxed, flag.type, pieces)[0];
    return s.e.compare(Condition::Eq, s.e.binary(Op::And, s.e.split(value.boxed, value.type, pieces)[0], bits), bits);
}

// The comparers have no state, so each is one frozen object, whose exact type makes its calls direct.
Expansion default_comparer(const Site& s) {
    if (const TypeDesc* owner = s.method->owner(); owner->is_canonical()) {
        const MethodDesc* instance = il::support_method(s.e.types, "Shared" + std::string(owner->name()), "Instance");
        return call(s.e, s.e.types.instantiate(instance->owner(), owner->arguments())->member(instance), {});
    }
    const TypeDesc* comparer = il::default_comparer(s.e.runtime, s.method->owner());
    return Operand(s.e.address(SymbolKind::Singleton, comparer), comparer);
}

// What follows depends on who calls, so it cannot wait for the inliner.

Operand call_reflection_helper(const Site& s, std::string_view name, llvm::ArrayRef<Operand> arguments) {
    return call(s.e, s.e.types.core_type("Internal.Runtime.CompilerHelpers", "ReflectionHelpers")->get_method(name),
                arguments);
}

Expansion executing_assembly(const Site& s) {
    const TypeDesc* global = s.e.function.method->assembly()->global_type();
    return call_reflection_helper(s, "GetExecutingAssembly", type_handle(s.e, global));
}

Expansion current_method(const Site& s) {
    const MethodDesc* caller = s.e.function.method->definition();
    if (!caller->owner()->is_generic_definition())
        return call_reflection_helper(s, "GetCurrentMethodNonGeneric", method_handle(s.e, caller));
    return call_reflection_helper(s, "GetCurrentMethodGeneric",
                                  {method_handle(s.e, caller), type_handle(s.e, caller->owner())});
}

Expansion type_by_name(const Site& s) {
    if (!s.method->is_static()) return std::nullopt;
    Operands arguments(s.arguments);
    arguments.insert(arguments.begin() + 1, s.e.string(il::to_utf16(s.e.function.method->assembly()->name())));
    const bool has_resolvers = s.arguments.size() > 1 && s.parameter(1)->is_delegate();
    arguments.resize(has_resolvers ? 6 : 4, s.truth(false));
    return call_reflection_helper(s, has_resolvers ? "ExtensibleGetType" : "GetType", arguments);
}

constexpr std::string_view kType = "System.Type";
constexpr std::string_view kHelpers = "System.Runtime.CompilerServices.RuntimeHelpers";

constexpr Intrinsic kRows[] = {
    {"System.Object", "GetType", type_of_object},
    {kType, "GetTypeFromHandle", type_from_handle, kSometimes},
    {kType, "op_Equality", compare_types<Condition::Eq>, kSometimes},
    {kType, "op_Inequality", compare_types<Condition::Ne>, kSometimes},
    {kType, "get_IsValueType", ask<&TypeDesc::is_value_type>, kSometimes},
    {kType, "get_IsEnum", ask<&TypeDesc::is_enum>, kSometimes},
    {kType, "get_IsPrimitive", ask<&TypeDesc::is_primitive>, kSometimes},
    {kType, "get_IsInterface", unless_placeholder<ask<&TypeDesc::is_interface>>, kSometimes},
    {kType, "get_IsByRefLike", ask<&TypeDesc::is_byref_like>, kSometimes},
    {kType, "get_IsGenericType", unless_placeholder<ask<&TypeDesc::is_instantiation>>, kSometimes},
    {kType, "IsAssignableFrom", is_assignable<1, 0>, kSometimes},
    {kType, "IsAssignableTo", is_assignable<0, 1>, kSometimes},
    {kType, "GetEnumUnderlyingType", enum_underlying_type, kSometimes},
    {kType, "GetGenericTypeDefinition", generic_definition, kSometimes},
    {kType, "GetTypeCode", type_code, kSometimes},
    {kType, "get_TypeHandle", handle_of_type, kSometimes},
    {"Internal.Runtime.MethodTable", "Of",
     [](const Site& s) -> Expansion { return s.e.address(SymbolKind::Constructible, s.type_argument()); }},
    {kHelpers, "IsReferenceOrContainsReferences",
     [](const Site& s) -> Expansion { return s.truth(s.type_argument()->contains_gc_pointers()); }},
    {kHelpers, "IsBitwiseEquatable", is_bitwise_equatable},
    // Its callers choose between a general path and one that pays only for a constant.
    {kHelpers, "IsKnownConstant", [](const Site& s) -> Expansion { return s.truth(false); }},
    {"System.Enum", "HasFlag", has_flag, kSometimes},
    {"System.Collections.Generic.EqualityComparer`1", "get_Default", default_comparer},
    {"System.Collections.Generic.Comparer`1", "get_Default", default_comparer},

    {"System.Reflection.Assembly", "GetExecutingAssembly", executing_assembly, kSometimes},
    {"System.Reflection.MethodBase", "GetCurrentMethod", current_method, kSometimes},
    {kType, "GetType", type_by_name, kSometimes},
};

} // namespace

llvm::ArrayRef<Intrinsic> type_intrinsics() { return kRows; }

} // namespace aotc::import
