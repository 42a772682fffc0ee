#include "opt/program/startup_order.h"

#include "frontend/types/type_system.h"
#include "opt/ir/initial_state.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>

#include <algorithm>
#include <tuple>

namespace aotc {
namespace {

// A depth-first walk over the references among a set of assemblies.
class InitializerOrder {
public:
    explicit InitializerOrder(llvm::ArrayRef<const Assembly*> assemblies) {
        for (const Assembly* assembly : assemblies) unvisited_[assembly->name()] = assembly;
    }

    void visit(std::string_view name) {
        const Assembly* assembly = unvisited_.lookup(name);
        if (!assembly) return;
        unvisited_.erase(name);
        const metadata::Module& module = assembly->module();
        for (const uint32_t row : module.rows(metadata::Table::AssemblyRef)) visit(module.assembly_ref(row).name);
        if (const MethodDesc* initializer = assembly->global_type()->static_constructor())
            initializers.push_back(initializer);
    }

    std::vector<const MethodDesc*> initializers;

private:
    llvm::StringMap<const Assembly*> unvisited_;
};

} // namespace

void sort_eager_constructors(std::vector<const MethodDesc*>& constructors, const InitialState* state) {
    std::ranges::sort(constructors, {}, [&](const MethodDesc* constructor) {
        const TypeDesc* type = constructor->owner();
        const uint32_t order = state && state->is_initialized(type) ? state->find(type)->filling_order : UINT32_MAX;
        return std::tuple(order, !type->is("System.Runtime", "TypeCast"), !type->is_string(), type->stable_hash());
    });
}

std::vector<const MethodDesc*> module_initializers_in_order(llvm::ArrayRef<const Assembly*> assemblies) {
    InitializerOrder order(assemblies);
    const TypeSystem& types = assemblies.front()->system();
    order.visit(types.core_library()->name());
    for (const Assembly* assembly : assemblies)
        if (assembly != types.entry_assembly()) order.visit(assembly->name());
    order.visit(types.entry_assembly()->name());
    return order.initializers;
}

} // namespace aotc
