#include "backend/codegen/selector.h"

#include "backend/codegen/stages.h"
#include "backend/codegen/target.h"
#include "frontend/errors.h"
#include "frontend/runtime/runtime.h"
#include "opt/analysis/frequency.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc::mir {
namespace {

constexpr uint16_t kChangesMemory = effect::Writes | effect::Orders | effect::Observable;
constexpr uint16_t kMustRun = kChangesMemory | effect::Throws | effect::Terminates;

// An access this close to null faults, and the runtime makes that a NullReferenceException.
constexpr int64_t kNullPage = 2048;

// A pointer without the constant that has been added to it, and that constant.
std::pair<Value, uint64_t> split_offset(const Function& ir, Value pointer) {
    const auto bytes = ir[pointer].op == Op::Add ? ir.constant_bits(ir.operand(pointer, 1)) : std::nullopt;
    return {bytes ? ir.operand(pointer, 0) : pointer, bytes.value_or(0)};
}

// Whether the Load or Store would fault if the pointer were null.
bool faults_without(const Function& ir, Value access, Value pointer) {
    const auto [base, offset] = split_offset(ir, ir.operand(access, 0));
    const uint64_t from_base = offset + ir[access].number;
    if (base == pointer) return from_base < kNullPage;
    const auto [checked_base, checked_offset] = split_offset(ir, pointer);
    return base == checked_base && from_base - checked_offset < kNullPage;
}

Helper throw_helper(Fault fault) {
    constexpr Helper kHelpers[] = {Helper::ThrowNullReference, Helper::ThrowIndexOutOfRange, Helper::ThrowOverflow,
                                   Helper::ThrowDivideByZero, Helper::ThrowArrayTypeMismatch};
    return kHelpers[uint8_t(fault)];
}

} // namespace

void select_instructions(MachineFunction& function) { Selector(function).run(); }

InstrBuilder InstrBuilder::memory(const MemoryOperand& memory) {
    instr.memory_at = int8_t(instr.operands.size());
    instr.address = memory.address;
    if (memory.base != VReg::None) add({memory.base, Role::Base});
    if (memory.index != VReg::None) add({memory.index, Role::Index});
    return *this;
}

Selector::Selector(MachineFunction& function)
    : function(function), ir(function.ir), graph_(copy_flow_graph(function)), facts_(ir.value_limit()),
      loop_of_(ir.block_limit()) {
    for (const auto [id, block] : llvm::enumerate(graph_.ir_blocks)) loop_of_[block] = function.blocks[id].loop;
    function.vregs.reserve(ir.value_limit());
}

void Selector::run() {
    if (ir.called_from_native) function.frame.reverse_transition = ir.add_slot({2 * kPointerSize, kPointerSize});
    count_uses();
    find_dirty_phis();
    for (block_ = 0; block_ < function.ir_block_count; ++block_) select_phis();
    for (block_ = function.ir_block_count; block_-- > 0;) select_block();

    Frame& frame = function.frame;
    frame.has_frame_pointer =
        ir.is_debuggable || frame.has_stack_alloc ||
        llvm::any_of(function.regions, [](const MachineRegion& region) { return !region.handlers.empty(); });
}

void Selector::count_uses() {
    llvm::SmallVector<Value, 64> pending;
    for (const Block block : graph_.ir_blocks) {
        for (const Value value : ir[block].insts) {
            if (!ir[value].has(kMustRun)) continue;
            facts_[value].is_live = facts_[value].is_needed = true;
            pending.push_back(value);
        }
    }
    while (!pending.empty()) {
        for (const Value operand : ir.operands(pending.pop_back_val())) {
            ++facts_[operand].uses;
            if (!std::exchange(facts_[operand].is_live, true)) pending.push_back(operand);
        }
    }
}

bool Selector::is_zero_extended(Value value) const {
    const Op op = ir[value].op;
    if (op == Op::Phi) return !facts_[value].has_dirty_half;
    return !is_call(op) && op != Op::Result && op != Op::Param && op != Op::Narrow && op != Op::CompareExchange;
}

void Selector::find_dirty_phis() {
    llvm::SmallVector<Value, 32> phis;
    for (const Block block : graph_.ir_blocks)
        for (const Value phi : ir.phis(block))
            if (ir[phi].type == Type::I32 && facts_[phi].is_live) phis.push_back(phi);
    for (bool changed = true; std::exchange(changed, false);) {
        for (const Value phi : phis) {
            if (facts_[phi].has_dirty_half) continue;
            if (llvm::all_of(ir.operands(phi), [&](Value input) { return is_zero_extended(input); })) continue;
            facts_[phi].has_dirty_half = changed = true;
        }
    }
}

