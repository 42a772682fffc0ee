#include "opt/program/borrowing.h"

#include "opt/ir/function.h"
#include "opt/program/reachable.h"
#include "opt/program/workers.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

// Some of a method's parameters may be, or lead to, an argument of a call.
struct Passing {
    const Inst* call;
    uint32_t argument;
    uint32_t parameters;
};

struct Reading {
    AddressUses uses;
    std::vector<Passing> passed;
};

// Besides ByRefs, large structs and their results go by address.
uint32_t address_parameters(const Function& function) {
    uint32_t found = 0;
    for (size_t index = 0; index < std::min(function.parameters.size(), AddressUses::kMostArguments); ++index) {
        const Inst& inst = function[function[Function::kEntry].insts[index]];
        if (inst.type == Type::ByRef || (inst.type == Type::I64 && (inst.flags & kNotNull))) found |= 1U << index;
    }
    return found;
}

bool derives_address(Op op) { return llvm::is_contained({Op::Add, Op::Sub, Op::Phi, Op::Select, Op::Expose}, op); }

SideTable<Value, uint32_t> find_origins(const Function& function, uint32_t parameters) {
    SideTable<Value, uint32_t> origins(function.value_limit());
    for (size_t index = 0; index < std::min(function.parameters.size(), AddressUses::kMostArguments); ++index)
        origins[function[Function::kEntry].insts[index]] = parameters & 1U << index;
    for (bool is_settled = false; !std::exchange(is_settled, true);) {
        for (uint32_t index = 1; index < function.value_limit(); ++index) {
            if (!derives_address(function[Value(index)].op)) continue;
            uint32_t sum = 0;
            for (const Value operand : function.operands(Value(index))) sum |= origins[operand];
            is_settled &= std::exchange(origins[Value(index)], sum) == sum;
        }
    }
    return origins;
}

Reading read(const Function& function) {
    const uint32_t parameters = address_parameters(function);
    if (parameters == 0) return {};
    const SideTable<Value, uint32_t> origins = find_origins(function, parameters);
    Reading reading{{.kept = ~parameters, .written = 0}};
    for (uint32_t index = 1; index < function.value_limit(); ++index) {
        const Inst& inst = function[Value(index)];
        if (derives_address(inst.op) || llvm::is_contained({Op::Load, Op::CheckNull, Op::Compare}, inst.op)) continue;
        const bool is_access = llvm::is_contained({Op::Store, Op::Copy, Op::Zero}, inst.op);
        for (const auto [position, operand] : llvm::enumerate(function.operands(Value(index)))) {
            if (origins[operand] == 0) continue;
            if (inst.op == Op::Call || inst.op == Op::CallVirtual)
                reading.passed.push_back({&inst, uint32_t(position), origins[operand]});
            else if (is_access && position == 0)
                reading.uses.written |= origins[operand];
            else if (inst.op != Op::Copy)
                reading.uses.kept |= origins[operand];
        }
    }
    return reading;
}

} // namespace

// The uses only grow, and chains of calls that pass an address on are short, so a few sweeps settle them.
Borrowing::Borrowing(llvm::ArrayRef<Function*> bodies, const Reachable& discovered, Workers& workers) {
    std::vector<Reading> readings(bodies.size());
    workers.for_each(bodies.size(), [&](size_t index) { readings[index] = read(*bodies[index]); });
    const auto direct = [](const MethodDesc* method) { return Callee(method, unsigned(Op::Call)); };
    for (const auto [body, reading] : llvm::zip_equal(bodies, readings))
        if (reading.uses != AddressUses()) callees_[direct(body->method)] = reading.uses;
    std::vector<const CalledSlot*> slots;
    for (const CalledSlot& called : discovered.slots)
        if (!called.is_open && !called.receivers.empty() && callees_.contains(direct(called.receivers[0].target)))
            slots.push_back(&called);

    for (bool is_settled = false; !std::exchange(is_settled, true);) {
        for (const CalledSlot* called : slots) {
            AddressUses sum{0, 0};
            for (const Receiver& receiver : called->receivers) {
                const AddressUses uses = callees_.lookup(direct(receiver.target));
                sum = {sum.kept | uses.kept, sum.written | uses.written};
            }
            callees_[{called->slot, unsigned(Op::CallVirtual)}] = sum;
        }
        for (const auto [body, reading] : llvm::reverse(llvm::zip_equal(bodies, readings))) {
            const AddressUses before = reading.uses;
            for (const auto [call, argument, parameters] : reading.passed) {
                const AddressUses uses = of(*call);
                if (uses.keeps(argument)) reading.uses.kept |= parameters;
                if (uses.writes(argument)) reading.uses.written |= parameters;
            }
            if (reading.uses == before) continue;
            callees_[direct(body->method)] = reading.uses;
            is_settled = false;
        }
    }
}

AddressUses Borrowing::of(const Inst& call) const {
    return is_call(call.op) ? callees_.lookup({call.method(), unsigned(call.op)}) : AddressUses();
}

} // namespace aotc
