// What reflection can see, beyond the names of types that have a MethodTable: the result of the analysis, for the
// image. Reachability has all the code, slots and statics that this mentions, and knows that it can enter that code
// unseen. Every list is in the order of the search, which is the same in every run.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include <cstdint>
#include <utility>
#include <vector>

namespace aotc {

class Assembly;
class FieldDesc;
class MethodDesc;
class TypeDesc;
struct Symbol;

struct Reflected {
    // One way to run a method.
    struct Invocation {
        const MethodDesc* method;
        const Symbol* code; // null for an abstract method
        const MethodDesc* thunk;
        bool is_dispatched; // through the method's slot
    };

    // A type that the program asks for by the name of an assembly that only forwards it.
    struct Forwarder {
        const Assembly* facade;
        const TypeDesc* type;
    };

    std::vector<const Assembly*> assemblies;
    std::vector<const TypeDesc*> types; // each has a MethodTable
    std::vector<Forwarder> forwarders;
    // These have metadata. Their owners may be generic definitions.
    std::vector<const MethodDesc*> methods;
    std::vector<const FieldDesc*> fields;
    llvm::DenseSet<std::pair<const Assembly*, uint32_t>> attributes; // rows of CustomAttribute, each known to decode

    std::vector<Invocation> invocations;
    std::vector<const FieldDesc*> accessible_fields;
};

} // namespace aotc
