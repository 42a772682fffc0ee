// What a program needs: the result of reachability. Unless it says otherwise, each list is sorted by stable hash.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <memory>
#include <vector>

namespace aotc {

class InitialState;
class MemoryFacts;
class MethodDesc;
class TypeDesc;
struct Reflected;
struct Root;
struct Symbol;
struct Templates;

// What a virtual call runs on objects of exactly one type.
struct Receiver {
    const TypeDesc* type;
    const MethodDesc* target;
};

// A class slot, an interface method or an instantiation of a generic virtual method that some code calls.
struct CalledSlot {
    const MethodDesc* slot;          // as slot_of() gives it
    std::vector<Receiver> receivers; // every constructed type that answers it
    bool is_open = false;            // so may types that are made at run time, with other code
};

struct Reachable {
    // Those that have code: called, address-taken, in a vtable, finalizers, and the constructors listed below.
    std::vector<const MethodDesc*> methods;
    // Those of which objects may exist. Their base classes need not be among them.
    std::vector<const TypeDesc*> constructed;
    // Those whose MethodTable code may use, the constructed and the caught among them, with their generic arguments
    // and elements.
    std::vector<const TypeDesc*> types;
    std::vector<const TypeDesc*> caught;
    // All that the IR takes the address of. Lowering adds only symbols of what is listed here, native helpers, the two
    // static blocks and Object's MethodTable.
    std::vector<const Symbol*> symbols;
    std::vector<CalledSlot> slots;

    // Those whose static constructor has code, and whose ClassInitFlag starts as its address.
    std::vector<const TypeDesc*> lazily_initialized;
    std::vector<const MethodDesc*> eager_constructors;  // in the order in which start-up runs them
    std::vector<const MethodDesc*> module_initializers; // likewise
    std::vector<const TypeDesc*> with_gc_statics;
    std::vector<const TypeDesc*> with_thread_statics;

    // What no IR shows the need of, and what reflection can see because of it. Both are null if there is nothing.
    std::shared_ptr<const std::vector<Root>> late_roots;
    std::shared_ptr<const Reflected> reflected;
    // From which types are made at run time; null if none can be.
    std::shared_ptr<const Templates> templates;
    // Found after discovery; null if that was left out.
    std::shared_ptr<const InitialState> initial_state;
    std::shared_ptr<const MemoryFacts> memory_facts;

    // Marks the open slots too.
    void set_templates(std::shared_ptr<const Templates> found);

    [[nodiscard]] bool has_code(const MethodDesc* method) const;
    [[nodiscard]] bool is_constructed(const TypeDesc* type) const;
    [[nodiscard]] bool is_lazily_initialized(const TypeDesc* type) const;
    // Of a call of `method`, which must be one that reachability saw.
    [[nodiscard]] llvm::ArrayRef<Receiver> receivers(const MethodDesc* method) const;
    // Whether those are not all: see CalledSlot.
    [[nodiscard]] bool is_open(const MethodDesc* method) const;
};

} // namespace aotc
