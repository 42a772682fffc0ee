// Finds the constructed types that are instances of a type, without trying them all.
//
// Types are filed under the families of their base classes and interfaces. A family holds all the types that variance
// or the equivalence of array elements might convert to each other, so it yields every instance and a few more.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <memory>
#include <shared_mutex>
#include <vector>

namespace aotc {

class TypeDesc;
struct Reachable;
struct Templates;

using TypeFamily = uint64_t;

// The families in which to look for the instances of a type: its own, and for an interface that of dynamic casters.
llvm::SmallVector<TypeFamily, 2> families_of(const TypeDesc* type);
// The families of all that an object of exactly this type can be cast to, without repeats.
llvm::SmallVector<TypeFamily, 16> families_above(const TypeDesc* type);

// Whether some object can have exactly this type.
bool can_have_objects(const TypeDesc* type);
// Whether the runtime's casts to it go by more than identity: an array, or a type with the variance flag.
bool has_lenient_casts(const TypeDesc* type);

// Safe to use from any thread.
class Hierarchy {
public:
    explicit Hierarchy(llvm::ArrayRef<const TypeDesc*> constructed);
    explicit Hierarchy(const Reachable& reachable);

    // Whether an instance may have a type that is made at run time, and is not among the constructed.
    [[nodiscard]] bool is_open(const TypeDesc* type) const;
    // In an order that follows from `constructed`. Unless the type has lenient casts, no other object is an instance.
    // For an interface this has every type that casts dynamically, whose objects need not be instances.
    // For an open type it ends with two placeholders, or arrays of them, of which decide_cast knows nothing. They stand
    // for the unknown types, so code must never test for them.
    [[nodiscard]] llvm::ArrayRef<const TypeDesc*> instances_of(const TypeDesc* type) const;

private:
    llvm::DenseMap<TypeFamily, std::vector<const TypeDesc*>> below_;
    std::shared_ptr<const Templates> templates_;
    mutable std::shared_mutex mutex_;
    mutable llvm::DenseMap<const TypeDesc*, std::vector<const TypeDesc*>> instances_;
};

} // namespace aotc
