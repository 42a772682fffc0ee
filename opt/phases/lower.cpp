// Spells out the object model in loads, tests and calls, once the program is final and its vtables and static areas are
// laid out. Whatever the new code refers to, reachability has counted for the Abstract op (opt/program/needs.cpp).
#include "opt/phases/lower.h"

#include "frontend/runtime/object_layout.h"
#include "frontend/types/type_system.h"
#include "opt/phases/expand.h"
#include "opt/phases/lower_allocation.h"
#include "opt/phases/program_phases.h"
#include "opt/program/program.h"

#include <llvm/ADT/STLExtras.h>

namespace aotc {
namespace {

class Lowering {
public:
    Lowering(Builder& builder, const Program& program, const SiteProfiles& sites, const AllocationLowering& allocations)
        : builder_(builder), function_(builder.function), program_(program), sites_(sites), allocations_(allocations),
          symbols_(program.runtime.symbols) {}

    void lower(Value value) {
        Inst& inst = function_[value];
        if (inst.op == Op::CallVirtual) { // changed in place, for the sake of its Results
            function_.add_operand(value, virtual_target(function_.operand(value, 0), inst.method()));
            inst.op = Op::CallIndirect;
            inst.subject = nullptr;
        } else if (const Value replacement = build(value); replacement != Value::None) {
            function_.replace(value, replacement);
        } else {
            function_.remove(value);
        }
    }

private:
    Value build(Value value) {
        const Inst& inst = function_[value];
        const auto operand = [&](size_t index) { return function_.operand(value, index); };
        switch (inst.op) {
        case Op::VirtualTarget: return virtual_target(operand(0), inst.method());
        case Op::CallNative:
        case Op::New:
        case Op::NewArray: return allocations_.lower(builder_, value);
        case Op::IsInstance:
            return lower_is_instance(builder_, program_, operand(0), inst.type_desc(), sites_.at(function_, value));
        case Op::TypeObject: return not_null(builder_.call(Helper::TypeFromMethodTable, Type::Ref, operand(0)));
        case Op::MachineChoice: return choose_immediate(value);
        case Op::GcStatics: return gc_statics(inst.type_desc());
        case Op::ThreadStatics: return thread_statics(inst.type_desc());
        case Op::CheckCast:
            lower_check_cast(builder_, program_, operand(0), inst.type_desc(), sites_.at(function_, value));
            break;
        case Op::CheckArrayStore:
            lower_check_array_store(builder_, program_, operand(0), operand(1), inst.type_desc());
            break;
        case Op::InitClass: init_class(inst.type_desc()); break;
        case Op::Copy: lower_copy(builder_, inst, operand(0), operand(1)); break;
        case Op::Zero: lower_zero(builder_, inst, operand(0)); break;
        default: bug("an Abstract op has no lowering");
        }
        return Value::None;
    }

    Value not_null(Value value) {
        function_[value].flags |= kNotNull;
        return value;
    }

    // An immediate that is still not known picks one of all the instructions that it could make.
    Value choose_immediate(Value choice) {
        Inst inst = function_[choice];
        const auto operands = llvm::to_vector(llvm::ArrayRef<Value>(function_.operands(choice)));
        const auto count = uint32_t(inst.number);
        const Block from = builder_.block;
        builder_.append({.op = Op::Switch, .number = int64_t(function_.switch_tables.size())}, operands.back());
        SwitchTable& table = function_.switch_tables.emplace_back();
        Join done(builder_);
        inst.op = Op::Machine;
        for (inst.number = 0; inst.number < count; ++inst.number) {
            table.cases.push_back(inst.number);
            builder_.block = builder_.new_block();
            function_.add_edge(from, builder_.block, 1.0F / float(count));
            done.arrive(builder_.append(inst, llvm::ArrayRef(operands).drop_back()));
        }
        return done.resume(inst.type)[0];
    }

    Value virtual_target(Value object, const MethodDesc* method) {
        const int64_t offset = layout::kVirtualSlots + int64_t(kPointerSize) * program_.dispatch.slot_index(method);
        return builder_.load(Access::I64, {builder_.method_table_of(object), offset, Place::Immutable});
    }

    void init_class(const TypeDesc* type) {
        const Value flag = function_.address(SymbolKind::ClassInitFlag, type);
        // The helper makes the same test first, so code that training never ran is spared its bytes.
        if (function_.profiled_calls == 0.0) {
            builder_.call(Helper::RunClassConstructor, Type::Void, flag);
            return;
        }
        // Acquires what the constructor wrote, if another thread ran it.
        const Value pending = builder_.load(Access::I64, {.base = flag, .place = Place::Static, .flags = kVolatile});
        Join done(builder_);
        done.arrive_if(builder_.compare(Condition::Eq, pending, builder_.i64(0)), 1 - kAlmostNever);
        builder_.call(Helper::RunClassConstructor, Type::Void, flag);
        done.finish();
    }

    Value gc_statics(const TypeDesc* type) {
        const Value cell = function_.address(symbols_.get(SymbolKind::GcStatics));
        const Value block = builder_.load(Access::Ref, {.base = cell, .place = Place::Immutable, .flags = kNotNull});
        return builder_.offset(block, program_.gc_statics.offset_of(type));
    }

    Value thread_statics(const TypeDesc* type) {
        const Value root = builder_.emit(
            {.op = Op::ThreadLocal, .type = Type::I64, .subject = symbols_.get(SymbolKind::ThreadStatics)});
        const Value existing = builder_.load(Access::Ref, {.base = root, .place = Place::Static});
        Join done(builder_);
        done.arrive_if(builder_.compare(Condition::Ne, existing, builder_.null()), 1 - kAlmostNever, existing);
        const Value created = builder_.call(Helper::CreateThreadStatics, Type::Ref, root);
        const Value block = not_null(done.finish(created, Type::Ref)[0]);
        return builder_.offset(block, program_.thread_statics.offset_of(type));
    }

    Builder& builder_;
    Function& function_;
    const Program& program_;
    const SiteProfiles& sites_;
    const AllocationLowering& allocations_;
    SymbolTable& symbols_;
};

} // namespace

Changes lower(Function& function, const Program& program, const SiteProfiles& sites) {
    const AllocationLowering allocations(function);
    const auto is_lowered = [&](Value value) {
        const Op op = function[value].op;
        return (info(op).effects & effect::Abstract) != 0 || (op == Op::CallNative && allocations.is_inline(value));
    };
    bool changed = false;
    for (const Block block : function.reverse_post_order()) {
        if (llvm::none_of(function[block].insts, is_lowered)) continue;
        expand_block(function, block, [&](Builder& builder, InstGroup group) {
            if (is_lowered(group[0])) Lowering(builder, program, sites, allocations).lower(group[0]);
        });
        changed = true;
    }
    if (!changed) return {};
    function.remove_unreachable_blocks();
    function.sweep();
    return change::Everything;
}

} // namespace aotc
