#include "opt/statics/interpreter.h"

#include "frontend/runtime/dispatch.h"
#include "frontend/runtime/object_layout.h"
#include "frontend/runtime/runtime.h"
#include "frontend/types/type_system.h"
#include "opt/ir/evaluate.h"
#include "opt/ir/known.h"
#include "opt/program/dispatch_tables.h"
#include "opt/statics/builtins.h"
#include "opt/statics/vector_ops.h"

#include <llvm/Support/SaveAndRestore.h>

namespace aotc::statics {
namespace {

constexpr uint32_t kMostSteps = 100'000;
constexpr uint32_t kDeepestCall = 40;

using Results = llvm::SmallVector<Datum, 2>;

Datum number(int64_t bits) { return {.bits = bits}; }

const Symbol* symbol_at(Datum address) { return address.base && address.bits == 0 ? address.base->symbol : nullptr; }

// Counting must not change which constructors run, or the profile would be of another program.
bool is_counter(Datum address) {
    return address.base && address.base->symbol && address.base->symbol->kind == SymbolKind::Counters;
}

bool are_equal(Datum a, Datum b) {
    if (a.is_null() || b.is_null()) return false;
    if (a.base && b.base && a.base->kind != Storage::Kind::Symbol && b.base->kind != Storage::Kind::Symbol)
        return false;
    const Symbol* x = symbol_at(a);
    const Symbol* y = symbol_at(b);
    if (!x || !y || !x->is_method_table() || !y->is_method_table()) decline("compares addresses");
    return x->type == y->type;
}

// Of which one at least is a pointer.
Datum compute_with_addresses(const Inst& inst, Datum a, Datum b) {
    switch (inst.op) {
    case Op::Expose: return a;
    case Op::Add: return a.base ? a + b.number() : b + a.bits;
    case Op::Sub: return a.base == b.base ? number(a.bits - b.bits) : a + int64_t(-uint64_t(b.number()));
    case Op::Compare:
        if (a.base == b.base && a.bits >= 0 && b.bits >= 0) return number(evaluate(inst, Type::I64, a.bits, b.bits));
        if (a.is_null() || b.is_null()) return number(evaluate(inst, Type::I64, !a.is_null(), !b.is_null()));
        if (inst.condition() > Condition::Ne || a.base == b.base) break;
        return number(are_equal(a, b) == (inst.condition() == Condition::Eq));
    default: break;
    }
    decline("computes with an address");
}

bool is_instance(Datum object, const TypeDesc* type) {
    const std::optional<bool> known = decide_cast(object.object().type, type);
    if (!known) decline("asks an object for its interfaces");
    return *known;
}

void expect(bool passes) {
    if (!passes) decline("throws");
}

} // namespace

class Interpreter::Frame {
public:
    Frame(Interpreter& run, const Function& function, llvm::ArrayRef<Datum> arguments)
        : run_(run), environment_(run.environment_), arena_(run.arena_), symbols_(run.runtime_.symbols),
          function_(function), arguments_(arguments), values_(function.value_limit()), slots_(function.slots.size()) {}

    // Until it returns, or is about to store to `last_field`.
    Results run(Block block, const FieldDesc* last_field) {
        while (true) {
            run_.steps_ += function_[block].insts.size();
            if (run_.steps_ > kMostSteps) decline("takes too long");
            for (const Value value : llvm::ArrayRef(function_[block].insts).drop_back()) {
                const Inst& inst = function_[value];
                if (last_field && inst.op == Op::Store && inst.field() == last_field) return {operand(value, 1)};
                if (inst.op != Op::Phi) values_[index_of(value)] = execute(value);
            }
            const Value last = function_.terminator(block);
            if (function_[last].op == Op::Return) {
                if (last_field) decline("returns first");
                return operands(last);
            }
            const Block next = function_[block].successors[chosen_edge(last)].to;
            set_phis(block, next);
            block = next;
        }
    }

private:
    Datum operand(Value user, size_t index) {
        const Value value = function_.operands(user)[index];
        std::optional<Datum>& known = values_[index_of(value)];
        if (!known) known = floating(value);
        return *known;
    }

    llvm::SmallVector<Datum, 8> operands(Value user) {
        llvm::SmallVector<Datum, 8> all;
        for (size_t index = 0; index < function_.operands(user).size(); ++index) all.push_back(operand(user, index));
        return all;
    }

