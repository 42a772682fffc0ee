// Which method a virtual, interface or constrained call reaches (ECMA-335 II.10.3 and II.12.2, with the runtime's
// additions: covariant returns, default methods and static virtual methods). Overrides are worked out once for each
// type definition, on uninstantiated signatures, so a query costs a few hash look-ups for each base class.
#pragma once

#include "frontend/types/method_desc.h"

namespace aotc {

struct VirtualTarget {
    enum class Status : uint8_t {
        Found,
        NotImplemented, // the receiver lacks the slot, or leaves it abstract
        Reabstracted,   // the most specific default is abstract: the call throws EntryPointNotFoundException
        Ambiguous,      // no default is the most specific: the call throws AmbiguousImplementationException
    };

    Status status = Status::NotImplemented;
    const MethodDesc* method = nullptr; // when Found. A default method's owner is an interface.

    explicit operator bool() const { return status == Status::Found; }
};

// The method that introduced `method`'s slot, on its exact owner and with the same method arguments. An interface's
// method, or one that is not virtual, is its own.
const MethodDesc* slot_of(const MethodDesc* method);

// The slots that a class or interface introduces, in metadata order, generic methods (uninstantiated) included.
llvm::SmallVector<const MethodDesc*, 8> introduced_slots(const TypeDesc*);

// What a call of `called` runs on an object whose exact type is `receiver`, or, for a static virtual method, under
// `constrained. receiver`. The result has the call's method arguments. A method that is not virtual resolves to itself.
// T[] answers with the methods of Array<T>.
VirtualTarget resolve_virtual(const TypeDesc* receiver, const MethodDesc* called);

// The two halves of interface dispatch, for dispatch maps, where the runtime itself walks the bases and applies
// variance. `interface_method` belongs to exactly one of `type`'s interfaces().
// The method that `type` itself maps it to, before any override in a derived class; null if its bases decide.
const MethodDesc* declared_implementation(const TypeDesc* type, const MethodDesc* interface_method);
// The most specific default among `type`'s interfaces (and `type` itself, if it is an interface).
VirtualTarget default_implementation(const TypeDesc* type, const MethodDesc* interface_method);

} // namespace aotc
