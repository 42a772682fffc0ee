#include "opt/import/tail_calls.h"

#include "frontend/il/supplied/relay.h"
#include "frontend/runtime/object_layout.h"
#include "opt/import/calls.h"

namespace aotc::import {
namespace {

const TypeDesc* erased(const TypeDesc* type) {
    const std::optional<Access> access = type->is_void() ? std::nullopt : scalar_access(type);
    return access ? storage_type(type->system(), *access) : type;
}

// A struct that goes by address is a copy in the caller's frame.
bool fits_in_registers(const CallShape& shape, const TargetFacts& target) {
    size_t floats = 0;
    for (const CallShape::Argument argument : shape.arguments) {
        if (argument.role == CallShape::Argument::Role::Address) return false;
        floats += uses_float_register(argument.type);
    }
    return floats <= target.float_arguments && shape.arguments.size() - floats <= target.integer_arguments &&
           shape.arguments.size() <= target.register_arguments;
}

// A chain of tail calls ends at a method that makes none.
bool ends_chain(const MethodDesc* callee) {
    try {
        return !il::makes_tail_calls(callee);
    } catch (const InputError&) {
        return true; // it is reported when the callee itself is imported
    }
}

Operand jump(Emitter& e, const Frame& frame, Inst inst, const CallShape& shape, llvm::ArrayRef<Operand> arguments,
             Value code = Value::None) {
    inst.flags |= kTail;
    return emit_call(e, inst, shape, arguments, code, frame.result_buffer());
}

Value code_of(Emitter& e, const Inst& call, llvm::ArrayRef<Operand> arguments) {
    if (call.op == Op::Call) return e.address(SymbolKind::Method, call.method());
    return e.emit({.op = Op::VirtualTarget, .type = Type::I64, .subject = call.subject}, e.scalar(arguments[0]));
}

Operand relay(Emitter& e, Frame& frame, const CallShape& shape, Operands arguments, Value code) {
    constexpr float kFirstOfChain = 0.5F;
    Signature signature = {.result = erased(shape.result.type)};
    for (const CallShape::Passing& parameter : shape.parameters) signature.parameters.push_back(erased(parameter.type));
    const il::Relay relay = il::relay_for(signature);
    const Value thread =
        e.emit({.op = Op::ThreadLocal, .type = Type::I64, .subject = e.runtime.symbols.get(SymbolKind::ThreadStatics)});
    arguments.append({code, e.offset(thread, layout::kRelayCell)});

    const Value buffer = e.scalar(call(e, relay.stash, arguments));
    e.when(e.compare(Condition::Eq, buffer, e.i64(0)), kFirstOfChain, [&] {
        frame.leave(call(e, relay.start, arguments));
        e.block = e.new_block();
    });
    return jump(e, frame, {.op = Op::Call, .subject = relay.run}, managed_shape(relay.run, e.runtime.target),
                {buffer, e.i32(false)});
}

} // namespace

std::optional<Operand> make_tail_call(Emitter& e, Frame& frame, Inst inst, const CallShape& shape,
                                      llvm::ArrayRef<Operand> arguments, Value code) {
    if (e.function.called_from_native || erased(shape.result.type) != erased(frame.result_type()) ||
        (inst.op == Op::Call && ends_chain(inst.method())))
        return std::nullopt;
    if (fits_in_registers(shape, e.runtime.target)) return jump(e, frame, inst, shape, arguments, code);
    if (e.function.method->is_synthetic()) return std::nullopt; // thunks serve all callers, and a relay is slow
    return relay(e, frame, shape, Operands(arguments), code == Value::None ? code_of(e, inst, arguments) : code);
}

} // namespace aotc::import
