#include "opt/program/value_facts.h"

#include "opt/ir/known.h"

namespace aotc {

ValueFacts ValueFacts::of(const Function& function, Value value) {
    const Inst& inst = function[value];
    ValueFacts facts{.type = inst.type};
    if (inst.op == Op::Const || inst.op == Op::Address) {
        facts.constant_op = inst.op;
        facts.number = inst.number;
        facts.symbol = inst.symbol();
    }
    if (inst.type == Type::Ref) {
        facts.is_not_null = aotc::is_not_null(function, value, Phis::Transparent);
        facts.exact_type = aotc::exact_type(function, value, Phis::Transparent);
    }
    return facts;
}

bool ValueFacts::merge(const ValueFacts& other) {
    const auto is_null = [](const ValueFacts& facts) { return facts.constant_op == Op::Const; };
    ValueFacts common;
    if (*this == other) return false;
    if (type == other.type) {
        common.type = type;
        common.is_not_null = is_not_null && other.is_not_null;
        if (is_null(*this) || is_null(other) || exact_type == other.exact_type)
            common.exact_type = exact_type ? exact_type : other.exact_type;
    }
    return std::exchange(*this, common) != common;
}

Value ValueFacts::make_constant(Function& function) const {
    return function.floating({.op = constant_op, .type = type, .number = number, .subject = symbol});
}

} // namespace aotc
