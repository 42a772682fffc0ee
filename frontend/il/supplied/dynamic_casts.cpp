// IDynamicInterfaceCastable. Such an object answers the slot of each interface that some interface with the attribute
// [DynamicInterfaceCastableImplementation] implements. Its vtable holds a stub there, which asks the object for the
// implementation and compares the answer with those interfaces. Any other interface's slot has a stub that throws.
#include "frontend/il/supplied/generators.h"
#include "frontend/il/supplied/reflection.h"
#include "frontend/types/casting.h"
#include "frontend/types/virtuals.h"

#include <llvm/ADT/SetVector.h>

namespace aotc::il {
namespace {

// The instantiation of `generic` that lists `wanted` among its interfaces, if its arguments can be read off that.
const TypeDesc* instantiation_for(const TypeDesc* generic, const TypeDesc* wanted) {
    for (const TypeDesc* listed : generic->interfaces()) {
        if (listed->definition() != wanted->definition()) continue;
        llvm::SmallVector<const TypeDesc*, 2> arguments(generic->generic_parameter_count());
        for (const auto [formal, actual] : llvm::zip(listed->arguments(), wanted->arguments()))
            if (formal->is_generic_parameter() && formal->parameter_index() < arguments.size())
                arguments[formal->parameter_index()] = actual;
        if (!llvm::is_contained(arguments, nullptr)) return generic->system().instantiate(generic, arguments);
    }
    return nullptr;
}

llvm::SmallVector<const TypeDesc*, 2> implementations_of(Runtime& runtime, const TypeDesc* interface) {
    llvm::SmallVector<const TypeDesc*, 2> found;
    for (const TypeDesc* type : runtime.dynamic_implementations()) {
        if (type->is_generic_definition()) type = instantiation_for(type, interface);
        if (type && can_cast(type, interface)) found.push_back(type);
    }
    return found;
}

void call_implementation(Emitter& il, const TypeDesc* implementation, const MethodDesc* slot) {
    const TypeDesc* interface = slot->owner();
    // Variance lets another instantiation of the interface serve.
    if (interface != implementation && !llvm::is_contained(implementation->interfaces(), interface))
        interface = *llvm::find_if(implementation->interfaces(), [&](const TypeDesc* listed) {
            return listed->definition() == interface->definition() && can_cast(listed, interface);
        });
    const VirtualTarget target = default_implementation(
        implementation, interface->member(slot->uninstantiated())->instantiate(slot->arguments()));
    if (target)
        il.arguments_from(0).call(target.method).ret();
    else
        il.throw_new("System.EntryPointNotFoundException",
                     implementation->full_name() + " has no single implementation of " + slot->full_name() + ".");
}

} // namespace

std::vector<const TypeDesc*> find_dynamic_implementations(TypeSystem& types) {
    std::vector<const TypeDesc*> found;
    llvm::SetVector<const Assembly*> assemblies;
    assemblies.insert(types.entry_assembly());
    for (size_t next = 0; next < assemblies.size(); ++next) {
        const Assembly* assembly = assemblies[next];
        const metadata::Module& module = assembly->module();
        for (const uint32_t row : module.rows(metadata::Table::AssemblyRef))
            if (const Assembly* referenced = types.find_assembly(module.assembly_ref(row).name))
                assemblies.insert(referenced);
        for (const uint32_t row : module.rows(metadata::Table::TypeDef))
            if ((module.type_def(row).flags & metadata::type_flags::kInterface) &&
                module.find_attribute({metadata::Table::TypeDef, row}, kInteropServices,
                                      "DynamicInterfaceCastableImplementationAttribute"))
                found.push_back(assembly->resolve_type({metadata::Table::TypeDef, row}));
    }
    // One that needs a missing assembly can serve no object.
    std::erase_if(found, [](const TypeDesc* type) {
        try {
            return type->interfaces().empty();
        } catch (const ResolveError&) {
            return true;
        }
    });
    return found;
}

const MethodDesc* dynamic_dispatcher(Runtime& runtime, const MethodDesc* slot) {
    if (!implementations_of(runtime, slot->owner()).empty()) return stand_in(slot, Synthetic::DynamicDispatch);
    return synthesize(Synthetic::NoImplementation, runtime.types.well_known(WellKnown::Object), "NoImplementation",
                      erased(slot->signature()));
}

void emit_no_implementation(Emitter& il) {
    il.throw_new("System.InvalidCastException",
                 "The program has no implementation of this interface for an IDynamicInterfaceCastable. One needs "
                 "[DynamicInterfaceCastableImplementation], and the entry assembly's references must lead to it.");
}

void emit_dynamic_dispatch(Emitter& il, Runtime& runtime) {
    const MethodDesc* slot = subject_of(il.method());
    const TypeDesc* handle_type = il.type(WellKnown::RuntimeTypeHandle);
    const Variable handle = il.local(handle_type), table = il.local(il.type(WellKnown::IntPtr));
    il.argument(0).op(Opcode::Ldtoken, slot->owner());
    il.op(Opcode::Callvirt, il.type(WellKnown::IDynamicInterfaceCastable)->get_method("GetInterfaceImplementation"));
    il.store(handle).address(handle).call(handle_type->get_method("get_Value")).store(table);
    for (const TypeDesc* implementation : implementations_of(runtime, slot->owner())) {
        const Label other = il.label();
        il.load(table).method_table(implementation).branch(Opcode::BneUn, other);
        call_implementation(il, implementation, slot);
        il.place(other);
    }
    const Label is_null = il.label();
    const std::string name = slot->owner()->full_name();
    il.load(table).branch(Opcode::Brfalse, is_null);
    il.throw_new("System.InvalidOperationException",
                 "GetInterfaceImplementation must give an interface that implements " + name +
                     " and has [DynamicInterfaceCastableImplementation].");
    il.place(is_null).throw_new("System.InvalidCastException", "The object has no implementation of " + name + ".");
}

} // namespace aotc::il