// Lets the next access through a pointer be its null check. Null checks may change order among themselves, as they all
// throw the same, but nothing else that can be seen, or that relies on the check, may come first.
void Selector::fold_null_checks(Block block) {
    llvm::SmallVector<Value, 4> waiting;
    for (const Value value : ir[block].insts) {
        const Inst& inst = ir[value];
        if (!facts_[value].is_live) continue;
        if (inst.op == Op::CheckNull) {
            waiting.push_back(value);
            continue;
        }
        if (waiting.empty()) continue;
        const bool accesses = inst.op == Op::Load || inst.op == Op::Store;
        const bool may_check = may_fault() || inst.op != Op::Store || !needs_barrier(value);
        const auto is_checked = [&](Value check) {
            return accesses && may_check && faults_without(ir, value, ir.operand(check, 0));
        };
        // A store must not happen ahead of the checks of other pointers.
        if (inst.op == Op::Load || llvm::all_of(waiting, is_checked)) {
            llvm::erase_if(waiting, [&](Value check) {
                if (!is_checked(check)) return false;
                facts_[check].is_live = facts_[check].is_needed = false;
                return facts_[value].checks_null = true;
            });
        }
        const Value base = accesses ? split_offset(ir, ir.operand(value, 0)).first : Value::None;
        const bool is_safe_load =
            facts_[value].checks_null || (ir[base].type == Type::Ref && faults_without(ir, value, base));
        if (inst.has(kMustRun) || (accesses && !is_safe_load)) waiting.clear();
    }
}

void Selector::number_effects(Block block) {
    uint32_t writes = 0;
    uint32_t events = 0;
    for (const Value value : ir[block].insts) {
        Facts& facts = facts_[value];
        facts.writes_before = writes;
        facts.events_before = events;
        if (!facts.is_live) continue;
        writes += ir[value].has(kChangesMemory) || is_call(ir[value].op);
        events += ir[value].has(kMustRun) || ir[value].op == Op::Load;
    }
}

// A change of width that takes no instruction shares the register of its operand.
Value Selector::register_owner(Value value) const {
    while (ir[value].op == Op::Narrow || (ir[value].op == Op::ZeroExtend && is_zero_extended(ir.operand(value, 0))))
        value = ir.operand(value, 0);
    return value;
}

VReg Selector::constant(Value value, BlockId scope) {
    VReg& vreg = constants_[{index_of(value), scope}];
    // Null and frozen objects are nothing to the collector.
    const Type type = is_gc(ir[value].type) ? Type::I64 : ir[value].type;
    if (vreg == VReg::None) vreg = function.add_vreg({.type = type, .constant = value, .block = scope});
    return vreg;
}

VReg Selector::use(Value value) {
    value = register_owner(value);
    if (!ir[value].has(effect::Floats)) return use_once(value);
    const BlockId outside = graph_.before_loops[block_];
    return constant(value, function.blocks[block_].weight.exceeds(function.blocks[outside].weight) ? outside : block_);
}

VReg Selector::use_once(Value value) {
    value = register_owner(value);
    if (ir[value].has(effect::Floats)) return constant(value, block_);
    Facts& facts = facts_[value];
    facts.is_needed = true;
    if (facts.vreg == VReg::None) facts.vreg = function.add_vreg({.type = ir[value].type});
    return facts.vreg;
}

VReg Selector::result(Value value) {
    const VReg vreg = use_once(value);
    function[vreg].block = block_;
    return vreg;
}

InstrBuilder Selector::emit(Opcode opcode, uint32_t size) {
    Instr& instr = selected_.emplace_back();
    instr.opcode = opcode;
    instr.size = uint8_t(size);
    instr.origin = current_;
    return InstrBuilder(instr);
}

bool Selector::can_fold_load(Value value) const {
    if (ir[value].op != Op::Load || !has_one_use(value) || !is_in_current_block(value)) return false;
    const Facts& load = facts_[value];
    const Facts& user = facts_[current_];
    if (load.is_needed || load.writes_before != user.writes_before) return false;
    if (load.checks_null && !may_fault()) return false;
    return !load.checks_null || load.events_before + 1 == user.events_before;
}

llvm::ArrayRef<Value> Selector::earlier() const {
    return llvm::ArrayRef(ir[graph_.ir_blocks[block_]].insts).take_front(position_);
}

llvm::ArrayRef<Value> Selector::later() const {
    return llvm::ArrayRef(ir[graph_.ir_blocks[block_]].insts).drop_front(position_ + 1);
}

bool Selector::needs_barrier(Value store) const {
    const Inst& inst = ir[store];
    return inst.access() == Access::Ref && !(inst.flags & kNoBarrier) && inst.place != Place::Stack &&
           ir[ir.operand(store, 0)].op != Op::SlotAddress && !ir[ir.operand(store, 1)].has(effect::Floats);
}

bool Selector::stores_into_heap(Value store) const {
    Value address = ir.operand(store, 0);
    while (ir[address].op == Op::Add) address = ir.operand(address, 0);
    return ir[store].place != Place::Unknown || ir[address].type == Type::Ref;
}

bool Selector::is_in_frequent_block() const { return is_frequent(ir, function.blocks[block_].weight); }

const Symbol* Selector::external(std::string_view name) { return ir.runtime->symbols.external(name); }