    Datum floating(Value value) {
        const Inst& inst = function_[value];
        if (inst.has(effect::Floats) && is_vector(inst.type)) return make_vector(arena_, function_, value);
        switch (inst.op) {
        case Op::Const: return number(inst.number);
        case Op::Address:
            if (inst.symbol()->kind != SymbolKind::PlainStatics) return address(inst.symbol()) + inst.number;
            return {environment_.statics(inst.symbol()->type, StaticArea::Plain), inst.number};
        case Op::SlotAddress: {
            Storage*& slot = slots_[index_of(inst.slot())];
            if (!slot) slot = arena_.allocate(Storage::Kind::Temporary, function_.slots[index_of(inst.slot())].size);
            return {slot, inst.slot_offset()};
        }
        default: decline("uses a value from earlier in its method");
        }
    }

    Datum address(const Symbol* symbol) { return {environment_.storage_of(symbol)}; }

    size_t chosen_edge(Value terminator) {
        const Inst& inst = function_[terminator];
        if (inst.op == Op::Branch) return operand(terminator, 0).is_null();
        if (inst.op == Op::Switch) {
            const SwitchTable& table = function_.switch_tables[inst.number];
            const auto index = uint32_t(operand(terminator, 0).number());
            return index < table.cases.size() ? table.cases[index] : table.otherwise;
        }
        expect(inst.op == Op::Jump || inst.op == Op::EnterTry);
        return 0;
    }

    void set_phis(Block from, Block to) {
        const llvm::SmallVector<Value, 8> phis = function_.phis(to);
        llvm::SmallVector<Datum, 8> incoming;
        for (const Value phi : phis) incoming.push_back(operand(phi, function_.predecessor_index(to, from)));
        for (const auto [phi, datum] : llvm::zip_equal(phis, incoming)) values_[index_of(phi)] = datum;
    }

    Datum execute(Value value) {
        const Inst& inst = function_[value];
        if (is_call(inst.op)) return call(value);
        if (is_vector_op(inst.op)) return compute_vector(arena_, function_, value, operands(value));
        if (inst.op == Op::Result) return further_result(inst);
        const size_t count = function_.operands(value).size();
        const Datum a = count > 0 ? operand(value, 0) : Datum();
        const Datum b = count > 1 ? operand(value, 1) : Datum();
        if (can_evaluate(inst.op)) {
            if (a.base || b.base) return compute_with_addresses(inst, a, b);
            return number(evaluate(inst, function_[function_.operand(value, 0)].type, a.bits, b.bits));
        }
        switch (inst.op) {
        case Op::Param: return arguments_[inst.number];
        case Op::Select: return operand(value, a.is_null() ? 2 : 1);
        case Op::Load: return read(a + inst.number, inst.access());
        case Op::Exchange:
        case Op::ExchangeAdd:
        case Op::CompareExchange: return exchange(value, a, b);
        case Op::StackAlloc: return {arena_.allocate(Storage::Kind::Temporary, a.number())};
        case Op::VirtualTarget: return address(entry_for_object(symbols_, virtual_target(a, inst.method())));
        case Op::New: return {arena_.new_object(inst.type_desc())};
        case Op::NewArray: return {arena_.new_array(inst.type_desc(), a.number())};
        case Op::IsInstance: return number(!a.is_null() && is_instance(a, inst.type_desc()));
        case Op::TypeObject: return address(symbols_.get(SymbolKind::RuntimeType, type_at(a)));
        case Op::GcStatics: return {environment_.statics(inst.type_desc(), StaticArea::Gc)};
        default: perform(inst, a, b); return {};
        }
    }

    // An op without a value.
    void perform(const Inst& inst, Datum a, Datum b) {
        switch (inst.op) {
        case Op::Store:
            if (is_counter(a)) return;
            if (is_vector(type_of(inst.access()))) return move_bytes(a + inst.number, b, size_of(inst.access()));
            return store(a + inst.number, inst.access(), b);
        case Op::Copy: return move_bytes(a, b, inst.type_desc()->size());
        case Op::Zero: return fill_bytes(a, 0, inst.type_desc()->size());
        case Op::CheckNull: return expect(!a.is_null());
        case Op::CheckBounds: return expect(uint64_t(a.number()) < uint64_t(b.number()));
        case Op::ThrowIf: return expect(a.is_null());
        case Op::CheckCast: return expect(a.is_null() || is_instance(a, inst.type_desc()));
        case Op::CheckArrayStore:
            return expect(b.is_null() || (a.object().type->is_array() && is_instance(b, a.object().type->element())));
        case Op::InitClass: return environment_.initialize(inst.type_desc());
        case Op::Fence:
        case Op::KeepAlive:
        case Op::Poll:
        case Op::Count: return;
        default: decline("needs " + std::string(info(inst.op).name));
        }
    }

