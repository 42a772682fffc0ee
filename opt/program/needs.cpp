#include "opt/program/needs.h"

#include "frontend/runtime/symbol.h"
#include "frontend/types/canonical.h"
#include "frontend/types/type_system.h"
#include "frontend/types/virtuals.h"
#include "opt/ir/function.h"
#include "opt/program/summary.h"

#include <tuple>

namespace aotc {
namespace {

class Collector {
public:
    Needs needs;
    bool is_rare = false;

    void visit(const Inst& inst) {
        using Kind = Need::Kind;
        switch (inst.op) {
        case Op::Call: return add(Kind::Call, inst.method());
        case Op::CallVirtual:
        case Op::VirtualTarget: return add(Kind::Slot, slot_of(inst.method()));
        case Op::Address:
        case Op::ThreadLocal: return add_symbol(inst.symbol());
        case Op::New:
        case Op::NewArray: return add_type(Kind::Allocation, inst.type_desc());
        case Op::IsInstance:
        case Op::CheckCast: return add_type(Kind::TypeTest, inst.type_desc());
        case Op::HandlerEntry: return inst.subject ? add_type(Kind::Catch, inst.type_desc()) : void();
        case Op::InitClass: return add_statics(Kind::ClassInit, inst.type_desc());
        case Op::GcStatics: return add_statics(Kind::GcStatics, inst.type_desc());
        case Op::ThreadStatics: return add_statics(Kind::ThreadStatics, inst.type_desc());
        default: return;
        }
    }

private:
    void add(Need::Kind kind, const void* subject) { needs.push_back({kind, is_rare, subject}); }

    void add_symbol(const Symbol* symbol) {
        if (symbol->is_method_table() || symbol->is_object()) load_type(symbol->type);
        if (symbol->is_recipe() && symbol->method) std::ignore = shape_of(symbol->method)->signature();
        add(Need::Kind::Address, symbol);
    }

    void add_type(Need::Kind kind, const TypeDesc* type) {
        load_type(type);
        add(kind, type);
    }

    void add_statics(Need::Kind kind, const TypeDesc* type) {
        std::ignore = type->static_layout();
        add(kind, type);
    }
};

} // namespace

void load_type(const TypeDesc* type) {
    for (; type && !type->is_open() && !type->is_generic_definition(); type = constructed_along_with(type)) {
        std::ignore = type->interfaces();
        if (type->is_void() || type->is_interface() || !type->is_named()) continue;
        std::ignore = type->instance_size();
        std::ignore = type->finalizer();
    }
}

const TypeDesc* constructed_along_with(const TypeDesc* type) {
    if (type->is_nullable() && type->is_instantiation()) return type->arguments()[0];
    if (type->is_array() && (type->element()->is_value_type() || type->element()->is_array())) return type->element();
    return nullptr;
}

Needs collect_needs(const Function& function) {
    const SideTable<Block, bool> is_rare = rare_blocks(function);
    Collector collector;
    for (uint32_t index = 1; index < function.value_limit(); ++index) {
        const Inst& inst = function[Value(index)];
        collector.is_rare = is_rare[inst.block];
        collector.visit(inst);
    }
    return std::move(collector.needs);
}

} // namespace aotc
