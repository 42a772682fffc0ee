// The vtables of the whole program. Class slots, interface methods and instantiations of generic virtual methods are
// all plain slots, so every virtual call is two loads and a call, and there are no dispatch cells or maps.
#pragma once

#include "opt/program/reachable.h"

#include <llvm/ADT/DenseMap.h>

#include <cstdint>

namespace aotc {

class SymbolTable;

class DispatchTables {
public:
    DispatchTables(const Reachable& reachable, SymbolTable& symbols, uint32_t reserved = 0);

    // Method and UnboxingStub symbols, and null where nothing is called. Empty exactly if the type is not constructed.
    // A template's shape has recipes too: a SlotRecipe where the code depends on the slot's generic arguments.
    [[nodiscard]] llvm::ArrayRef<const Symbol*> vtable(const TypeDesc* type) const;
    // Where a call of `method`, which reachability saw, finds its target.
    [[nodiscard]] uint32_t slot_index(const MethodDesc* method) const;

private:
    llvm::DenseMap<const TypeDesc*, std::vector<const Symbol*>> vtables_;
    llvm::DenseMap<const MethodDesc*, uint32_t> indexes_;
};

// The code that runs `target` when it is given the object itself.
const Symbol* entry_for_object(SymbolTable& symbols, const MethodDesc* target);
// The same if `takes_object`, else the method's own; for a canonical method, the recipe for that.
const Symbol* code_for(SymbolTable& symbols, const MethodDesc* method, bool takes_object);
// What the thunk of a CodeRecipe or a BoxedCodeRecipe leads to.
const MethodDesc* entry_of(const Symbol& recipe);

} // namespace aotc
