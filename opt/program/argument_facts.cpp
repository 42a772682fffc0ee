#include "opt/program/argument_facts.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {

class ArgumentFacts::Solver {
public:
    explicit Solver(ArgumentFacts& result) : result_(result), parameters_(result.facts_.size()) {}

    void add_calls_of(const Function& caller) {
        const Span own = result_.spans_.lookup(caller.method);
        for (uint32_t index = 1; index < caller.value_limit(); ++index)
            if (caller[Value(index)].op == Op::Call) add_call(caller, own, Value(index));
    }

    void finish() {
        while (!weakened_.empty()) {
            const uint32_t from = weakened_.pop_back_val();
            for (const Passing passing : parameters_[from].passed_on) {
                ValueFacts facts = result_.facts_[from];
                facts.is_not_null |= passing.is_not_null && !facts.is_constant();
                pass(passing.to, facts);
            }
        }
    }

private:
    struct Passing {
        uint32_t to;
        bool is_not_null; // whatever the caller's own callers say
    };
    struct Parameter {
        bool is_passed = false;
        llvm::SmallVector<Passing, 1> passed_on;
    };

    void add_call(const Function& caller, Span own, Value call) {
        const Span callee = result_.spans_.lookup(caller[call].method());
        const llvm::ArrayRef<Value> arguments = caller.operands(call);
        for (uint32_t index = 0; index < callee.count; ++index) {
            const uint32_t to = callee.first + index;
            if (arguments.size() != callee.count) { // through a function pointer with another signature
                pass(to, {});
            } else if (const Inst& inst = caller[arguments[index]]; inst.op == Op::Param && own.count != 0) {
                const bool is_not_null = inst.type == Type::Ref && (inst.flags & kNotNull);
                parameters_[own.first + inst.number].passed_on.push_back({to, is_not_null});
            } else {
                pass(to, ValueFacts::of(caller, arguments[index]));
            }
        }
    }

    void pass(uint32_t to, const ValueFacts& facts) {
        if (!std::exchange(parameters_[to].is_passed, true))
            result_.facts_[to] = facts;
        else if (!result_.facts_[to].merge(facts))
            return;
        weakened_.push_back(to);
    }

    ArgumentFacts& result_;
    std::vector<Parameter> parameters_;
    llvm::SmallVector<uint32_t, 0> weakened_;
};

ArgumentFacts::ArgumentFacts(llvm::ArrayRef<const Function*> bodies,
                             const llvm::DenseSet<const MethodDesc*>& called_unseen) {
    uint32_t count = 0;
    for (const Function* body : bodies) {
        if (called_unseen.contains(body->method)) continue;
        spans_[body->method] = {count, uint32_t(body->parameters.size())};
        count += body->parameters.size();
    }
    facts_.resize(count);
    Solver solver(*this);
    for (const Function* body : bodies) solver.add_calls_of(*body);
    solver.finish();
}

llvm::ArrayRef<ValueFacts> ArgumentFacts::of(const MethodDesc* method) const {
    const Span span = spans_.lookup(method);
    return llvm::ArrayRef(facts_).slice(span.first, span.count);
}

} // namespace aotc
