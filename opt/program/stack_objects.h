// Puts an object in its method's frame if nothing keeps it: neither that method nor any that it is passed to.
//
// The object is an ordinary Ref, which the collector ignores as it lies outside the heap; its references are roots of
// the frame. Only the write barrier must know, so a callee's stores into it change to the form that checks the address.
#pragma once

#include "opt/ir/function.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace aotc {

struct Reachable;

struct StackObject {
    struct Write {
        const MethodDesc* method; // null for the one that allocates
        Value value;
    };

    Value allocation;
    llvm::SmallVector<Write, 2> writes; // of references into it
};

// Gives the final IR of a method, as a fresh clone.
using BodyOf = llvm::function_ref<const Function&(const MethodDesc*)>;

// Those that may go there, and are worth it.
llvm::SmallVector<StackObject, 0> find_stack_objects(const Function& function, const Reachable& reachable,
                                                     BodyOf body_of);

// No phase that knows Abstract ops may follow either of these. Neither changes the id of a value.
void put_on_stack(Function& function, const StackObject& object);
void allow_stack_destination(Function& function, Value write);

} // namespace aotc
