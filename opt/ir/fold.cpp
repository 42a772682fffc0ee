// Applies the tables of rules to a candidate until none of them fits.
#include "opt/ir/fold.h"

#include "opt/ir/fold_rules.h"

#include <array>

namespace aotc {
namespace folding {
namespace {

Value operand_or_none(const Candidate& candidate, size_t index) {
    return index < candidate.operands.size() ? candidate.operands[index] : Value::None;
}

llvm::ArrayRef<const Rule*> rules_for(Op op) {
    static const auto kByRoot = [] {
        std::array<std::vector<const Rule*>, std::size(effect::kOps)> index;
        for (const std::span<const Rule> table :
             {constant_rules(), arithmetic_rules(), division_rules(), bit_rules(), test_rules(), memory_rules(),
              object_rules(), static_rules(), vector_rules()})
            for (const Rule& rule : table)
                for (size_t root = 0; root < index.size(); ++root)
                    if (rule.root.has(Op(root))) index[root].push_back(&rule);
        return index;
    }();
    return kByRoot[uint8_t(op)];
}

Domain domain_of(const Match& m) {
    if (is_gc(m.type) || is_gc(m.def(m.a).type) || is_gc(m.def(m.b).type)) return kPointers;
    return uses_float_register(m.def(m.a).type) ? kFloats : kIntegers;
}

Outcome apply_first_rule(const Match& m) {
    const Domain domain = domain_of(m);
    const Op left = m.op_of(m.a);
    const Op right = m.op_of(m.b);
    for (const Rule* rule : rules_for(m.op)) {
        if (!(rule->domain & domain) || !rule->left.has(left) || !rule->right.has(right)) continue;
        if (const Outcome outcome = rule->apply(m); outcome.kind != Outcome::Kind::Declined) return outcome;
    }
    return kDeclined;
}

Outcome apply_rules(Builder& builder, Candidate& candidate, Phis phis) {
    for (Outcome so_far = kDeclined;; so_far = kRewritten) {
        const Outcome outcome = apply_first_rule(Match(builder, candidate, phis));
        if (outcome.kind == Outcome::Kind::Replaced) return outcome;
        if (outcome.kind == Outcome::Kind::Declined) return so_far;
    }
}

} // namespace

Match::Match(Builder& builder, Candidate& candidate, Phis phis)
    : builder(builder), function(builder.function), candidate(candidate), inst(candidate.inst), phis(phis), op(inst.op),
      type(inst.type), a(operand_or_none(candidate, 0)), b(operand_or_none(candidate, 1)),
      c(operand_or_none(candidate, 2)), k(def(b).number) {}

Outcome Match::become(Op new_op, std::initializer_list<Value> operands) const {
    if (new_op != op) inst.detail = 0;
    inst.op = new_op;
    candidate.operands.assign(operands);
    return kRewritten;
}

Outcome Match::become(Condition condition, Value x, Value y) const {
    become(Op::Compare, {x, y});
    inst.detail = uint8_t(condition);
    return kRewritten;
}

Outcome Match::set_operand(size_t index, Value value) const {
    return only_if(std::exchange(candidate.operands[index], value) != value, kRewritten);
}

} // namespace folding

using folding::Outcome;

std::optional<Value> fold(Builder& builder, Candidate& candidate) {
    if (folding::rules_for(candidate.inst.op).empty()) return std::nullopt;
    const Outcome outcome = folding::apply_rules(builder, candidate, Phis::Opaque);
    return outcome.kind == Outcome::Kind::Replaced ? std::optional(outcome.value) : std::nullopt;
}

bool refold(Builder& builder, Value value) {
    Function& function = builder.function;
    if (folding::rules_for(function[value].op).empty()) {
        builder.keep(value);
        return false;
    }
    Candidate candidate{function[value], llvm::SmallVector<Value, 4>(llvm::ArrayRef<Value>(function.operands(value)))};
    builder.attribute_to(candidate.inst);
    const Outcome outcome = folding::apply_rules(builder, candidate, Phis::Transparent);
    if (outcome.kind == Outcome::Kind::Replaced) {
        if (outcome.value == Value::None)
            function.remove(value);
        else
            function.replace(value, outcome.value);
        return true;
    }
    if (outcome.kind == Outcome::Kind::Rewritten) {
        function[value] = candidate.inst;
        function.set_operands(value, candidate.operands);
    }
    builder.keep(value);
    return outcome.kind == Outcome::Kind::Rewritten;
}

} // namespace aotc