    Datum read(Datum from, Access access) {
        if (is_counter(from)) return number(INT32_MAX); // a countdown that is far from its end
        if (is_vector(type_of(access))) {
            const Datum vector{arena_.allocate(Storage::Kind::Temporary, size_of(access))};
            move_bytes(vector, from, size_of(access));
            return vector;
        }
        if (from.base && from.base->kind == Storage::Kind::Object && from.bits < layout::kFirstField) {
            if (from.bits != layout::kMethodTable || access != Access::I64) decline("reads an object's header");
            return address(symbols_.get(SymbolKind::Constructible, from.base->type));
        }
        if (const Symbol* table = symbol_at({from.base}); table && table->is_method_table())
            if (from.bits == layout::kRelatedType && access == Access::I64 && table->type->is_array())
                return address(symbols_.get(SymbolKind::MethodTable, table->type->element()));
        return load(from, access);
    }

    Datum exchange(Value value, Datum place, Datum given) {
        const Inst& inst = function_[value];
        const Datum old = load(place, inst.access());
        if (inst.op == Op::ExchangeAdd) given = old + given.number();
        if (inst.op != Op::CompareExchange || old.number() == extend_bits(inst.access(), operand(value, 2).number()))
            store(place, inst.access(), given);
        return old;
    }

    const MethodDesc* virtual_target(Datum object, const MethodDesc* slot) const {
        const MethodDesc* target = dispatch_target(run_.runtime_, object.object().type, slot);
        if (!target) decline("calls a method that the object lacks");
        return target;
    }

    Datum call(Value value) {
        const Inst& inst = function_[value];
        llvm::SmallVector<Datum, 8> arguments = operands(value);
        const MethodDesc* callee = inst.method();
        if (inst.op == Op::CallVirtual) {
            callee = virtual_target(arguments[0], callee);
            if (callee->owner()->is_value_type()) arguments[0].bits += layout::kFirstField;
        } else if (inst.op != Op::Call) {
            const Symbol* code = symbol_at(arguments.pop_back_val());
            if (inst.op == Op::CallNative || !code || !code->method || code->kind == SymbolKind::MethodHandle)
                decline("calls " + (code ? code->name() : "an unknown address"));
            callee = code->method;
            if (code->kind == SymbolKind::UnboxingStub) arguments[0].bits += layout::kFirstField;
        }
        last_callee_ = callee;
        last_results_ = run_.call(callee, arguments);
        if (last_results_.empty() != (inst.type == Type::Void)) decline("calls a method by another signature");
        return last_results_.empty() ? Datum() : last_results_[0];
    }

    Datum further_result(const Inst& inst) {
        int64_t place = 0;
        for (const auto [type, result] : llvm::zip(environment_.body_of(last_callee_).results, last_results_))
            if (uses_float_register(type) == uses_float_register(inst.type) && place++ == inst.number) return result;
        decline("calls a method by another signature");
    }

    Interpreter& run_;
    Environment& environment_;
    Arena& arena_;
    SymbolTable& symbols_;
    const Function& function_;
    llvm::ArrayRef<Datum> arguments_;
    std::vector<std::optional<Datum>> values_;
    llvm::SmallVector<Storage*, 4> slots_;
    const MethodDesc* last_callee_ = nullptr;
    Results last_results_;
};

Results Interpreter::call(const MethodDesc* method, llvm::ArrayRef<Datum> arguments) {
    if (const std::optional<Datum> result = call_builtin(arena_, method, arguments))
        return Results(!method->signature().result->is_void(), *result);
    const Function& body = environment_.body_of(method);
    if (body.parameters.size() != arguments.size()) decline("calls a method by another signature");
    if (depth_ == kDeepestCall) decline("recurses too deeply");
    const llvm::SaveAndRestore nested(depth_, depth_ + 1);
    const MethodDesc* caller = std::exchange(innermost_, method);
    Results results = Frame(*this, body, arguments).run(Function::kEntry, nullptr);
    innermost_ = caller;
    return results;
}

Datum Interpreter::run_until_store(const Function& function, Block start, const FieldDesc* field) {
    if (!function.phis(start).empty()) decline("uses a value from earlier in its method");
    return Frame(*this, function, {}).run(start, field)[0];
}

} // namespace aotc::statics