BlockId Selector::throw_block(Fault fault) {
    const Region region = function.blocks[block_].region;
    const auto [entry, is_new] = throw_blocks_.try_emplace({index_of(region), uint32_t(fault)}, function.blocks.size());
    // A backtrace can name the line only if the block serves one guard.
    if (!is_new && !ir.is_debuggable) {
        function.blocks[entry->second].instrs.front().origin = Value::None;
    } else {
        entry->second = function.blocks.size();
        MachineBlock& block = function.blocks.emplace_back();
        block.region = region;
        function.frame.outgoing = std::max(function.frame.outgoing, function.target.plan_call({}).stack_size);
        InstrBuilder(block.instrs.emplace_back(Instr{.opcode = Opcode::Call, .origin = current_}))
            .direct(ir.runtime->symbols.get(SymbolKind::Method, ir.runtime->helper(throw_helper(fault))))
            .flag(kSafepoint | kStopsThread | kNeverReturns)
            .clobbers(function.target.registers.caller_saved());
        block.instrs.push_back({.opcode = Opcode::Unreachable});
    }
    return entry->second;
}

InstrBuilder Selector::guard(uint8_t condition, Fault fault) {
    const BlockId target = throw_block(fault);
    const InstrBuilder made = emit(Opcode::Guard).condition(condition);
    made.instr.immediate = target;
    return made;
}

// Phis come before all else, because an input along a back edge is reached before its phi.
void Selector::select_phis() {
    for (const Value value : ir.phis(graph_.ir_blocks[block_])) {
        if (!facts_[value].is_live) continue;
        Phi phi{.result = {result(value), Operand::Role::Def}};
        for (const Value input : ir.operands(value)) {
            // A loop's exit has no say in how the loop keeps its values.
            if (function.blocks[block_].loop != kNone || loop_of_[ir[input].block] == kNone)
                facts_[input].feeds_phi = true;
            phi.inputs.push_back(use_once(input));
        }
        function.blocks[block_].phis.push_back(std::move(phi));
    }
}

void Selector::select_block() {
    const Block block = graph_.ir_blocks[block_];
    if (may_fault() || (function.target.has_single_accesses() && !is_in_funclet())) fold_null_checks(block);
    number_effects(block);

    const auto reversed = [&](auto&& select_in_order) {
        const size_t start = selected_.size();
        select_in_order();
        std::reverse(selected_.begin() + start, selected_.end());
    };
    for (position_ = ir[block].insts.size(); position_-- > 0;) {
        current_ = ir[block].insts[position_];
        if (!facts_[current_].is_needed && !is_call(ir[current_].op)) continue;
        reversed([&] {
            select(current_);
            if (facts_[current_].checks_null && !may_fault()) selected_.back().flags |= kChecksNull;
        });
    }
    current_ = Value::None;
    if (block == Function::kEntry) reversed([&] { select_entry(); });
    function.blocks[block_].instrs.assign(std::make_move_iterator(selected_.rbegin()),
                                          std::make_move_iterator(selected_.rend()));
    selected_.clear();
}

void Selector::select(Value value) {
    const Inst& inst = ir[value];
    switch (inst.op) {
    case Op::Param:
    case Op::Phi:
    case Op::Variable:
    case Op::Result: return;
    case Op::Statement: emit(Opcode::Statement); return;
    case Op::HandlerEntry: return select_handler_entry(value);
    case Op::Call:
    case Op::CallIndirect:
    case Op::CallNative: return facts_[value].is_live ? select_call(value) : void();
    case Op::Poll: return call_runtime("RhpGcPoll", {}, kSafepoint | kStopsThread);
    case Op::Expose: emit(Opcode::Retype).def(result(value)).tied(use(ir.operand(value, 0))); return;
    case Op::KeepAlive:
        if (const VReg kept = use_once(ir.operand(value, 0)); !function.is_constant(kept))
            emit(Opcode::KeepAlive).anywhere(kept);
        return;
    case Op::Jump: emit(Opcode::Jump); return;
    case Op::EnterTry: emit(Opcode::EnterTry); return;
    case Op::LeaveCatch: emit(Opcode::LeaveCatch).clobbers(function.target.registers.all()); return;
    case Op::Return:
    case Op::EndFault:
    case Op::EndFilter: return select_return(ir.operands(value));
    case Op::Throw:
    case Op::Rethrow:
        call_runtime(inst.op == Op::Throw ? "RhpThrowEx" : "RhpRethrow", ir.operands(value),
                     kSafepoint | kStopsThread | kNeverReturns);
        [[fallthrough]];
    case Op::Unreachable: emit(Opcode::Unreachable); return;
    default:
        if (inst.has(effect::Abstract)) bug("code generation met an abstract op: " + std::string(info(inst.op).name));
        function.frame.has_stack_alloc |= inst.op == Op::StackAlloc;
        function.target.select(*this, value);
    }
}

} // namespace aotc::mir
