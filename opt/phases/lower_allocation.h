// Allocation. The runtime's helper is always right; a frequent allocation first tries the thread's own buffer inline.
//
// An object from that buffer is in the youngest generation, so the references that it starts with need no barrier. That
// holds only until the next collection, so they are stored by the allocating instruction itself.
#pragma once

#include "opt/analysis/weights.h"
#include "opt/ir/builder.h"

namespace aotc {

class AllocationLowering {
public:
    // Looks at the function before any of it is lowered.
    explicit AllocationLowering(const Function& function);

    // Whether it is an allocation that tries the buffer. That may be a call of the runtime to make a string.
    [[nodiscard]] bool is_inline(Value value) const { return frequent_.contains(value); }
    // The object that takes the place of such a call, or of any New or NewArray.
    Value lower(Builder& builder, Value allocation) const;

private:
    using Stores = llvm::SmallVector<Value, 3>;

    llvm::DenseMap<Value, Stores> frequent_; // with the stores that initialize each, by rising offset
};

} // namespace aotc
