// The object model: what follows from knowing an object's exact type, or which symbol an address is.
#include "opt/ir/fold_rules.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/canonical.h"
#include "frontend/types/field_desc.h"
#include "frontend/types/type_desc.h"

namespace aotc::folding {
namespace {

using enum Op;

const TypeDesc* exact(const Match& m, Value object) { return exact_type(m.function, object, m.phis); }

Outcome load_method_table(const Match& m) {
    if (m.inst.number != layout::kMethodTable || m.inst.access() != Access::I64) return kDeclined;
    const TypeDesc* type = exact(m, m.a);
    return type != nullptr ? m.function.address(SymbolKind::Constructible, type) : kDeclined;
}

Outcome load_new_length(const Match& m) {
    const bool is_length = m.inst.number == layout::kLength && m.inst.access() == Access::I32;
    return is_length ? m.builder.unary(Narrow, Type::I32, m.left(m.a)) : kDeclined;
}

Outcome type_object_of_table(const Match& m) {
    const TypeDesc* type = method_table_type(m.function, m.a);
    return type != nullptr ? m.function.address(SymbolKind::RuntimeType, type) : kDeclined;
}

// As in `x.GetType().TypeHandle`.
Outcome table_of_type_object(const Match& m) {
    return only_if(m.inst.field() && m.inst.field()->name() == "_pUnderlyingEEType", m.left(m.a));
}

// Other symbols may share an address: external names, empty areas and methods with equal code.
std::optional<bool> are_same_address(const Inst& a, const Inst& b) {
    const Symbol& x = *a.symbol();
    const Symbol& y = *b.symbol();
    if (&x == &y || (x.is_method_table() && y.is_method_table() && x.type == y.type)) return a.number == b.number;
    if (x.type && y.type && x.type != y.type && may_be_same(x.type, y.type)) return std::nullopt;
    const auto is_unique = [](const Inst& address) {
        return address.number == 0 && (address.symbol()->is_object() || address.symbol()->is_method_table());
    };
    return is_unique(a) && is_unique(b) ? std::optional(false) : std::nullopt;
}

Outcome equality(const Match& m, std::optional<bool> are_equal) {
    if (!are_equal || m.inst.condition() > Condition::Ne) return kDeclined;
    return m.number(*are_equal == (m.inst.condition() == Condition::Eq));
}

// A new object is none that existed before, and none that another instruction makes.
Outcome compare_new(const Match& m) {
    const bool are_objects = m.def(m.a).type == Type::Ref && m.def(m.b).type == Type::Ref;
    const bool is_one_new = m.def(m.a).has(effect::Allocates) || m.def(m.b).has(effect::Allocates);
    return are_objects && is_one_new ? equality(m, m.a == m.b) : kDeclined;
}

bool is_type_object(const Inst& inst) {
    return inst.op == TypeObject || (inst.type == Type::Ref && inst.symbol()->kind == SymbolKind::RuntimeType);
}

// Each MethodTable has one RuntimeType, so neither object is needed to compare them.
Outcome compare_type_objects(const Match& m) {
    if (m.inst.condition() > Condition::Ne || !is_type_object(m.def(m.a)) || !is_type_object(m.def(m.b)))
        return kDeclined;
    const auto table = [&](Value object) {
        if (m.op_of(object) == TypeObject) return m.left(object);
        return m.function.method_table(m.def(object).symbol()->type);
    };
    return m.become(Compare, {table(m.a), table(m.b)});
}

std::optional<bool> is_instance(const Match& m, Value object, const TypeDesc* wanted) {
    const TypeDesc* type = exact(m, object);
    return type != nullptr ? decide_cast(type, wanted) : std::nullopt;
}

Outcome test_instance(const Match& m) {
    if (is_null(m.function, m.a)) return m.number(0);
    if (m.inst.type_desc()->is_object()) return m.builder.compare(Condition::Ne, m.a, m.builder.null());
    const std::optional<bool> known = is_instance(m, m.a, m.inst.type_desc());
    return known ? m.number(*known) : kDeclined;
}

bool always_fits(const Match& m, Value object, const TypeDesc* wanted) {
    return is_null(m.function, object) || wanted->is_object() || is_instance(m, object, wanted) == true;
}

bool is_element_of(const Match& m, Value element, Value array) {
    if (m.op_of(element) != Load || m.def(element).place != Place::Element) return false;
    Value base = m.left(element);
    while (m.op_of(base) == Add) base = m.left(base);
    return base == array;
}

Outcome check_array_store(const Match& m) {
    if (is_null(m.function, m.b) || is_element_of(m, m.b, m.a)) return kNeedless;
    const TypeDesc* array = exact(m, m.a);
    return only_if(array != nullptr && array->is_array() && always_fits(m, m.b, array->element()), kNeedless);
}

Outcome call_directly(const Match& m) {
    const Inst& target = m.def(m.candidate.operands.back());
    if (target.op != Address || target.number != 0 || target.symbol()->kind != SymbolKind::Method) return kDeclined;
    m.inst.op = Call;
    m.inst.subject = target.symbol()->method;
    m.candidate.operands.pop_back();
    return kRewritten;
}

constexpr Ops kIdentified = {New, NewArray, Address, Param};

// clang-format off
constexpr Rule kRules[] = {
    {"method-table-of-known", kPointers, Load, kAny, kAny,               load_method_table},
    {"length-of-new",         kPointers, Load, NewArray, kAny,           load_new_length},
    {"type-object-of-table",  kAll, TypeObject, Address, kAny,           type_object_of_table},
    {"table-of-type-object",  kPointers, Load, TypeObject, kAny,         table_of_type_object},
    {"compare-addresses",     kAll, Compare, Address, Address,
                              [](M m) { return equality(m, are_same_address(m.def(m.a), m.def(m.b))); }},
    {"compare-new",           kPointers, Compare, kIdentified, kIdentified, compare_new},
    {"compare-type-objects",  kPointers, Compare, {TypeObject, Address}, {TypeObject, Address}, compare_type_objects},
    {"known-instance",        kAll, IsInstance, kAny, kAny,              test_instance},
    {"cast-succeeds",         kAll, CheckCast, kAny, kAny,
                              [](M m) { return only_if(always_fits(m, m.a, m.inst.type_desc()), kNeedless); }},
    {"array-store-succeeds",  kAll, CheckArrayStore, kAny, kAny,         check_array_store},
    {"call-directly",         kAll, CallIndirect, kAny, kAny,            call_directly},
};
// clang-format on

} // namespace

std::span<const Rule> object_rules() { return kRules; }

} // namespace aotc::folding
