// To the optimizer a tail call is an ordinary one, whose results find their way to a Return. Here that way is cut: the
// call ends its block, with a Return that has no operands and gives no code of its own.
#include "backend/codegen/stages.h"
#include "backend/codegen/target.h"
#include "frontend/types/assembly.h"
#include "frontend/types/method_desc.h"
#include "opt/analysis/loop_shape.h"
#include "opt/ir/builder.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {
namespace {

void end_block_at(Function& function, Value call) {
    const Block block = function[call].block;
    auto& insts = function[block].insts;
    function[call].flags |= kTail;
    function.remove_successors(block);
    for (const Value value : llvm::make_range(llvm::find(insts, call) + 1, insts.end())) function.remove(value);
    Builder(function, block).append({.op = Op::Return});
}

// A method that must not be inlined expects to be seen in stack traces, and so does Main.
bool may_vanish(const Function& function) {
    const MethodDesc* method = function.method;
    return method && !function.is_debuggable && !function.called_from_native && !method->is_no_inlining() &&
           !method->is_no_optimization() && !method->is_static_constructor() &&
           (!method->assembly() || method->assembly()->entry_point() != method);
}

// Whether a callee may be given an address in the frame, or rely on what it pins.
bool shares_frame(const Function& function, Value value) {
    const auto is_slot = [&](Value operand) { return function[operand].op == Op::SlotAddress; };
    return function[value].op == Op::StackAlloc || llvm::any_of(function.operands(value), is_slot);
}

// The managed call that ends the block, if all that follows is to return its results in their order.
Value final_call(const Function& function, Block block) {
    const llvm::ArrayRef<Value> insts = function[block].insts;
    Value leave = insts.back();
    Block exit = block;
    if (function[leave].op == Op::Jump) {
        exit = function[block].successors[0].to;
        leave = *llvm::find_if(function[exit].insts, [&](Value value) { return function[value].op != Op::Phi; });
    }
    if (function[leave].op != Op::Return || function[block].region != Region::None) return Value::None;

    size_t end = insts.size() - 1;
    while (end > 0 && function[insts[end - 1]].op == Op::Result) --end;
    if (end == 0) return Value::None;
    const Value call = insts[end - 1];
    if (function[call].op != Op::Call && function[call].op != Op::CallIndirect) return Value::None;

    std::array<int64_t, kClasses> places{};
    for (Value result : function.operands(leave)) {
        if (exit != block && function[result].op == Op::Phi && function[result].block == exit)
            result = function.operand(result, function.predecessor_index(exit, block));
        const Inst& inst = function[result];
        const int64_t place = places[class_of(inst.type)]++;
        const bool is_in_place =
            result == call ? place == 0
                           : inst.op == Op::Result && function.operand(result, 0) == call && inst.number == place;
        if (!is_in_place) return Value::None;
    }
    return call;
}

bool has_register_arguments(const Function& function, const Target& target, Value call) {
    const llvm::ArrayRef<Value> arguments = function.operands(call).drop_back(function[call].op == Op::CallIndirect);
    return target.plan_call_with(function, arguments).is_all_in_registers();
}

} // namespace

bool end_blocks_at_tail_calls(Function& function) {
    bool has_any = false;
    for (uint32_t index = 1; index < function.block_limit(); ++index) {
        const auto& insts = function[Block(index)].insts;
        const auto* call = llvm::find_if(
            insts, [&](Value value) { return is_call(function[value].op) && (function[value].flags & kTail); });
        if (call == insts.end()) continue;
        end_block_at(function, *call);
        has_any = true;
    }
    return has_any;
}

// A chain of these is no longer than the stack would have been deep, so it need not be interruptible. Where the return
// address lies in a register, the runtime could not stop such a method at all.
void end_blocks_at_final_calls(MachineFunction& machine) {
    Function& function = machine.ir;
    if (machine.target.registers.link != kNoReg || machine.frame.has_tail_calls) return;
    const std::vector<Block> blocks = function.reverse_post_order();
    llvm::SmallVector<Value, 4> calls;
    for (const Block block : blocks) {
        const Value call = final_call(function, block);
        // Endless recursion should still overflow the stack.
        if (call != Value::None && function[call].subject != function.method &&
            has_register_arguments(function, machine.target, call))
            calls.push_back(call);
    }
    if (calls.empty() || !may_vanish(function)) return;

    size_t returning_calls = 0;
    for (const Block block : blocks) {
        for (const Value value : function[block].insts) {
            if (shares_frame(function, value)) return;
            returning_calls += is_call(function[value].op) && !is_dead_end(function, block);
        }
    }
    // Each has an epilogue of its own, unless the method is left with no frame.
    if (returning_calls > calls.size()) {
        if (!machine.least_hot) return;
        const BlockWeights weights = block_weights(function);
        llvm::erase_if(calls, [&](Value call) { return !machine.is_hot(weights[function[call].block]); });
    }
    for (const Value call : calls) end_block_at(function, call);
}

} // namespace aotc::mir
