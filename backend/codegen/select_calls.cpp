// Selects calls, entries and returns, from the target's call plans and the runtime's rules for transitions.
#include "backend/codegen/selector.h"
#include "backend/codegen/target.h"
#include "frontend/errors.h"
#include "frontend/runtime/runtime.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {
namespace {

Reg result_register(const Target& target, Type type, size_t place) {
    const auto registers = target.registers.results[class_of(type)];
    require(place < registers.size(), "more results than the target has registers for");
    return registers[place];
}

} // namespace

void Selector::select_entry() {
    const CallPlan plan = function.target.plan_call(ir.parameters);
    InstrBuilder enter = emit(Opcode::Enter);
    for (const Value value : ir[Function::kEntry].insts) {
        if (ir[value].op != Op::Param || !facts_[value].is_needed) continue;
        const CallPlan::Argument place = plan.arguments[ir[value].number];
        const VReg vreg = result(value);
        enter.fixed_def(vreg, place.reg);
        if (place.reg != kNoReg) continue;
        enter.instr.operands.back().demand = Operand::Demand::Home;
        function[vreg].home = function.add_spill(ir[value].type, place.offset);
    }
    if (const auto frame = function.frame.reverse_transition)
        call_runtime("RhpReversePInvoke", ir.slot_address(*frame), 0);
}

void Selector::select_handler_entry(Value value) {
    require(position_ == 0, "a handler does not start with its entry");
    function.regions[index_of(function.blocks[block_].region)].caught = ir[value].type_desc();
    InstrBuilder enter = emit(Opcode::Enter);
    if (ir[value].type != Type::Void)
        enter.fixed_def(result(value), function.target.plan_call(Type::Ref).arguments[0].reg);
}

void Selector::select_return(llvm::ArrayRef<Value> values) {
    if (!earlier().empty() && (ir[earlier().back()].flags & kTail)) return;
    if (const auto frame = function.frame.reverse_transition; frame && ir[current_].op == Op::Return)
        call_runtime("RhpReversePInvokeReturn", ir.slot_address(*frame), 0);
    InstrBuilder leave = emit(Opcode::Return);
    std::array<size_t, kClasses> places{};
    for (const Value value : values) {
        const Type type = ir[value].type;
        leave.fixed_use(use_once(value), result_register(function.target, type, places[class_of(type)]++));
    }
}

InstrBuilder Selector::begin_call(llvm::ArrayRef<Value> arguments, uint16_t flags) {
    const CallPlan plan = function.target.plan_call_with(ir, arguments);
    function.frame.outgoing = std::max(function.frame.outgoing, plan.stack_size);

    for (const auto [argument, place] : llvm::zip(arguments, plan.arguments))
        if (place.reg == kNoReg) emit(Opcode::StoreArgument).use(use_once(argument)).immediate(place.offset);
    InstrBuilder call = emit(Opcode::Call).flag(flags).clobbers(function.target.registers.caller_saved());
    for (const auto [argument, place] : llvm::zip(arguments, plan.arguments))
        if (place.reg != kNoReg) call.fixed_use(use_once(argument), place.reg);
    return call;
}

void Selector::call_runtime(std::string_view name, llvm::ArrayRef<Value> arguments, uint16_t flags) {
    begin_call(arguments, flags).direct(external(name));
}

void Selector::define_results(InstrBuilder call, Value value) {
    const auto define = [&](Value defined, size_t place) {
        if (facts_[defined].vreg != VReg::None)
            call.fixed_def(result(defined), result_register(function.target, ir[defined].type, place));
    };
    define(value, 0);
    for (const Value next : later()) {
        if (ir[next].op != Op::Result) break;
        define(next, ir[next].number);
    }
}

// The collector finds the callers' references only where the prologue saved them, so it saves all integer registers.
Value Selector::transition_frame() {
    constexpr uint32_t kSize = 8 * kPointerSize;
    if (!transition_frame_) transition_frame_ = ir.add_slot({kSize, kPointerSize});
    function.frame.has_transitions = true;
    function.frame.saved = function.target.registers.callee_saved & function.target.registers.allocatable[0];
    return ir.slot_address(*transition_frame_);
}

// A return that leaves arguments in the registers instead of results, and jumps.
void Selector::select_tail_call(Value value) {
    const Inst& inst = ir[value];
    const llvm::ArrayRef<Value> operands = ir.operands(value);
    const llvm::ArrayRef<Value> arguments = inst.op == Op::Call ? operands : operands.drop_back();
    require(!function.frame.reverse_transition && ir[inst.block].region == Region::None,
            "a tail call cannot leave this frame");

    const RegisterFile& registers = function.target.registers;
    RegSet spare = registers.caller_saved() & registers.allocatable[0] & ~bit(registers.link);
    InstrBuilder leave = emit(Opcode::Return).flag(kTailCall);
    const CallPlan plan = function.target.plan_call_with(ir, arguments);
    for (const auto [argument, place] : llvm::zip(arguments, plan.arguments)) {
        require(place.reg != kNoReg, "a tail call has an argument on the stack");
        leave.fixed_use(use_once(argument), place.reg);
        spare &= ~bit(place.reg);
    }
    if (inst.op == Op::Call)
        leave.direct(ir.runtime->symbols.get(SymbolKind::Method, inst.method()));
    else
        leave.fixed_use(use_once(operands.back()), first_of(spare));
}

void Selector::select_call(Value value) {
    const Inst& inst = ir[value];
    if (inst.flags & kTail) return select_tail_call(value);
    const bool is_native = inst.op == Op::CallNative;
    const bool has_transition = is_native && (inst.flags & kTransition);
    const llvm::ArrayRef<Value> operands = ir.operands(value);
    const llvm::ArrayRef<Value> arguments = inst.op == Op::Call ? operands : operands.drop_back();

    // The runtime stops a callee by replacing its return address, which it cannot do while that is in a register.
    uint16_t flags = function.target.registers.link == kNoReg ? kSafepoint | kStopsThread : kSafepoint;
    if (is_native) flags = has_transition ? kEvictsReferences : (inst.flags & kPure) ? 0 : kSafepoint;
    if (!has_transition && ir[later().front()].op == Op::Unreachable) flags |= kNeverReturns;

    if (has_transition) call_runtime("RhpPInvoke", transition_frame(), kSafepoint | kStopsThread | kEvictsReferences);
    InstrBuilder call = begin_call(arguments, flags);
    if (is_native) function.target.complete_native_call(*this, call);
    if (inst.op == Op::Call)
        call.direct(ir.runtime->symbols.get(SymbolKind::Method, inst.method()));
    else if (const Inst& code = ir[operands.back()]; code.op == Op::Address && code.number == 0)
        call.direct(code.symbol());
    else if (has_transition)
        call.use(use_once(operands.back()));
    else
        function.target.select_callee(*this, call, operands.back());
    define_results(call, value);
    if (!has_transition) return;

    // The roots at RhpPInvoke's return address stand until here, so their slots must not be reused before.
    call_runtime("RhpPInvokeReturn", transition_frame(), kSafepoint | kEvictsReferences);
    for (const Value argument : arguments)
        if (const VReg vreg = use_once(argument); is_gc(function[vreg].type)) emit(Opcode::KeepAlive).anywhere(vreg);
}

} // namespace aotc::mir
